core_sources += files('flags.c', 'inquiry.c', 'kernel.c', 'poison.c', 'races.c')
probes += 'kernel'
