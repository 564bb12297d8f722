# The settings that made these results, with the preset quick. The pipeline writes this file.
# The key of these settings, their claims, the data and the models: e0c27ed7dc453d3f
title: The small nets, in a few minutes
see_also: [extended]
extends_main: false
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
  seeds: 2
  choosing_seeds: 1
  finalists: null
  shapes:
  - [1, 50]
  - [2, 45]
  - [3, 40]
  depth: null
  width: null
  dropout: [0.0, 0.1]
  dropout_mask: sentence
  epochs: 40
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
  seeds: 2
  choosing_seeds: 1
  finalists: 3
  sweeps:
  - {model: h1Lh1, step: 0.03, width: 30, middle: 35}
  - {model: h1nLh1, step: 0.03, width: 30, middle: 20}
  - {model: h2nLh1, step: 0.05, width: 40, middle: 15}
  - {model: h2Lh1, step: 0.03, width: 30, middle: 35}
  - model: h1L
    step: 0.02
    width: [10, 30, 40]
  - {model: h1nL, step: 0.02, width: 40}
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
baselines: null
recipe: null
variants:
  no-dropout:
    like: 3×200
    change: {dropout: 0}
    title: three layers without dropout
  h1L-10:
    seeds: 2
    like: h1L
    change: {width: 10}
    title: h1L at d = 10
folds: null
two_class: null
claims:
- workflow/claims/papers.yaml
- claim: h1L beats its ReLU control
  source: ours
  tests: [h1L beats h1nL on all, h1L beats h1nL on root]
analyses:
  shape: [3, 200]
  tree: (_ (_ (_ Roger) (_ Dodger)) (_ (_ (_ is) (_ (_ one) (_ (_ of) (_ (_ (_ the)
    (_ (_ best) (_ variations))) (_ (_ on) (_ (_ this) (_ theme))))))) (_ .)))
  word: best
  replacements: [coolest, good, average, bad, worst]
  queries: [charming results, not great]
  neighbors: 5
  drawn_queries: 0
