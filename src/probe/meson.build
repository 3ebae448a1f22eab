subdir('sweep')
subdir('simulation')
subdir('behaviour')
subdir('case')
