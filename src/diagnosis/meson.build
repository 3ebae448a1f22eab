core_sources += files(
  'cause.c', 'eval.c', 'gauge.c', 'guilt.c', 'operation.c', 'remedy.c', 'retrace.c', 'sweep.c',
  'wording.c',
)
probes += ['sweep', 'eval']

subdir('checkup')
subdir('simulation')
subdir('explain')
subdir('kernel')
