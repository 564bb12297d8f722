# Every stage and model, tiny, on a generated corpus that is labelled by rule. Downloads nothing.
title: A demonstration on generated sentences
see_also: []
vectors: demo
data:
  train: demo
  dev: null
  test: null
  classes: null
parser:
  trees: null
  width: 24
  epochs: 4
drnn:
  shapes: [[1, 24], [2, 18], [3, 16]]
  depth: null
  width: null
  dropout: [0, 0.1]
  seeds: 2
  choosing_seeds: 1
  epochs: 20
  step: 0.05
linear:
  sweeps:
    - {model: h1Lh1, width: 12, middle: 12}
    - {model: h1nLh1, width: 12, middle: 12}
    - {model: h2nLh1, width: 12, middle: 12}
    - {model: h2Lh1, width: 12, middle: 12}
    - {model: h1L, width: [5, 10]}
    - {model: h1nL, width: 10}
  seeds: 1
  epochs: 20
  step: 0.05
baselines:
  models:
    - binb
    - {model: vecavg, width: 12, epochs: 8}
    - {model: rnn, width: 12, epochs: 20, step: 0.05}
    - {model: mvrnn, width: 8, epochs: 6, step: 0.03}
    - {model: rntn, width: 8, epochs: 6, step: 0.03}
    - {model: dcnn, width: 8, epochs: 3, epoch_share: 1, step: 0.05}
    - {model: paragraph-vectors, width: 24, passes: 10, shortest_phrase: 1}
    - {model: treelstm, width: 16, epochs: 5}
    - {model: dan, depth: 2, width: 16, epochs: 5, step: 0.05}
    - {model: bilstm, width: 12, epochs: 5}
  seeds: 1
recipe:
  settings: {model: drnn, depth: 2, width: 24, dropout: 0.1, word_dropout: 0.1, weight_average: 0.9, root_weight: 2, step: 0.05, epochs: 20}
  seeds: 2
variants:
  no-dropout: null
  h1L-10: null
  runner-up: null
  no-word-dropout: {like: best, change: {word_dropout: 0}, seeds: 1, title: our recipe without word dropout}
claims:
  - {claim: Depth helps, tests: [3×16 beats 1×24 on root], question: "Does depth help?"}
  - {claim: The tree helps, tests: [2×18 beats vecavg on root], question: "Does the tree help?"}
