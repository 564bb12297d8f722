"""One name under `vectors` in params.yaml, and the steps that bring its vectors to some trees."""

from functools import cached_property
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.settings.loading import PARAMS
from sentitree.core.settings.params import Params
from sentitree.core.settings.sources import (
    CONTEXT_PREFIX,
    HUB_PREFIX,
    KNOWN_ENCODERS,
    NO_VECTORS,
    SPACY_PREFIX,
)
from sentitree.experiment import stages
from sentitree.experiment.planning.fetching import Fetching, expanded, user_file
from sentitree.experiment.planning.steps import Step, Steps
from sentitree.inputs.vectors.context.resolving import resolve_revision, resolve_settings


class VectorSource:
    def __init__(self, given: str, params: Params, steps: Steps) -> None:
        self._given, self._params, self._steps = given, params, steps
        self._fetching = Fetching(params, steps)
        is_encoder = given.startswith(CONTEXT_PREFIX)
        self._encoder = given.removeprefix(CONTEXT_PREFIX) if is_encoder else None

    @property
    def has_path(self) -> bool:
        """Whether a job can read it from a file or a folder, as the parser's has to."""
        return self._given != NO_VECTORS and not self._given.startswith(SPACY_PREFIX)

    @property
    def name(self) -> str:
        """For tables: without the folders of a user's file."""
        if self._encoder is not None and expanded(self._encoder).is_dir():
            return CONTEXT_PREFIX + Path(self._encoder).name
        is_named = self._given.startswith((HUB_PREFIX, CONTEXT_PREFIX))
        return self._given if is_named else Path(self._given).name

    @cached_property
    def stored_name(self) -> str:
        """A user's file is known by its content, so that no stored name outlives a renaming."""
        if self.path.is_relative_to(self._steps.store / "downloads"):
            return self.name
        return f"the vector file with sha256 {self._steps.content_of(self.path)[:12]}"

    def vectors(self, trees: Step, dimensions: int, words: list[str] | None = None) -> Step | None:
        """The vectors of the trees' words, or else of `words`. An encoder's serve any words."""
        if self._given == NO_VECTORS:
            return None
        if self._encoder is not None:
            return self._steps.add(
                stages.ENCODE,
                self.name,
                source=self.path,
                trees=trees.path,
                settings=resolve_settings(self._params.encoder, self._encoder, self._params.device),
                dimensions=dimensions,
                device=self._params.device,
                folders=self._fetching.folders,
                scratch=self._steps.scratch,
            )
        if self._given.startswith(SPACY_PREFIX):
            pipeline = self._given.removeprefix(SPACY_PREFIX)
            if not (version := self._params.downloads.spacy.get(pipeline)):
                raise InputError(
                    f"{PARAMS}: vectors: {pipeline} is not under downloads.spacy; add its version"
                )
            pinned = {"pipeline": pipeline, "version": version, "name": self.name}
            return self._steps.add(stages.SPACY, self.name, **pinned, trees=trees.path, words=words)
        is_table = self._given.startswith(HUB_PREFIX)
        remote = self._params.downloads.files.get(self._given)
        return self._steps.add(
            stages.SUBSET,
            self.name + (" for the analyses" if words else ""),
            source=self.path,
            trees=trees.path,
            words=words,
            dimensions=dimensions if is_table else 0,  # a file is used whole
            name=self.stored_name,
            scale=remote.scale if remote else None,
        )

    @cached_property
    def path(self) -> Path:
        """A vector file, or a folder with a token table. The parser reads an encoder's table."""
        source, downloads = self._given, self._params.downloads
        if (name := self._encoder) is not None:
            known = resolve_revision(name, downloads.encoders)
            encoder = {"name": name, "known": known, "folders": self._fetching.folders}
            return self._steps.add(stages.ENCODER, source, **encoder).path
        if source == "demo":
            return self._fetching.corpus("demo") / "vectors.txt"
        if source in downloads.files and source != "sst":
            return self._fetching.download(source, stages.VECTOR_FILE) / "vectors"
        if not source.startswith(HUB_PREFIX):
            others = [NO_VECTORS, "demo", *(name for name in downloads.files if name != "sst")]
            others += [HUB_PREFIX + name for name in downloads.tables]
            others += [CONTEXT_PREFIX + name for name in KNOWN_ENCODERS]
            others += [SPACY_PREFIX + name for name in downloads.spacy]
            return user_file("vectors", source, f", or one of {', '.join(others)}")
        name = source.removeprefix(HUB_PREFIX)
        if name not in downloads.tables:
            raise InputError(
                f"{PARAMS}: vectors: {name} is not under downloads.tables; add its revision, "
                "tensor and checksums there"
            )
        table = {"name": name, "table": downloads.tables[name]}
        return self._steps.add(
            stages.TOKEN_TABLE, source, **table, folders=self._fetching.folders
        ).path
