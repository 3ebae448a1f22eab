core_sources += files('error.c', 'language.c', 'memo.c', 'parallel.c', 'resource.c')

leak_check = []
if get_option('b_sanitize').contains('address')
  leak_check += static_library('leak-check', 'leak-check.c')
endif
