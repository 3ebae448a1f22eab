core_sources += files(
  'data.c',
  'difference.c', 'difference-plots.c', 'thumbnails.c',
  'compare.c', 'mix-up.c', 'pair.c', 'pattern.c',
)
probes += 'compare'
