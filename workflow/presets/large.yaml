# The third study, as in the preset contextual, on the large encoder.
# See docs/contextual.md. The widths give every row about 275,000 parameters.
vectors: context:FacebookAI/roberta-large
encoder:
  layers: [16, 20, 24]
contextual:
  seeds: 5
  shared: {epochs: 8, patience: null, word_dropout: 0.3, weight_average: 0.999}
  deep: {depth: 2, width: 64, dropout: 0.1, dropout_mask: node}
  one_layer: {width: 94}
  balanced: {}
  tree_lstm: {width: 80, dropout: 0.3, step: 0.03}
  mean: {width: 207, dropout: 0.1, step: 0.1}
drnn: null
linear: null
baselines: null
recipe: null
analyses: null
