core_dependencies += dependency('json-glib-1.0', include_type: 'system')
core_sources += files('csv.c', 'json-file.c', 'json-names.c', 'json-read.c', 'json-reader.c', 'json-write.c',
                      'json-writer.c', 'page.c', 'text.c', 'user-data.c', 'wording.c')
