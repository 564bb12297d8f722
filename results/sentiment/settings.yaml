# The settings that made these results, with the preset sentiment. The pipeline writes this file.
# The key of these settings, their claims, the data and the models: ce82a83ed5216a93
title: The ready model, on twelve, ten or eight layers of roberta-base
see_also: [contextual]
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
vectors: context:FacebookAI/roberta-base
encoder:
  layers: [8, 10, 12]
  precision: int8
  prefix: null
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
drnn: null
linear: null
baselines: null
recipe: null
variants:
  twelve:
    seeds: 2
    change: {model: treelstm, width: 139, dropout: 0.3, step: 0.03, epochs: 10, patience: null,
      word_dropout: 0.5, weight_average: 0.999}
    title: Tree-LSTM on twelve layers
  ten:
    like: twelve
    change:
      encoder:
        layers: [6, 8, 10]
    title: Tree-LSTM on ten layers
  eight:
    like: twelve
    change:
      encoder:
        layers: [4, 6, 8]
    title: Tree-LSTM on eight layers
folds: null
two_class: null
claims:
- claim: The encoder's top layers add accuracy
  source: ours, exploratory
  tests: [twelve beats ten on root, twelve beats ten on binary, twelve beats eight
      on root, twelve beats eight on binary]
analyses: null
