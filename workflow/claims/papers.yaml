# What the two papers claim. docs/guides/study.md explains the keys.
# These speak only of the treebank's five classes, so on other data they are off.

- claim: Depth helps at about equal size
  source: Irsoy and Cardie 2014
  tests: [depth_effect] # over all shapes, as one pair hangs on the dropout rates that won on dev
  question: Does depth help?
- claim: Each deep net beats a flat one of its size
  source: Irsoy and Cardie 2014
  tests:
    - 2×45 beats 1×50 on root
    - 2×45 beats 1×67 on root
    - 4×174 beats 1×340 on root
    - 4×174 beats 1×366 on root
- claim: Too much depth hurts
  source: Irsoy and Cardie 2014
  tests: [2×45 beats 3×40 on root, 4×174 beats 5×157 on root]
- claim: Dropout helps
  source: Irsoy and Cardie 2014
  tests: [3×200 beats no-dropout on root]
  about: dropout
  published: 3.44 # 49.5 against 46.06, in their section 3.2
- claim: Separate weights for words and phrases help
  source: Irsoy and Cardie 2014
  tests: [untied beats tied on root]
  about: tied_leaves
- claim: The ReLU helps
  source: Irsoy and Cardie 2014
  tests: [untied beats tanh on root]
  about: activation
- claim: One layer of the DRNN beats the tanh RNN
  source: Irsoy and Cardie 2014
  tests: [1×340 beats rnn on root]
- claim: The paper's best DRNN beats each baseline
  source: Irsoy and Cardie 2014
  tests:
    - 4×174 beats binb on root
    - 4×174 beats rnn on root
    - 4×174 beats mvrnn on root
    - 4×174 beats rntn on root
    - 4×174 beats dcnn on root
    - 4×174 beats paragraph-vectors on root
- claim: On binary accuracy it beats all but DCNN and Paragraph Vectors, which lead in the paper too
  source: Irsoy and Cardie 2014
  tests:
    - 4×174 beats binb on binary
    - 4×174 beats rnn on binary
    - 4×174 beats mvrnn on binary
    - 4×174 beats rntn on binary
- claim: Without a penalty on activations, states can explode
  source: Irsoy and Cardie 2014
  tests: [divergence of no-activation-l2]
  about: activation_l2
- claim: Only the top layer keeps a changed word's sentiment (Figure 3)
  source: Irsoy and Cardie 2014
  tests: [perturbation]
- claim: Layer 2 keeps a word's strength more than its polarity (Figure 3)
  source: Irsoy and Cardie 2014
  tests: [intensity]
- claim: Neighbours share a word in layer 1, and sentiment higher up (Table 2)
  source: Irsoy and Cardie 2014
  tests: [neighbor_agreement]
- claim: In layer 2 they are more varied, but lack sentiment (Table 2)
  source: Irsoy and Cardie 2014
  tests: [middle_neighbors] # their remark on syntax needs parts of speech, which the treebank lacks

- claim: Each of their nets beats VecAvg, RNN and MV-RNN
  source: Xu and Wang
  tests: [
    h1Lh1 beats vecavg on all, h1Lh1 beats rnn on all, h1Lh1 beats mvrnn on all,
    h1nLh1 beats vecavg on all, h1nLh1 beats rnn on all, h1nLh1 beats mvrnn on all,
    h2nLh1 beats vecavg on all, h2nLh1 beats rnn on all, h2nLh1 beats mvrnn on all,
    h2Lh1 beats vecavg on all, h2Lh1 beats rnn on all, h2Lh1 beats mvrnn on all,
    h1L beats vecavg on all, h1L beats rnn on all, h1L beats mvrnn on all,
  ]
- claim: h1L is as good as RNTN on all nodes, half of which are single words
  source: Xu and Wang
  tests: [h1L is as good as rntn on all]
- claim: h1L passes 80 at d = 10
  source: Xu and Wang
  tests: [h1L-10 beats 80% on all]
  published: -0.02 # their appendix has 79.98 on test
- claim: h1L trains many times faster than RNTN
  source: Xu and Wang
  tests: [training_time of h1L and rntn]
