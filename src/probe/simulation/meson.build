core_sources += files(
  'columns.c', 'rounding.c', 'setup.c', 'statistics.c',
  'cost.c', 'cost-result.c',
  'expansion.c', 'expansion-result.c',
  'neuron.c', 'neuron-result.c',
  'sums.c', 'sums-lanes.c', 'sums-result.c',
  'tracks.c', 'tracks-compare.c', 'tracks-figures.c', 'tracks-result.c',
)
