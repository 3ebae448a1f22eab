core_sources += files(
  'data.c', 'difference.c', 'difference-plots.c', 'thumbnails.c',
  'compare/compare.c', 'compare/mix-up.c', 'compare/pair.c', 'compare/pattern.c',
  'kernel/arguments.c', 'kernel/bench.c', 'kernel/build-log.c', 'kernel/signature.c',
  'kernel/source.c',
)
probes += 'compare'
