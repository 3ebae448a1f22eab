tests += [
  {'name': 'explain/reports'},
  {'name': 'explain/rates', 'sources': files('planted.c')},
  {'name': 'explain/operator'},
  {'name': 'explain/cause'},
]
