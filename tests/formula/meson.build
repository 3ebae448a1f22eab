tests += [
  {'name': 'formula/parse'},
  {'name': 'formula/evaluate'},
  {'name': 'formula/exact', 'sources': files('random-formula.c')},
  {'name': 'formula/print', 'sources': files('random-formula.c')},
]
