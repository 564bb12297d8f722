# The third study: do trees and depth still help once the leaves know their context?
# See docs/contextual.md. The widths give every row about 226,000 parameters.
vectors: context:FacebookAI/roberta-base
encoder:
  layers: [8, 10, 12]
contextual:
  seeds: 5
  shared: {epochs: 8, patience: null, word_dropout: 0.3, weight_average: 0.999}
  deep: {depth: 2, width: 64, dropout: 0.1, dropout_mask: node}
  one_layer: {width: 95}
  balanced: {}
  tree_lstm: {width: 77, dropout: 0.3, step: 0.03}
  mean: {width: 210, dropout: 0.1, step: 0.1}
drnn: null
linear: null
baselines: null
recipe: null
analyses: null
