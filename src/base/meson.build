core_sources += files('error.c', 'language.c', 'parallel.c', 'resource.c')
