foreach name : ['neuron', 'expansion', 'tracks', 'statistics', 'sums', 'cost', 'back-ends']
  tests += {'name': 'simulation/' + name}
endforeach
