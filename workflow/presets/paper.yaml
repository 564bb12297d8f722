# The paper's own protocol: its word2vec vectors, and all 200 epochs.
title: The two papers, under their own protocol
vectors: word2vec-google-news-300
drnn:
  patience: null
