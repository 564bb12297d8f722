# What we claim beyond the papers. docs/guides/study.md explains the keys.

# Confirmatory: committed, with their seeds, before their runs. Judged on folds 1 to 4 alone.
- claim: On ordinary word vectors, four layers beat one
  source: ours, confirmatory
  tests: [spacy-deep beats spacy-flat on root]
  about: depth
  question: Does depth help?
- claim: On ordinary word vectors, one layer with an extra layer on each word beats four
  source: ours, confirmatory
  tests: [spacy-word-layer beats spacy-deep on root]
  about: word_layer_width
  question: &instead Can an extra layer on each word take the place of depth?
- claim: The extra layer on each word helps even without dropout on its output
  source: ours, confirmatory
  tests: [undropped-word-layer beats 1×366 on root]
  about: word_layer_width
- claim: Dropout on that layer's output adds to it
  source: ours, confirmatory
  tests: [word-layer beats undropped-word-layer on root]
  about: word_layer_dropout
- claim: Depth adds to the extra layer on each word
  source: ours, confirmatory
  tests: [deep-word-layer beats word-layer on root]
  about: depth
  question: Does depth add anything to that extra layer?
- claim: The Tree-LSTM beats the BiLSTM on all sentences
  source: ours, confirmatory
  tests: [treelstm beats bilstm on root]
  question: Does the tree help?
- claim: The tree gains on reversed sentences
  source: ours, confirmatory
  tests: [treelstm beats bilstm on reversed, 1×366 beats balanced-flat on reversed]
  about: model
  breakdown: true
  question: Does the tree help?

# Exploratory: not fixed before their runs, and mostly tried after seeing results.
- claim: Depth helps on a part of word2vec's vectors
  source: ours, exploratory
  tests: [word2vec-4×174 beats word2vec-1×340 on root]
  about: depth
  question: Does depth help?
- claim: Among the large nets, depth gains on single words and on phrases
  source: ours, exploratory
  tests: ["pooled_depth of 3×200, 4×174, 5×157, 1×340 and 1×366"] # all that have folds
  question: In the large nets, does depth gain on phrases as well as on single words?
- claim: Among the small nets, depth gains on single words and on phrases
  source: ours, exploratory
  tests: ["pooled_depth of 2×45, 3×40, 1×50 and 1×67"]
- claim: Depth helps on reversed sentences
  source: ours, exploratory
  tests: [4×174 beats 1×366 on reversed]
  breakdown: true
- claim: On reversed sentences the deep net beats VecAvg and Bigram NB
  source: ours, exploratory
  tests: [4×174 beats vecavg on reversed, 4×174 beats binb on reversed]
- claim: On reversed sentences the ReLU helps h1L
  source: ours, exploratory
  tests: [h1nL beats h1L on reversed]
- claim: h1L is as good as RNTN on phrases
  source: ours, exploratory
  tests: [h1L is as good as rntn on phrases]
- claim: An extra layer on each word helps one layer
  source: ours, exploratory
  tests: [word-layer beats 1×366 on root]
  about: word_layer_width
  breakdown: true
- claim: One layer with an extra layer on each word beats four
  source: ours, exploratory
  tests: [word-layer beats 4×174 on root]
  about: word_layer_width
  breakdown: true
  question: *instead
- claim: Depth helps on balanced trees too
  source: ours, exploratory
  tests: [balanced-deep beats balanced-flat on root]
  about: depth
  breakdown: true
- claim: The sentence's own tree beats a balanced one
  source: ours, exploratory
  tests: [4×174 beats balanced-deep on root, 1×366 beats balanced-flat on root]
  about: model
- claim: Depth adds to class biases that are fitted on dev
  source: ours, exploratory
  tests: [class_biases of 4×174 and 1×366]
- claim: h1L beats its ReLU control
  source: ours, exploratory
  tests: [h1L beats h1nL on all, h1L beats h1nL on root]
- claim: h1L is as good as RNTN on whole sentences
  source: ours, exploratory
  tests: [h1L is as good as rntn on root]
  question: Is a linear net enough for whole sentences?
- claim: The deep net beats our averaging network
  source: ours, exploratory
  tests: [4×174 beats dan on root]
  breakdown: true
- claim: The deep net beats our BiLSTM
  source: ours, exploratory
  tests: [4×174 beats bilstm on root]
  breakdown: true
- claim: Training to the last epoch beats stopping early
  source: ours, exploratory
  tests: [all-epochs beats 1×50 on root]
  about: patience
