# The settings that made these results, with the preset extended. The pipeline writes this file.
# The key of these settings, their claims, the data and the models: 025b813e4889a39e
title: 'The extended study: what depth and trees are worth'
see_also: [contextual, large]
extends_main: true
data:
  format: null
  no_header: false
  text_column: null
  label_column: null
  encoding: utf-8
  train: sst
  dev: null
  test: null
  classes: null
  task: fine
  split: {dev: 0.1, test: 0.1}
  split_seed: 1
  train_fraction: [1.0]
  demo_sentences: 600
vectors: hf:FacebookAI/roberta-base
encoder: {layers: null, precision: float32, prefix: null}
device: cpu
calibrate: true
plugins: []
downloads:
  folders: [resources, ../shared/data]
  files:
    sst:
      file: trainDevTestTrees_PTB.zip
      urls: ['https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip']
      sha256: 5c613a4f673fc74097d523a2c83f38e0cc462984d847b82c7aaf36b01cbbbfcc
      member: null
      scale: null
    word2vec-google-news-300:
      file: word2vec-google-news-300.gz
      urls: ['https://github.com/piskvorky/gensim-data/releases/download/word2vec-google-news-300/word2vec-google-news-300.gz',
        'https://github.com/RaRe-Technologies/gensim-data/releases/download/word2vec-google-news-300/word2vec-google-news-300.gz']
      sha256: cdd97c3b73abcd8e1437ad3837b8faf98fc21258f61f031721fe3e2096ed89d9
      member: null
      scale: null
    word2vec-sample:
      file: word2vec_sample.zip
      urls: ['https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/models/word2vec_sample.zip']
      sha256: 4403cec2c88240cfc6365b04809a242b5023bae314fbc4ed8784adddd4990a94
      member: word2vec_sample/pruned.word2vec.txt
      scale: 3.0
  tables:
    FacebookAI/roberta-base: {revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b,
      tensor: roberta.embeddings.word_embeddings.weight, sha256: 5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81,
      tokenizer_sha256: 847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e}
  encoders: {}
  spacy: {en_core_web_lg: 3.8.0}
parser: {trees: null, width: 128, epochs: 5, seed: 1, vector_dimensions: 300}
drnn:
  seeds: 5
  choosing_seeds: 3
  finalists: null
  shapes:
  - [1, 50]
  - [2, 45]
  - [3, 40]
  - [1, 340]
  - [2, 242]
  - [3, 200]
  - [4, 174]
  - [5, 157]
  - [1, 67]
  - [1, 366]
  depth: null
  width: null
  dropout: [0.0, 0.1, 0.3, 0.5]
  dropout_mask: sentence
  epochs: 200
  patience: 25
  batch_size: 20
  step: 0.01
  l2: 1.0e-05
  l2_toward_identity: false
  seed: 1
  select_on: root
  vector_dimensions: 300
  activation: relu
  activation_l2: null
  tied_leaves: false
  word_layer_width: null
  word_layer_dropout: null
  word_dropout: 0.0
  weight_average: 0.0
  root_weight: 1.0
  vector_step: 0.0
linear:
  seeds: 5
  choosing_seeds: 3
  finalists: 3
  sweeps:
  - model: h1Lh1
    step: 0.03
    width: [5, 10, 15, 20, 25, 30, 35, 40]
    middle: 30
  - model: h1Lh1
    step: 0.03
    width: 30
    middle: [5, 10, 15, 20, 25, 35, 40, 45]
  - model: h1nLh1
    step: 0.03
    width: 30
    middle: [5, 10, 15, 20, 25]
  - model: h2nLh1
    step: 0.05
    width: [5, 10, 15, 20, 25, 30, 35, 40, 45]
    middle: 15
  - model: h2nLh1
    step: 0.05
    width: 30
    middle: [5, 10]
  - model: h2Lh1
    step: 0.03
    width: 30
    middle: [5, 10, 15, 20, 25, 35, 40]
  - model: h1L
    step: 0.02
    width: [5, 10, 15, 20, 25, 30, 35, 40, 45]
  - model: h1nL
    step: 0.02
    width: [5, 10, 15, 20, 25, 30, 35, 40, 45]
  - {model: h1Lh1, step: 0.1, accumulator: 0.01, width: 35, middle: 30}
  - {model: h1nLh1, step: 0.1, accumulator: 0.01, width: 30, middle: 15}
  - {model: h2nLh1, step: 0.1, accumulator: 0.01, width: 30, middle: 15}
  - {model: h2Lh1, step: 0.1, accumulator: 0.01, width: 30, middle: 25}
  - {model: h1L, step: 0.1, accumulator: 0.01, width: 25}
  - {model: h1nL, step: 0.1, accumulator: 0.01, width: 45}
  epochs: 30
  batch_size: 30
  l2: 0.0001
  seed: 1
  patience: null
  select_on: all
  width: 30
  middle: 30
  step: 0.02
  accumulator: 1.0e-08
baselines:
  seeds: 3
  choosing_seeds: 3
  finalists: 2
  models:
  - {model: binb, seed: 1, epochs: 1, patience: null, select_on: root, smoothing: 0.5}
  - {model: vecavg, seed: 1, epochs: 20, patience: 5, select_on: root, batch_size: 27,
    step: 0.3, l2: 3.0e-05, width: 30}
  - model: rnn
    step: [0.01, 0.03, 0.1]
    l2: [0.0001, 0.001, 0.01]
    seed: 1
    epochs: 30
    patience: 10
    select_on: root
    width: 30
    batch_size: 27
    accumulator: 1.0e-08
  - {model: mvrnn, seed: 1, epochs: 15, patience: 4, select_on: root, batch_size: 27,
    step: 0.01, l2: 0.0001, width: 25}
  - {model: rntn, seed: 1, epochs: 20, patience: 6, select_on: root, batch_size: 27,
    step: 0.01, l2: 0.0001, width: 25}
  - model: dcnn
    step: 0.05
    penalty: [uniform, by_layer]
    l2: [0.0001, 0.001]
    seed: 1
    epochs: 32
    patience: 6
    select_on: root
    batch_size: 64
    width: 48
    dropout: 0.5
    epoch_share: 0.25
  - {model: dcnn, step: 0.05, dropout: 0.75, seed: 1, epochs: 32, patience: 6, select_on: root,
    batch_size: 64, l2: 0.0001, width: 48, epoch_share: 0.25, penalty: uniform}
  - model: dcnn
    step: [0.005, 0.01, 0.02]
    seed: 1
    epochs: 32
    patience: 6
    select_on: root
    batch_size: 64
    l2: 0.0001
    width: 48
    dropout: 0.5
    epoch_share: 0.25
    penalty: uniform
  - model: paragraph-vectors
    passes: [3, 10, 20]
    seed: 1
    epochs: 1
    patience: null
    select_on: root
    width: 1024
    kinds: dbow
    step: 0.1
    inference_passes: 1
    inference_step: 0.01
    shortest_phrase: 6
    l2: 0.003
  - {model: treelstm, seed: 1, epochs: 12, patience: 4, select_on: root, vector_dimensions: 300,
    batch_size: 25, step: 0.05, l2: 0.0001, width: 150, dropout: 0.5, word_dropout: 0.0,
    weight_average: 0.0, root_weight: 1.0, vector_step: 0.0}
  - {model: dan, seed: 1, epochs: 30, patience: 5, select_on: root, vector_dimensions: 300,
    batch_size: 15, step: 0.005, l2: 0.0001, depth: 3, width: 300, dropout: 0.3, vector_step: 0.0,
    distinct_phrases: false}
  - model: dan
    vector_step: [0.005, 0.02, 0.05]
    distinct_phrases: true
    seed: 1
    epochs: 30
    patience: 5
    select_on: root
    vector_dimensions: 300
    batch_size: 15
    step: 0.005
    l2: 0.0001
    depth: 3
    width: 300
    dropout: 0.3
  - {model: bilstm, seed: 1, epochs: 12, patience: 4, select_on: root, vector_dimensions: 300,
    batch_size: 25, step: 0.05, l2: 0.0001, width: 168, dropout: 0.5, word_dropout: 0.0,
    weight_average: 0.0, root_weight: 1.0, vector_step: 0.0}
recipe:
  seeds: 5
  choosing_seeds: 3
  finalists: 3
  name: best
  settings: {model: treelstm, dropout: 0.25, word_dropout: 0.25, weight_average: 0.999,
    vector_step: 0.005, root_weight: 2.0, epochs: 20, seed: 1, patience: 4, select_on: root,
    vector_dimensions: 300, batch_size: 25, step: 0.05, l2: 0.0001, width: 150}
variants:
  no-dropout:
    like: 3×200
    change: {dropout: 0}
    title: three layers without dropout
  h1L-10:
    seeds: 3
    like: h1L
    change: {width: 10}
    title: h1L at d = 10
  runner-up:
    like: 2×45
    change: {dropout: 0.1}
    title: 2×45 at dropout 0.1
  word-layer:
    seeds: 3
    like: 1×366
    change: {width: 322, word_layer_width: 300}
    title: one layer with an extra layer on each word
  balanced-deep:
    seeds: 3
    like: 4×174
    change: {model: balanced-drnn, patience: 10}
    title: a net of four layers on balanced trees that ignore grammar
  balanced-flat:
    seeds: 3
    like: 1×366
    change: {model: balanced-drnn, patience: 10}
    title: one layer on balanced trees that ignore grammar
  untied:
    seeds: 3
    like: 1×340
    change: {width: 300}
    title: one layer as wide as its word vectors
  tied:
    like: untied
    change: {tied_leaves: true}
    title: the same weights for words and phrases
  tanh:
    like: untied
    change: {activation: tanh}
    title: tanh in place of the ReLU
  no-activation-l2:
    seeds: 3
    like: 3×40
    change: {activation_l2: 0}
    title: no penalty on activations
  all-epochs:
    seeds: 3
    like: 1×50
    change: {patience: null}
    title: no early stopping
  fixed-vectors:
    seeds: 1
    like: best
    change: {vector_step: 0}
    title: with fixed vectors
  no-word-dropout:
    seeds: 1
    like: best
    change: {word_dropout: 0}
    title: without word dropout
  no-weight-average:
    seeds: 1
    like: best
    change: {weight_average: 0}
    title: without the weight average
  wide-vectors:
    seeds: 1
    like: best
    change: {vector_dimensions: 768}
    title: with 768 dimensions
  no-root-weight:
    seeds: 1
    like: best
    change: {root_weight: 1}
    title: without root weight
  word2vec-1×340:
    seeds: 3
    like: 1×340
    change:
      vectors: word2vec-sample
      dropout: [0.1, 0.3, 0.5]
    title: a net of one layer
  word2vec-3×200:
    seeds: 3
    like: 3×200
    change:
      vectors: word2vec-sample
      dropout: [0.1, 0.3, 0.5]
    title: a net of three layers
  word2vec-4×174:
    seeds: 3
    like: 4×174
    change:
      vectors: word2vec-sample
      dropout: [0.1, 0.3, 0.5]
    title: a net of four layers
  undropped-word-layer:
    seeds: 1
    like: word-layer
    change: {word_layer_dropout: 0}
    title: one layer with an extra layer on each word, whose output has no dropout
  deep-word-layer:
    seeds: 1
    like: word-layer
    change: {depth: 4, width: 154}
    title: a net of four layers with an extra layer on each word
  spacy-flat:
    seeds: 2
    finalists: 2
    like: 1×366
    change:
      vectors: spacy:en_core_web_lg
      dropout: [0.1, 0.3, 0.5]
    title: a net of one layer
  spacy-deep:
    seeds: 2
    finalists: 2
    like: 4×174
    change:
      vectors: spacy:en_core_web_lg
      dropout: [0.1, 0.3, 0.5]
    title: a net of four layers
  spacy-word-layer:
    seeds: 2
    finalists: 2
    like: word-layer
    change:
      vectors: spacy:en_core_web_lg
      dropout: [0.1, 0.3, 0.5]
    title: one layer with an extra layer on each word
folds:
  models: [1×50, 2×45, runner-up, 3×40, 1×67, 1×340, 1×366, 3×200, no-dropout, 4×174,
    5×157, word-layer, h1Lh1, h1nLh1, h2nLh1, h2Lh1, h1L, h1nL, binb, vecavg, rnn,
    mvrnn, rntn, dcnn, paragraph-vectors, treelstm, bilstm, balanced-flat, undropped-word-layer,
    deep-word-layer, spacy-flat, spacy-deep, spacy-word-layer]
  seeds: 3
  seeds_of: {1×340: 5, 1×366: 5, 3×200: 5, no-dropout: 5, 4×174: 5}
two_class:
  models: [1×50, 2×45, 1×340, 4×174, rnn, mvrnn, rntn, dcnn, treelstm, best]
  seeds: 3
  seeds_of: {}
claims: [workflow/claims/papers.yaml, workflow/claims/extended.yaml]
analyses:
  shape: [3, 200]
  tree: (_ (_ (_ Roger) (_ Dodger)) (_ (_ (_ is) (_ (_ one) (_ (_ of) (_ (_ (_ the)
    (_ (_ best) (_ variations))) (_ (_ on) (_ (_ this) (_ theme))))))) (_ .)))
  word: best
  replacements: [coolest, good, average, bad, worst]
  queries: [charming results, not great]
  neighbors: 5
  drawn_queries: 300
