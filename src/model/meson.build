core_sources += files('device-info.c', 'figure.c', 'finding.c', 'flags.c', 'host-info.c',
                      'report.c', 'request.c', 'result.c', 'table.c')
