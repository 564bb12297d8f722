"""The steps before training: download, parser, binarize and subset."""

from functools import cache, cached_property
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.settings.data import BUILT_IN
from sentitree.core.settings.loading import PARAMS
from sentitree.core.settings.params import Params, RerunKind
from sentitree.core.settings.registry import MODELS, Models
from sentitree.core.settings.sources import DEFAULT_VECTORS
from sentitree.core.store.revisions import earlier_revisions
from sentitree.experiment import stages
from sentitree.experiment.planning.fetching import Fetching, user_file
from sentitree.experiment.planning.steps import Step, Steps
from sentitree.experiment.planning.vector_source import VectorSteps
from sentitree.inputs.rows.formats import holds_trees
from sentitree.inputs.trees.variations import FOLDS


class Inputs:
    """Each step is made when it is first asked for, so a run fetches only what it needs."""

    def __init__(self, params: Params, steps: Steps) -> None:
        self._params, self._steps, self._fetching = params, steps, Fetching(params, steps)
        self.reading: Step | None = None  # it has to run before `trees` is certain
        self.has_earlier_trees = False
        self.source = cache(lambda name: VectorSteps(name, params, steps))
        self.vectors = self.source(params.vectors[0])  # the study's own

    @cached_property
    def plugins(self) -> list[Path]:
        return [user_file("plugins", name) for name in self._params.plugins]

    @cached_property
    def models(self) -> Models:
        if not self.plugins:
            return MODELS
        from sentitree.nets.models.plugins import with_plugins

        return with_plugins(self.plugins)

    @property
    def data_name(self) -> str:
        train = self._params.data.train
        return train if train in BUILT_IN else _file_name(train)

    @cached_property
    def trees(self) -> Step:
        """The study's own, with the largest of its shares of the training trees."""
        return self.trees_at(max(self._params.data.train_fraction))

    def trees_at(self, fraction: float | None) -> Step:
        if fraction is None:
            return self.trees
        if fraction == 1:
            return self._all_trees
        share = {"trees": self._all_trees.path, "fraction": fraction}
        label = f"{100 * fraction:g}% of the training trees"
        return self._steps.add(stages.FRACTION, label, **share, seed=self._params.data.split_seed)

    @cached_property
    def _all_trees(self) -> Step:
        given = self._given_trees()
        return self._two_classes(given) if self._params.data.task == "binary" else given

    def trees_for(self, kind: RerunKind) -> dict[int, Step]:
        """By fold."""
        if kind == "two_class":
            return {0: self._two_classes(self.trees)}
        trees = self.trees.path
        return {n: self._steps.add(stages.FOLD, f"fold {n}", trees=trees, fold=n) for n in FOLDS}

    def _two_classes(self, trees: Step) -> Step:
        return self._steps.add(stages.TWO_CLASS, "the two-class task", trees=trees.path)

    def _given_trees(self) -> Step:
        data = self._params.data
        if data.train in BUILT_IN:
            for name in ("dev", "test", "classes"):
                if getattr(data, name) is not None:
                    raise InputError(
                        f"{PARAMS}: data.{name} is set, but data.train is {data.train}, which "
                        f"brings its own; name your file as data.train, or set data.{name} to null"
                    )
            return self._steps.add(
                stages.CORPUS, data.train, corpus=self._fetching.corpus(data.train)
            )
        files, parser = self._files, None
        if self._has_raw_text:
            if self.parser is None:
                raise InputError(f"{PARAMS}: parser is null, but the data hold raw text to parse")
            parser = self.parser.path
        step = self._steps.add(
            stages.BINARIZE, self.data_name, **files, settings=data, parser=parser
        )
        return self._unless_read_alike(step)

    @cached_property
    def _files(self) -> dict[str, Path | None]:
        data = self._params.data
        named = {"train": data.train, "dev": data.dev, "test": data.test}
        return {split: user_file(f"data.{split}", n) if n else None for split, n in named.items()}

    @cached_property
    def _has_raw_text(self) -> bool:
        return not all(
            holds_trees(file, self._params.data) for file in self._files.values() if file
        )

    def _unless_read_alike(self, step: Step) -> Step:
        """A correction to the reader retrains only on data that it reads differently.

        Where the store has the trees of an earlier revision, a job reads the files again. If
        nothing differs, those trees stay in use, and with them the keys of their runs.
        """
        for revision in earlier_revisions(step.stage.unit_for(step.arguments)):
            earlier = self._steps.under(revision, step)
            if earlier and not step.is_done:
                self.reading = step
            if earlier and (
                self.reading or earlier.output.read_bytes() == step.output.read_bytes()
            ):
                self.has_earlier_trees = True
                return earlier
        return step

    @cached_property
    def parser(self) -> Step | None:
        settings, data = self._params.parser, self._params.data
        if settings is None:
            return None
        if settings.trees is None and data.train not in BUILT_IN and not self._has_raw_text:
            return None  # the treebank's parser may know nothing of the user's trees
        source = self.vectors
        if not source.has_path:
            name = "demo" if "demo" in (data.train, settings.trees) else DEFAULT_VECTORS
            source = self.source(name)
        if settings.trees is None or settings.trees in BUILT_IN:
            corpus = self._fetching.corpus(
                settings.trees or ("demo" if data.train == "demo" else "sst")
            )
            train, dev, encoding = corpus / "train.txt", corpus / "dev.txt", "utf-8"
        else:
            train, dev, encoding = user_file("parser.trees", settings.trees), None, data.encoding
        return self._steps.add(
            stages.PARSER,
            "parser",
            settings=settings.model_copy(update={"trees": None}),
            train=train,
            dev=dev,
            vectors_source=source.path,
            vectors_name=source.stored_name,
            encoding=encoding,
            scratch=self._steps.scratch,
        )


def _file_name(name: str) -> str:
    """Never that of a built-in corpus, which would bring its published figures along."""
    return f"./{Path(name).name}" if Path(name).name in BUILT_IN else Path(name).name
