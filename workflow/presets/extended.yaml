# What we ask beyond the two papers. See docs/guides/study.md; `make extended` builds it.
title: "The extended study: what depth and trees are worth"
extends_main: true # it reuses the runs and records of params.yaml's study
see_also: [contextual, large]
claims+: [workflow/claims/extended.yaml]

baselines:
  models+: # two nets without a tree
    - dan
    - {model: dan, vector_step: [0.005, 0.02, 0.05], distinct_phrases: true} # as its authors train it
    - bilstm

variants:
  # Controls: each changes one part of the papers' net.
  word-layer:
    title: one layer with an extra layer on each word
    like: 1×366
    change: {width: 322, word_layer_width: 300} # as many weights as 1×366 and 4×174
    seeds: 3
  balanced-deep: # an epoch costs six times as much, so these two stop sooner
    title: a net of four layers on balanced trees that ignore grammar
    like: 4×174
    change: {model: balanced-drnn, patience: 10}
    seeds: 3
  balanced-flat:
    title: one layer on balanced trees that ignore grammar
    like: 1×366
    change: {model: balanced-drnn, patience: 10}
    seeds: 3
  untied: {title: one layer as wide as its word vectors, like: 1×340, change: {width: 300}, seeds: 3}
  tied: {title: the same weights for words and phrases, like: untied, change: {tied_leaves: true}}
  tanh: {title: tanh in place of the ReLU, like: untied, change: {activation: tanh}}
  no-activation-l2: {title: no penalty on activations, like: 3×40, change: {activation_l2: 0}, seeds: 3}
  all-epochs: {title: no early stopping, like: 1×50, change: {patience: null}, seeds: 3}

  # Ablations: each takes one ingredient out of our recipe, or changes it.
  fixed-vectors: {title: with fixed vectors, like: best, change: {vector_step: 0}, seeds: 1}
  no-word-dropout: {title: without word dropout, like: best, change: {word_dropout: 0}, seeds: 1}
  no-weight-average: {title: without the weight average, like: best, change: {weight_average: 0}, seeds: 1}
  wide-vectors: {title: with 768 dimensions, like: best, change: {vector_dimensions: 768}, seeds: 1}
  no-root-weight: {title: without root weight, like: best, change: {root_weight: 1}, seeds: 1}

  # Three large nets on a part of the paper's own vectors. No such net wins without dropout.
  word2vec-1×340:
    title: a net of one layer
    like: 1×340
    change: &word2vec {vectors: word2vec-sample, dropout: [0.1, 0.3, 0.5]}
    seeds: 3
  word2vec-3×200: {title: a net of three layers, like: 3×200, change: *word2vec, seeds: 3}
  word2vec-4×174: {title: a net of four layers, like: 4×174, change: *word2vec, seeds: 3}

  # For the confirmatory claims. The last three need spaCy's en_core_web_lg to train.
  undropped-word-layer:
    title: one layer with an extra layer on each word, whose output has no dropout
    like: word-layer
    change: {word_layer_dropout: 0}
    seeds: 1 # its claims are judged on folds 1 to 4
  deep-word-layer:
    title: a net of four layers with an extra layer on each word
    like: word-layer
    change: {depth: 4, width: 154} # the same size again
    seeds: 1
  spacy-flat:
    title: a net of one layer
    like: 1×366
    change: &spacy {vectors: "spacy:en_core_web_lg", dropout: [0.1, 0.3, 0.5]}
    seeds: 2
    finalists: 2
  spacy-deep: {title: a net of four layers, like: 4×174, change: *spacy, seeds: 2, finalists: 2}
  spacy-word-layer:
    title: one layer with an extra layer on each word
    like: word-layer
    change: *spacy
    seeds: 2
    finalists: 2

# Models to train again at their chosen settings, on other trees.
folds:
  models: [
    1×50, 2×45, runner-up, 3×40, 1×67, 1×340, 1×366, 3×200, no-dropout, 4×174, 5×157, word-layer,
    h1Lh1, h1nLh1, h2nLh1, h2Lh1, h1L, h1nL,
    binb, vecavg, rnn, mvrnn, rntn, dcnn, paragraph-vectors, treelstm,
    bilstm, balanced-flat, undropped-word-layer, deep-word-layer,
    spacy-flat, spacy-deep, spacy-word-layer,
  ]
  seeds: 3
  seeds_of: {1×340: 5, 1×366: 5, 3×200: 5, no-dropout: 5, 4×174: 5}
two_class:
  models: [1×50, 2×45, 1×340, 4×174, rnn, mvrnn, rntn, dcnn, treelstm, best]
  seeds: 3
