subdir('checkup')
subdir('simulation')
subdir('explain')
subdir('kernel')
