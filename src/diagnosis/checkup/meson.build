core_sources += files('application.c', 'hardware.c', 'rc-file.c', 'untested.c')
