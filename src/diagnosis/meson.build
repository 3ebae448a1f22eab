core_sources += files('cause.c', 'eval.c', 'guilt.c', 'remedy.c', 'sweep.c', 'wording.c')
probes += ['sweep', 'eval']

subdir('checkup')
subdir('simulation')
subdir('explain')
subdir('kernel')
