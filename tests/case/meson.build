tests += {'name': 'case/compare'}
if get_option('window')
  tests += window_test + {'name': 'case/page'}
endif
