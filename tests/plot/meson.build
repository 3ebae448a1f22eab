gallery = files('gallery.c')
tests += [
  {'name': 'plot/axes'},
  {'name': 'plot/drawing', 'sources': gallery},
]
