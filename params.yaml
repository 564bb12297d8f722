# The main study: the two papers, and our best model. docs/reference/settings.md explains each key.
# After a change, run `dvc repro`: only what the change touches runs again.

see_also: [extended] # the preset with our further questions, which the results link to

# The paper's vectors are word2vec-google-news-300 (a 1.7 GB download). A vector file works too,
# and so does context:FacebookAI/roberta-base, whose leaves know their sentence (docs/guides/vectors.md).
vectors: hf:FacebookAI/roberta-base

data:
  train: sst # sst, demo, or your own file: trees, or rows of text and label; see docs/guides/own-data.md
  dev: null # null with your own file: a seeded, stratified split
  test: null
  classes: null # the labels of your tree files; null is 0 to 4

device: cpu # or cuda

calibrate: true # fit a temperature for results/model on dev; it changes no label

# Python files with models of your own, to name under baselines.models. See docs/guides/plugins.md.
plugins: []
# What the report judges: files of claims, and sentences such as: mine beats 4×174 on root
claims: [workflow/claims/papers.yaml]

# Irsoy and Cardie, Table 1a. Each shape trains at each dropout rate with three seeds, and the rate
# with the best mean root accuracy on dev gets the other seeds.
drnn:
  # [depth, width]. 1×67 and 1×366 are our controls, as large as 2×45 and 4×174.
  # Lists named depth and width are crossed, and added to these.
  shapes: [[1, 50], [2, 45], [3, 40], [1, 340], [2, 242], [3, 200], [4, 174], [5, 157], [1, 67], [1, 366]]
  dropout: [0, 0.1, 0.3, 0.5]
  seeds: 5
  choosing_seeds: 3
  dropout_mask: sentence # the paper's; the authors' program draws one for each node
  epochs: 200
  patience: 25 # stop after this many epochs without a better dev score; null never stops early
  batch_size: 20
  step: 0.01
  l2: 1.0e-5 # on weights and activations; the authors' program has 1.0e-4
  l2_toward_identity: false # true pulls the recursive weights toward 0.5 I, as that program does

# Xu and Wang's appendix. Lists in a sweep are crossed, and width is their d. Each model's three
# best settings in dev all-node accuracy get three seeds, and the best mean gets the other seeds.
linear:
  sweeps:
    - {model: h1Lh1, step: 0.03, width: [5, 10, 15, 20, 25, 30, 35, 40], middle: 30}
    - {model: h1Lh1, step: 0.03, width: 30, middle: [5, 10, 15, 20, 25, 35, 40, 45]}
    - {model: h1nLh1, step: 0.03, width: 30, middle: [5, 10, 15, 20, 25]}
    - {model: h2nLh1, step: 0.05, width: [5, 10, 15, 20, 25, 30, 35, 40, 45], middle: 15}
    - {model: h2nLh1, step: 0.05, width: 30, middle: [5, 10]}
    - {model: h2Lh1, step: 0.03, width: 30, middle: [5, 10, 15, 20, 25, 35, 40]}
    - {model: h1L, step: 0.02, width: [5, 10, 15, 20, 25, 30, 35, 40, 45]}
    - {model: h1nL, step: 0.02, width: [5, 10, 15, 20, 25, 30, 35, 40, 45]} # our ReLU control
    # Ours: a larger step with a gentle start, for each model at its best size above.
    - {model: h1Lh1, step: 0.1, accumulator: 0.01, width: 35, middle: 30}
    - {model: h1nLh1, step: 0.1, accumulator: 0.01, width: 30, middle: 15}
    - {model: h2nLh1, step: 0.1, accumulator: 0.01, width: 30, middle: 15}
    - {model: h2Lh1, step: 0.1, accumulator: 0.01, width: 30, middle: 25}
    - {model: h1L, step: 0.1, accumulator: 0.01, width: 25}
    - {model: h1nL, step: 0.1, accumulator: 0.01, width: 45}
  seeds: 5
  choosing_seeds: 3
  finalists: 3
  epochs: 30
  batch_size: 30
  l2: 1.0e-4

# The models that the papers quote, and the Tree-LSTM. A name alone takes the defaults in
# docs/reference/models.md; {model: rntn, width: [25, 35]} is a sweep like those above.
baselines:
  models:
    - binb
    - vecavg
    - {model: rnn, step: [0.01, 0.03, 0.1], l2: [1.0e-4, 1.0e-3, 1.0e-2]}
    - mvrnn
    - rntn
    - {model: dcnn, step: 0.05, penalty: [uniform, by_layer], l2: [1.0e-4, 1.0e-3]}
    - {model: dcnn, step: 0.05, dropout: 0.75}
    - {model: dcnn, step: [0.005, 0.01, 0.02]}
    - {model: paragraph-vectors, passes: [3, 10, 20]}
    - treelstm
  seeds: 3
  choosing_seeds: 3
  finalists: 2

# Our best model on static vectors, chosen on dev. It is neither paper's.
recipe:
  name: best
  settings:
    model: treelstm # or drnn
    dropout: 0.25
    word_dropout: 0.25
    weight_average: 0.999
    vector_step: 0.005
    root_weight: 2
    epochs: 20
  seeds: 5

# A variant is one of the models above, at its chosen settings, with something changed.
variants:
  no-dropout: {like: 3×200, change: {dropout: 0}, title: three layers without dropout}
  h1L-10: {like: h1L, change: {width: 10}, seeds: 3, title: h1L at d = 10}
  runner-up: {like: 2×45, change: {dropout: 0.1}, title: 2×45 at dropout 0.1} # a near tie on dev

parser:
  trees: null # null is the treebank's, where the data need a parser; or name a tree file, or sst

# Figure 3 and Table 2 of Irsoy and Cardie. Changing these trains at most that one net.
analyses:
  shape: [3, 200]
  tree: >-
    (_ (_ (_ Roger) (_ Dodger)) (_ (_ (_ is) (_ (_ one) (_ (_ of) (_ (_ (_ the)
    (_ (_ best) (_ variations))) (_ (_ on) (_ (_ this) (_ theme))))))) (_ .)))
  word: best
  replacements: [coolest, good, average, bad, worst]
  queries: [charming results, not great]
  drawn_queries: 300 # short phrases of dev, over which Table 2's claim is measured

downloads:
  folders: [resources, ../shared/data] # looked in before any URL; the checksum decides
  files:
    sst:
      file: trainDevTestTrees_PTB.zip
      urls: ["https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip"]
      sha256: 5c613a4f673fc74097d523a2c83f38e0cc462984d847b82c7aaf36b01cbbbfcc
    word2vec-google-news-300:
      file: word2vec-google-news-300.gz
      urls:
        - https://github.com/piskvorky/gensim-data/releases/download/word2vec-google-news-300/word2vec-google-news-300.gz
        - https://github.com/RaRe-Technologies/gensim-data/releases/download/word2vec-google-news-300/word2vec-google-news-300.gz
      sha256: cdd97c3b73abcd8e1437ad3837b8faf98fc21258f61f031721fe3e2096ed89d9
    word2vec-sample: # 43,981 of those, which NLTK publishes at length 1
      file: word2vec_sample.zip
      member: word2vec_sample/pruned.word2vec.txt
      urls: ["https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/models/word2vec_sample.zip"]
      sha256: 4403cec2c88240cfc6365b04809a242b5023bae314fbc4ed8784adddd4990a94
      scale: 3
