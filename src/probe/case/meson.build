core_sources += files('data.c')
