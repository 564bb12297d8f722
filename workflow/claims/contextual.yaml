# What we ask of nets on an encoder's states. docs/guides/study.md explains the keys.

- claim: The tree adds to the mean, on sentences
  source: ours, exploratory
  tests: [deep beats mean on root, tree_lstm beats mean on root]
  about: model
  question: Does a tree add to the mean of its leaves?
- claim: The sentence's own tree beats a balanced one, on sentences
  source: ours, exploratory
  tests: [deep beats balanced on root]
  about: model
  question: Does the sentence's own tree matter?
- claim: Depth helps at equal size, on sentences
  source: ours, exploratory
  tests: [deep beats one_layer on root]
  about: depth
  question: Does depth help on these leaves?
- claim: Gates help, on sentences
  source: ours, exploratory
  tests: [tree_lstm beats deep on root]
  about: model

- claim: The tree adds to the mean, on all nodes
  source: ours, exploratory
  tests: [deep beats mean on all, tree_lstm beats mean on all]
  about: model
- claim: The sentence's own tree beats a balanced one, on all nodes
  source: ours, exploratory
  tests: [deep beats balanced on all]
  about: model
- claim: Depth helps at equal size, on all nodes
  source: ours, exploratory
  tests: [deep beats one_layer on all]
  about: depth
- claim: Gates help, on all nodes
  source: ours, exploratory
  tests: [tree_lstm beats deep on all]
  about: model
