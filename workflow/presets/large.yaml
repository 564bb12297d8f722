# Do trees and depth still help once the leaves know their context? See docs/guides/contextual.md.
title: Trees on the states of roberta-large
see_also: [extended, contextual, large]
vectors: context:FacebookAI/roberta-large
encoder:
  layers: [16, 20, 24]
  precision: bfloat16 # as in the committed records
claims: [workflow/claims/contextual.yaml]
variants: # the widths give each about 591,000 parameters
  no-dropout: null
  h1L-10: null
  runner-up: null
  deep:
    title: Deep DRNN
    seeds: 5
    change:
      <<: &shared {epochs: 10, patience: null, word_dropout: 0.5, weight_average: 0.999}
      model: drnn
      depth: 2
      width: 128
      dropout: 0.05
      dropout_mask: node
      l2: 1.0e-4
  one_layer: {title: One-layer DRNN, like: deep, change: {depth: 1, width: 192}}
  balanced: {title: DRNN on balanced trees, like: deep, change: {model: balanced-drnn}}
  tree_lstm:
    title: Tree-LSTM
    seeds: 5
    change: {<<: *shared, model: treelstm, width: 144, dropout: 0.3, step: 0.03}
  mean:
    title: Mean of the leaves
    seeds: 5
    change: {<<: *shared, model: phrase-mean, width: 445, dropout: 0.1, step: 0.1, word_dropout: 0.3}
drnn: null
linear: null
baselines: null
recipe: null
analyses: null
