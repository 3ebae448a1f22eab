core_sources += files('format.c', 'grade.c', 'text.c')
