tests += [
  {'name': 'core/number'},
  {'name': 'core/flags'},
  {'name': 'core/guilt'},
  {'name': 'core/memo'},
  {'name': 'core/rules'},
]
