core_sources += files('cases.c', 'flag-sets.c', 'probe.c', 'remarks.c', 'survey.c')
probes += 'behaviour'
