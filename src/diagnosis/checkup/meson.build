core_sources += files(
  'application.c', 'cure.c', 'deadline.c', 'every-input.c', 'evidence.c', 'examination.c',
  'fault-finding.c', 'fault-text.c', 'fault.c', 'grid-reading.c', 'grid.c', 'hardware.c', 'lab.c',
  'match.c', 'probe.c', 'rc-file.c', 'untested.c', 'verdict.c',
)
probes += 'check'
