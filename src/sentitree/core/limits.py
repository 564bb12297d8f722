"""Sizes past which input is refused. docs/reference/formats.md lists them for users."""

MAX_LINE_CHARACTERS = 5_000_000
MAX_TREE_NODES = 200_000
MAX_CLASSES = 1_000
MAX_VECTOR_DIMENSION = 8_192
MAX_DOWNLOAD_BYTES = 20 * 1024**3
MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_EMPTY_COLUMNS = 100  # in one gap between the cells of a sheet
MAX_EMPTY_ROWS = 10_000
MAX_BALANCED_WORDS = 1_000_000  # in all the phrases of one batch of balanced-drnn
MAX_LSTM_STEPS = 500_000  # to read the phrases of one batch of bilstm, in both directions
MAX_PHRASE_WORDS = 1_000_000  # in all the phrases of one tree, for a model that reads each anew
MAX_NETWORK_WEIGHTS = 300_000_000
MAX_GRID_RUNS = 20_000
MAX_RECORD_BYTES = 256 * 1024**2  # unpacked
