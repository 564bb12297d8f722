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
    EncoderSettings,
)
from sentitree.core.settings.vector_source import VectorSource
from sentitree.experiment import stages
from sentitree.experiment.planning.fetching import Fetching, expanded, user_file
from sentitree.experiment.planning.steps import Step, Steps
from sentitree.inputs.vectors.context.resolving import resolve_revision, resolve_settings


class VectorSteps:
    def __init__(self, given: str, params: Params, steps: Steps) -> None:
        self._source, self._params, self._steps = VectorSource.parse(given), params, steps
        self._fetching = Fetching(params, steps)

    @property
    def has_path(self) -> bool:
        """Whether a job can read it from a file or a folder, as the parser's has to."""
        return self._source.kind not in ("none", "spacy")

    @property
    def name(self) -> str:
        """For tables: without the folders of a user's file."""
        source = self._source
        if source.kind == "encoder" and expanded(source.name).is_dir():
            return CONTEXT_PREFIX + Path(source.name).name
        return str(source) if source.kind in ("table", "encoder") else Path(str(source)).name

    @cached_property
    def stored_name(self) -> str:
        """A user's file is known by its content, so that no stored name outlives a renaming."""
        if self.path.is_relative_to(self._steps.store / "downloads"):
            return self.name
        return f"the vector file with sha256 {self._steps.content_of(self.path)[:12]}"

    def vectors(
        self,
        trees: Step,
        dimensions: int,
        words: list[str] | None = None,
        encoder: EncoderSettings | None = None,
    ) -> Step | None:
        """The vectors of the trees' words, or else of `words`. An encoder's serve any words.

        `encoder` replaces the study's settings of it.
        """
        source = self._source
        if source.kind == "none":
            return None
        if source.kind == "encoder":
            settings = encoder or self._params.encoder
            return self._steps.add(
                stages.ENCODE,
                self.name,
                source=self.path,
                trees=trees.path,
                settings=resolve_settings(settings, source.name, self._params.device),
                dimensions=dimensions,
                device=self._params.device,
                folders=self._fetching.folders,
                scratch=self._steps.scratch,
            )
        if source.kind == "spacy":
            pipeline = source.name
            if not (version := self._params.downloads.spacy.get(pipeline)):
                raise InputError(
                    f"{PARAMS}: vectors: {pipeline} is not under downloads.spacy; add its version"
                )
            pinned = {"pipeline": pipeline, "version": version, "name": self.name}
            return self._steps.add(stages.SPACY, self.name, **pinned, trees=trees.path, words=words)
        is_table = source.kind == "table"
        remote = self._params.downloads.files.get(str(source))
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
        kind, name = self._source.kind, self._source.name
        given, downloads = str(self._source), self._params.downloads
        if kind == "encoder":
            known = resolve_revision(name, downloads.encoders)
            encoder = {"name": name, "known": known, "folders": self._fetching.folders}
            return self._steps.add(stages.ENCODER, given, **encoder).path
        if given == "demo":
            return self._fetching.corpus("demo") / "vectors.txt"
        if given in downloads.files and given != "sst":
            return self._fetching.download(given, stages.VECTOR_FILE) / "vectors"
        if kind != "table":
            others = [NO_VECTORS, "demo", *(file for file in downloads.files if file != "sst")]
            others += [HUB_PREFIX + table for table in downloads.tables]
            others += [CONTEXT_PREFIX + encoder for encoder in KNOWN_ENCODERS]
            others += [SPACY_PREFIX + pipeline for pipeline in downloads.spacy]
            return user_file("vectors", given, f", or one of {', '.join(others)}")
        if name not in downloads.tables:
            raise InputError(
                f"{PARAMS}: vectors: {name} is not under downloads.tables; add its revision, "
                "tensor and checksums there"
            )
        table = {"name": name, "table": downloads.tables[name]}
        return self._steps.add(
            stages.TOKEN_TABLE, given, **table, folders=self._fetching.folders
        ).path
