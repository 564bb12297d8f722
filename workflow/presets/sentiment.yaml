# The ready model, which `make ready-model` puts in the package. See docs/guides/sentiment.md.
title: The ready model, on twelve, ten or eight layers of roberta-base
see_also: [contextual]
vectors: context:FacebookAI/roberta-base
encoder:
  layers: [8, 10, 12] # the model's: best on dev in binary accuracy, tied in root, and fast enough
  precision: int8
claims:
  - claim: The encoder's top layers add accuracy
    source: ours, exploratory
    tests:
      - twelve beats ten on root
      - twelve beats ten on binary
      - twelve beats eight on root
      - twelve beats eight on binary
variants: # the encoder's time grows with the highest layer that is read
  no-dropout: null
  h1L-10: null
  runner-up: null
  twelve: # the Tree-LSTM of the preset contextual
    title: Tree-LSTM on twelve layers
    seeds: 2
    change:
      model: treelstm
      width: 139
      dropout: 0.3
      step: 0.03
      epochs: 10
      patience: null
      word_dropout: 0.5
      weight_average: 0.999
  ten: {title: Tree-LSTM on ten layers, like: twelve, change: {encoder: {layers: [6, 8, 10]}}}
  eight: {title: Tree-LSTM on eight layers, like: twelve, change: {encoder: {layers: [4, 6, 8]}}}
drnn: null
linear: null
baselines: null
recipe: null
analyses: null
