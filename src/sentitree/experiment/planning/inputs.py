"""The steps before training: download, parser, binarize and subset."""

from functools import cache, cached_property
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.settings.data import BUILT_IN
from sentitree.core.settings.loading import PARAMS
from sentitree.core.settings.params import Params, RerunKind
from sentitree.core.settings.registry import MODELS, Models
from sentitree.core.settings.sources import DEFAULT_VECTORS
from sentitree.experiment import stages
from sentitree.experiment.planning.committed_records import CommittedRecords
from sentitree.experiment.planning.earlier_trees import EarlierTrees
from sentitree.experiment.planning.fetching import Fetching, user_file
from sentitree.experiment.planning.steps import Step, Steps
from sentitree.experiment.planning.vector_source import VectorSteps
from sentitree.inputs.rows.formats import holds_trees
from sentitree.inputs.trees.variations import FOLDS


class Inputs:
    """Each step is made when it is first asked for, so a run fetches only what it needs."""

    def __init__(
        self, params: Params, steps: Steps, committed: CommittedRecords, as_recorded: bool = False
    ) -> None:
        """With `as_recorded`, the trees are those on record, however the files are read now."""
        self._committed, self._as_recorded = committed, as_recorded
        self._params, self._steps, self._fetching = params, steps, Fetching(params, steps)
        self.reading: Step | None = None  # it has to run before `trees` is certain
        self.earlier_reader: str | None = None  # the revision whose key the trees keep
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
        return self.trees if fraction is None else self._share(self._all_trees, fraction)

    def _share(self, trees: Step, fraction: float) -> Step:
        if fraction == 1:
            return trees
        share = {"trees": trees.path, "fraction": fraction}
        label = f"{100 * fraction:g}% of the training trees"
        return self._steps.add(stages.FRACTION, label, **share, seed=self._params.data.split_seed)

    @cached_property
    def _all_trees(self) -> Step:
        return self._for_the_task(self._given_trees())

    def _for_the_task(self, given: Step) -> Step:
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
        earlier = EarlierTrees(step, self._steps, self._committed, self._trained_on)
        with self._steps.on_trial():
            revision = earlier.last_recorded() if self._as_recorded else earlier.read_alike()
        if earlier.is_waiting:
            needed = [step, *self._trained_on(step)]
            self.reading = next((trees for trees in needed if not trees.is_done), step)
        self.earlier_reader = revision
        return self._steps.under(revision, step) if revision else step

    def _trained_on(self, given: Step) -> list[Step]:
        """The sets of which the study makes all its others, the largest first."""
        whole, fractions = self._for_the_task(given), self._params.data.train_fraction
        if 1 in fractions:
            return [whole]
        return [self._share(whole, fraction) for fraction in sorted(fractions, reverse=True)]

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
