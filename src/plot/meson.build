core_dependencies += dependency('pangocairo', include_type: 'system')
core_sources += files('caption.c', 'file.c')
