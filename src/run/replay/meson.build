core_sources += files('mapping.c', 'replay.c', 'trust.c')

# What lets someone without the report see its fault.
core_sources += files('bug-report.c', 'reproducer.c')
foreach template : ['common', 'cuda', 'opencl']
  resources += 'src/run/replay/reproducer-' + template + '.c.in'
endforeach
