"""What `fit` needs besides the user's rows: a parser, the treebank's model, and vectors."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from sentitree.classify.predict.export import export_model
from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.settings.fitting import (
    DEFAULT_ENCODERS,
    TREEBANK_MODEL,
    FitSettings,
    VotingSettings,
)
from sentitree.core.settings.loading import download_folders
from sentitree.core.settings.sources import (
    DEFAULT_VECTORS,
    KNOWN_ENCODERS,
    TREEBANK,
    EncoderSettings,
)
from sentitree.core.settings.vector_source import VectorSource
from sentitree.core.store.caches import cache_root, can_write
from sentitree.core.store.files import file_sha256
from sentitree.core.store.folders import MANIFEST, Folder
from sentitree.core.store.keys import key_of
from sentitree.core.store.ready import READY_MODEL
from sentitree.core.store.revisions import keyed_values
from sentitree.inputs.trees.splits import binarize_corpus
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES
from sentitree.inputs.trees.treebank import Treebank
from sentitree.inputs.vectors import WordVectors, token_table
from sentitree.inputs.vectors.hub import BY_HAND
from sentitree.inputs.vectors.sources import locate_vectors
from sentitree.inputs.vectors.subset import build_vectors
from sentitree.nets.parser.folder import open_parser_folder
from sentitree.nets.training.run import train_run
from sentitree.nets.training.stored import StoredModel

_MODELS = Path("treebank-models")


def choose_vectors(settings: FitSettings) -> list[VectorSource]:
    """The sources. Without any, the choice of static vectors is open."""
    if settings.vectors:
        sources = [VectorSource.parse(settings.vectors)]
    elif settings.fast:
        sources = []
    else:
        sources = [VectorSource.parse(name) for name in DEFAULT_ENCODERS]
    if any(source.kind == "encoder" for source in sources) and not find_spec("transformers"):
        raise InputError(
            'the encoder needs transformers: run pip install ".[context]" in sentitree\'s folder. '
            "Or add --fast (fast=True in Python) for a less accurate model without an encoder"
        )
    return sources


@dataclass(frozen=True)
class Pretrained:
    parser: Path
    vectors: Sequence[VectorSource]  # several are all encoders
    treebank: StoredModel | None  # if there is one, its vectors are the ones

    @classmethod
    def find(cls, settings: FitSettings, work: Path) -> "Pretrained":
        sources = choose_vectors(settings)
        if sources and sources[0].kind != "encoder":
            locate_vectors(sources[0])  # a wrong name is refused before the rows are parsed
        parser = open_parser_folder(settings.parser or READY_MODEL).path
        model = None if sources else treebank_model(settings.parser or cached_treebank_model(work))
        static = VectorSource.parse((model and model.vectors_name) or DEFAULT_VECTORS)
        return cls(parser, sources or [static], model)

    def checksums(self) -> list[str]:
        own = self.treebank.path / MANIFEST if self.treebank else Path(str(self.vectors[0]))
        return [file_sha256(file) for file in (self.parser / MANIFEST, own) if file.is_file()]


def cached_treebank_model(work: Path) -> Path:
    """A small model of the treebank for `--fast`, trained on first use."""
    key = key_of(keyed_values(TREEBANK_MODEL), TREEBANK.sha256)
    path = cache_root() / _MODELS / key
    if (path / MANIFEST).exists():
        return path
    if not can_write(path.parent):
        path = work / key
    with FileLock(path.with_suffix(".lock")):  # commands that start together train it once
        if not (path / MANIFEST).exists():
            note(f"learning the treebank takes about a minute, once; {path} keeps the model")
            _learn_the_treebank(path.with_suffix(".work"), path)
    return path


def _learn_the_treebank(work: Path, output: Path) -> None:
    """The pipeline's stages. `work` outlasts an interruption."""
    from sentitree.inputs.download import download_treebank

    corpus, trees, run = (work / name for name in ("sst", "trees", "run"))
    if not (corpus / MANIFEST).exists():
        try:
            download_treebank(TREEBANK, [BY_HAND, *download_folders()], work, corpus)
        except InputError as error:
            raise InputError(f"{error}\nOr leave out --fast, as nothing else needs it") from None
    table, name = locate_vectors(VectorSource.parse(DEFAULT_VECTORS))
    binarize_corpus(corpus, trees)
    vectors = work / "subset"
    build_vectors(table, trees, None, TREEBANK_MODEL.vector_dimensions, name, vectors)
    train_run(TREEBANK_MODEL, trees, vectors, "cpu", work, "treebank's model", run)
    export_model(run, output, None, run_vectors=vectors)
    shutil.rmtree(work)


def treebank_model(folder: Path) -> StoredModel | None:
    """The model in `folder`, if it is a DRNN that needs no more than its static vectors."""
    if not (folder / "model.json").is_file():
        return None
    stored = StoredModel(folder)
    is_plain = stored.values["model"] == "drnn" and not stored.values["vector_step"]
    is_static = VectorSource.parse(stored.vectors_name or "").kind != "encoder"
    return stored if is_plain and is_static and stored.classes == SENTIMENT_CLASSES else None


def copy_model_vectors(model: StoredModel, splits: Iterable[Treebank], output: Path) -> None:
    """Store the model's own vectors, with the words of `splits` as the subset."""
    assert model.vectors_path is not None
    vectors = WordVectors.load(model.vectors_path)
    words = list(dict.fromkeys(word for trees in splits for word in trees.vocabulary))
    replace(vectors, words=words, matrix=vectors.lookup(words)).save(output)


def build_row_vectors(
    source: VectorSource, fit: FitSettings, is_first: bool, trees: Path, output: Path
) -> None:
    """Store the vectors of a stored set of trees. Only the first encoder adds static ones."""
    if source.kind != "encoder":
        path, name = locate_vectors(source)
        build_vectors(path, trees, None, VotingSettings().vector_dimensions, name, output)
        return
    from sentitree.inputs.vectors.context.stages import build_states, fetch_encoder

    name, work = source.name, output.with_suffix(".work")
    fetch_encoder(name, KNOWN_ENCODERS.get(name), [BY_HAND], fetched := work / "encoder")
    width = token_table.TokenTable.read(Folder(fetched, token_table.KIND)).width
    dimensions = min(width, VotingSettings().vector_dimensions) if is_first else None
    settings = EncoderSettings() if fit.vectors else DEFAULT_ENCODERS[str(source)]
    settings = settings.model_copy(update={"precision": fit.precision or settings.precision})
    build_states(fetched, trees, settings, dimensions, "cpu", [BY_HAND], work, output)
