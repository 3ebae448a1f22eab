foreach name : ['neuron', 'expansion', 'tracks', 'statistics', 'sums', 'cost']
  tests += {'name': 'simulation/' + name}
endforeach
