# The real treebank in a few minutes: the three small DRNNs and one setting of each linear net.
title: The small nets, in a few minutes
drnn:
  shapes: [[1, 50], [2, 45], [3, 40]]
  depth: null
  width: null
  dropout: [0, 0.1]
  seeds: 2
  choosing_seeds: 1
  epochs: 40
linear:
  sweeps:
    - {model: h1Lh1, step: 0.03, width: 30, middle: 35}
    - {model: h1nLh1, step: 0.03, width: 30, middle: 20}
    - {model: h2nLh1, step: 0.05, width: 40, middle: 15}
    - {model: h2Lh1, step: 0.03, width: 30, middle: 35}
    - {model: h1L, step: 0.02, width: [10, 30, 40]}
    - {model: h1nL, step: 0.02, width: 40}
  seeds: 2
  choosing_seeds: 1
baselines: null
recipe: null
variants:
  h1L-10: {seeds: 2}
  runner-up: null
claims+:
  - {claim: h1L beats its ReLU control, source: ours, tests: [h1L beats h1nL on all, h1L beats h1nL on root]}
analyses:
  drawn_queries: 0
