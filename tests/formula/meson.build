tests += [
  {'name': 'formula/parse'},
  {'name': 'formula/evaluate'},
  {'name': 'formula/exact', 'sources': files('random-formula.c')},
]
