"""The steps before training: download, parser, binarize and subset."""

import os
from functools import cached_property
from pathlib import Path

from sentitree.errors import InputError
from sentitree.experiment import stages
from sentitree.experiment.running import make
from sentitree.experiment.steps import Step, Steps
from sentitree.reading.formats import holds_trees
from sentitree.settings.data import BUILT_IN
from sentitree.settings.loading import PARAMS
from sentitree.settings.params import Params
from sentitree.settings.registry import MODELS, Models
from sentitree.settings.sources import CONTEXT_PREFIX, HUB_PREFIX, KNOWN_ENCODERS
from sentitree.store.revisions import earlier_revisions


class Inputs:
    """Each step is made when it is first asked for, so a run fetches only what it needs."""

    def __init__(self, params: Params, steps: Steps) -> None:
        self._params, self._steps = params, steps
        self._folders = [_expanded(folder) for folder in params.downloads.folders]

    @cached_property
    def plugins(self) -> list[Path]:
        files = [_user_file("plugins", name) for name in self._params.plugins]
        for file in files:
            self._steps.content_of(file)  # so that DVC watches it
        return files

    @cached_property
    def models(self) -> Models:
        if not self.plugins:
            return MODELS
        from sentitree.models.plugins import with_plugins

        return with_plugins(self.plugins)

    @property
    def data_name(self) -> str:
        train = self._params.data.train
        return train if train in BUILT_IN else _file_name(train)

    @property
    def vectors_name(self) -> str:
        source = self._params.vectors
        if self._encoder is not None and _expanded(self._encoder).is_dir():
            return CONTEXT_PREFIX + Path(self._encoder).name
        return source if source.startswith((HUB_PREFIX, CONTEXT_PREFIX)) else Path(source).name

    @property
    def _encoder(self) -> str | None:
        source = self._params.vectors
        return source.removeprefix(CONTEXT_PREFIX) if source.startswith(CONTEXT_PREFIX) else None

    @cached_property
    def trees(self) -> Step:
        data = self._params.data
        if data.train in BUILT_IN:
            for name in ("dev", "test", "classes"):
                if getattr(data, name) is not None:
                    raise InputError(
                        f"{PARAMS}: data.{name} is set, but data.train is {data.train}, which "
                        f"brings its own; name your file as data.train, or set data.{name} to null"
                    )
            return self._steps.add(stages.CORPUS, data.train, corpus=self._corpus(data.train))
        named = {"train": data.train, "dev": data.dev, "test": data.test}
        files = {split: _user_file(f"data.{split}", n) if n else None for split, n in named.items()}
        parser = None
        if not all(holds_trees(file, data) for file in files.values() if file):
            if self.parser is None:
                raise InputError(f"{PARAMS}: parser is null, but the data hold raw text to parse")
            parser = self.parser.path
        step = self._steps.add(
            stages.BINARIZE, self.data_name, **files, settings=data, parser=parser
        )
        return self._unless_read_alike(step) if parser else step

    def _unless_read_alike(self, step: Step) -> Step:
        """A correction to the tokenizer retrains only on data that it reads differently.

        Where the store has the trees of an earlier revision, the files are read again here, once.
        If nothing differs, those trees stay in use, and with them the keys of their runs.
        """
        for revision in earlier_revisions(stages.TEXT_FILES):
            earlier = self._steps.under(revision, step)
            if earlier and all(needed.output.exists() for needed in step.needs):
                make(step)
                if earlier.output.read_bytes() == step.output.read_bytes():
                    return earlier
        return step

    @cached_property
    def parser(self) -> Step | None:
        settings, data = self._params.parser, self._params.data
        if settings is None:
            return None
        if settings.trees is None or settings.trees in BUILT_IN:
            corpus = self._corpus(settings.trees or ("demo" if data.train == "demo" else "sst"))
            train, dev, encoding = corpus / "train.txt", corpus / "dev.txt", "utf-8"
        else:
            train, dev, encoding = _user_file("parser.trees", settings.trees), None, data.encoding
        return self._steps.add(
            stages.PARSER,
            "parser",
            settings=settings.model_copy(update={"trees": None}),
            train=train,
            dev=dev,
            vectors_source=self._vector_source,
            vectors_name=self._stored_vectors_name,
            encoding=encoding,
            scratch=self._steps.scratch,
        )

    def vectors(self, dimensions: int, words: list[str] | None = None) -> Step:
        """The vectors of the data's words, or else of `words`. An encoder's serve any words."""
        if self._encoder is not None:
            return self._steps.add(
                stages.ENCODE,
                self.vectors_name,
                source=self._vector_source,
                trees=self.trees.path,
                settings=self._params.encoder,
                dimensions=dimensions,
                device=self._params.device,
                folders=self._folders,
                scratch=self._steps.scratch,
            )
        is_table = self._params.vectors.startswith(HUB_PREFIX)
        return self._steps.add(
            stages.SUBSET,
            self.vectors_name + (" for the analyses" if words else ""),
            source=self._vector_source,
            trees=self.trees.path,
            words=words,
            dimensions=dimensions if is_table else 0,  # a file is used whole
            name=self._stored_vectors_name,
        )

    @cached_property
    def _stored_vectors_name(self) -> str:
        """A user's file is known by its content, so that no stored name outlives a renaming."""
        if self._vector_source.is_relative_to(self._steps.store / "downloads"):
            return self.vectors_name
        return f"the vector file with sha256 {self._steps.content_of(self._vector_source)[:12]}"

    @cached_property
    def _vector_source(self) -> Path:
        """A vector file, or a folder with a token table. The parser reads an encoder's table."""
        source, downloads = self._params.vectors, self._params.downloads
        if (name := self._encoder) is not None:
            known = (KNOWN_ENCODERS | downloads.encoders).get(name)
            encoder = {"name": name, "known": known, "folders": self._folders}
            return self._steps.add(stages.ENCODER, source, **encoder).path
        if source == "demo":
            return self._corpus("demo") / "vectors.txt"
        if source in downloads.files and source != "sst":
            return self._download(source, stages.VECTOR_FILE) / "vectors"
        if not source.startswith(HUB_PREFIX):
            others = ["demo", *(name for name in downloads.files if name != "sst")]
            others += [HUB_PREFIX + name for name in downloads.tables]
            others += [CONTEXT_PREFIX + name for name in KNOWN_ENCODERS]
            return _user_file("vectors", source, f", or one of {', '.join(others)}")
        name = source.removeprefix(HUB_PREFIX)
        if name not in downloads.tables:
            raise InputError(
                f"{PARAMS}: vectors: {name} is not under downloads.tables; add its revision, "
                "tensor and checksums there"
            )
        table = {"name": name, "table": downloads.tables[name]}
        return self._steps.add(stages.TOKEN_TABLE, source, **table, folders=self._folders).path

    def _corpus(self, name: str) -> Path:
        if name == "sst":
            return self._download(name, stages.TREEBANK)
        sentences = self._params.data.demo_sentences
        return self._steps.add(stages.DEMO, name, sentences=sentences).path

    def _download(self, name: str, stage: stages.Stage) -> Path:
        if name not in self._params.downloads.files:
            raise InputError(f"{PARAMS}: downloads.files.{name} is missing")
        remote = self._params.downloads.files[name]
        places = {"folders": self._folders, "scratch": self._steps.scratch}
        return self._steps.add(stage, name, remote=remote, **places).path


def _expanded(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib's raises for an unknown user)


def _user_file(key: str, name: str, alternatives: str = "") -> Path:
    path = _expanded(name)
    if not path.is_file():
        raise InputError(f"{PARAMS}: {key}: there is no file {name}; name a file{alternatives}")
    return path


def _file_name(name: str) -> str:
    """Never that of a built-in corpus, which would bring its published figures along."""
    return f"./{Path(name).name}" if Path(name).name in BUILT_IN else Path(name).name
