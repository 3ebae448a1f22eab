tests += [{'name': 'case/compare'}, {'name': 'case/kernel'}]
if get_option('window')
  tests += window_test + {'name': 'case/page'}
endif
