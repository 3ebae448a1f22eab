core_dependencies += dependency('json-glib-1.0', include_type: 'system')
core_sources += files('changes.c', 'csv.c', 'diff-output.c', 'diff.c', 'json-file.c', 'json-names.c',
                      'json-read.c', 'json-reader.c', 'json-write.c', 'json-writer.c', 'markdown.c',
                      'page.c', 'pairing.c', 'text.c', 'user-data.c', 'wording.c')
