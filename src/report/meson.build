core_dependencies += dependency('json-glib-1.0', include_type: 'system')
core_sources += files('changes.c', 'csv.c', 'diff-output.c', 'diff.c', 'examples.c', 'json-file.c',
                      'json-names.c', 'json-read.c', 'json-reader.c', 'json-write.c',
                      'json-writer.c', 'markdown.c', 'page.c', 'pairing.c', 'text.c', 'user-data.c',
                      'wording.c')

# The reports that examples.c lists.
foreach example : ['h100-checkup', 'h100-fast-sin', 'h100-neuron', 'h100-sums', 'h100-tracks',
                   'intel-gelu']
  resources += 'data/examples/' + example + '.ulpscope.json'
endforeach
