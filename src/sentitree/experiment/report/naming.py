"""Models in words: what a name means, and how two runs' settings differ."""

from sentitree.core.settings.vector_source import VectorSource
from sentitree.experiment.report.cells import Row
from sentitree.experiment.report.frames import whole_settings
from sentitree.experiment.results import setting_text

LINEAR_NETS = {
    "h1L": "one linear layer",
    "h1nL": "one layer with a ReLU",
    "h1Lh1": "h1 is linear and passes up the tree; h2 has a ReLU",
    "h1nLh1": "h1 has a ReLU and passes up; h2 is linear",
    "h2nLh1": "h1 has a ReLU; h2 is linear and passes up",
    "h2Lh1": "h1 is linear; h2 has a ReLU and passes up",
}
_KINDS_OF_VECTORS = {
    "table": "word vectors from the language model {}",
    "encoder": "the states of {}",
    "spacy": "word vectors from spaCy's {}",
}
_VECTOR_FILES = {
    "word2vec-google-news-300": "word vectors from word2vec",
    "word2vec-sample": "a part of word2vec's word vectors",
}
BASELINES = {
    "binb": "naive Bayes on words and pairs of words",
    "vecavg": "the mean of a phrase's word vectors",
    "rnn": "a recursive net with one tanh layer",
    "mvrnn": "a recursive net in which each word also has a matrix",
    "rntn": "a recursive net that multiplies the two children through a tensor",
    "dcnn": "a convolutional net, without a tree",
    "paragraph-vectors": "a vector for each phrase, learned without labels",
    "treelstm": "a recursive net with gates",
    "dan": "a deep net on the mean of the word vectors, without a tree",
    "bilstm": "a recurrent net that reads both ways, without a tree",
}


def spoken(model: Row) -> str:
    """A row of `Study.settings`, for a sentence to a reader who knows none of the names."""
    if model["family"] == "variant":
        return model["description"] or model["title"]
    if model["family"] == "drnn":
        layers = "one layer" if model["depth"] == 1 else f"{model['depth']} layers"
        return f"the net of {layers} ({model['title']})"
    meaning = (LINEAR_NETS | BASELINES).get(model["name"])
    return f"{model['title']} ({meaning})" if meaning else model["title"]


def spoken_vectors(source: str) -> str:
    parsed = VectorSource.parse(source)
    if parsed.kind not in _KINDS_OF_VECTORS:
        return _VECTOR_FILES.get(source, source)
    return _KINDS_OF_VECTORS[parsed.kind].format(parsed.name.rpartition("/")[2])


def settings_of(model: Row) -> Row:
    settings = whole_settings(model["settings"]) | {"vectors": model["vectors"]}
    if VectorSource.parse(model["vectors"]).kind == "encoder":
        settings |= {f"encoder.{name}": value for name, value in model["encoder"].items()}
    return settings


def differences(first: Row, second: Row) -> dict[str, tuple[str, str]]:
    """The settings that both models have, where they differ, with each one's value."""
    ours, theirs = settings_of(first), settings_of(second)
    return {
        name: (setting_text(value), setting_text(theirs[name]))
        for name, value in ours.items()
        if name in theirs and value != theirs[name]
    }


def what_differs(first: Row, second: Row) -> str:
    if not (found := differences(first, second)):
        return f"{first['title']} and {second['title']} have the same settings"
    listed = ", ".join(f"{name} ({ours} and {theirs})" for name, (ours, theirs) in found.items())
    return f"{first['title']} and {second['title']} differ in {listed}"
