"""The parts of the report that are computed from weights.

Each comes from a record of its own where it has one. Otherwise its run is trained, reused or not.
"""

from dataclasses import replace
from pathlib import Path

from sentitree.core.settings.analyses import Analyses
from sentitree.core.settings.data import BUILT_IN
from sentitree.core.settings.models import DrnnSettings
from sentitree.core.store.records import Record, is_record, key_in
from sentitree.experiment import stages
from sentitree.experiment.analysis.analysis_records import (
    AnalysesRecord,
    ExamplesRecord,
    ParserRecord,
)
from sentitree.experiment.analysis.card import CardRecord
from sentitree.experiment.analysis.words import analysis_words
from sentitree.experiment.planning.choosing import Choice, ScoresOf, rank_on_dev
from sentitree.experiment.planning.listing import Listing
from sentitree.experiment.planning.outline import Outline
from sentitree.experiment.planning.steps import Step
from sentitree.experiment.results import Point, Results
from sentitree.nets.training.run_records import EnsembleRecord

_QUOTING = (AnalysesRecord, ExamplesRecord, CardRecord)


def with_analyses(
    study: Results, listing: Listing, outline: Outline, scores_of: ScoresOf, export_model: bool
) -> Results:
    """`study`, whose runs are all finished or on record, with the rest filled in."""
    params, inputs, steps = outline.params, outline.inputs, outline.steps
    runs, committed = outline.runs, outline.committed
    choices = [choice for choice in listing.choices.values() if choice.search.part == "grid"]
    is_own_data, trees = study.data not in BUILT_IN, inputs.trees

    def on_record(kind: type[Record], key: str, *sources: Path) -> Path | None:
        if not all(map(runs.is_on_record, sources)):
            return None  # it would be of a run that the tables no longer show
        if is_own_data and kind in _QUOTING:  # the committed one lacks the quotations
            if all(map(runs.has_weights, sources)):
                return None
            if whole := committed.find(kind, key, committed.private_folder):
                return whole
        return committed.find(kind, key)

    def of_run(kind: type[ExamplesRecord | CardRecord], run: Path) -> Path:
        record = on_record(kind, kind.key_for(key_in(run)), run) if is_record(run) else None
        return record or runs.need_weights(run)

    def of_step(kind: type[Record], step: Step, run: Path) -> Path:
        record = on_record(kind, step.key, run)
        if not record and (runs.step_of(run).is_done or not step.is_done):
            runs.need_weights(run)
        return record if record and not step.is_done else step.path

    def of_seeds(seeds: Point) -> Path | Point:
        key = EnsembleRecord.key_for(list(map(key_in, seeds)))
        record = on_record(EnsembleRecord, key, *seeds) if any(map(is_record, seeds)) else None
        return record or tuple(map(runs.need_weights, seeds))

    if params.analyses and (run := _analysed_run(choices, params.analyses, scores_of)):
        dimensions = runs.step_of(run).arguments["settings"].vector_dimensions
        extra = inputs.vectors.vectors(trees, dimensions, analysis_words(params.analyses))
        step = steps.add(
            stages.ANALYSES,
            "Figure 3 and Table 2",
            run=runs.step_of(run).path,
            trees=trees.path,
            extra_vectors=extra.path if extra else None,
            settings=_for_own_data(params.analyses) if is_own_data else params.analyses,
        )
        study = replace(study, analysed=run, analyses=of_step(AnalysesRecord, step, run))
    if best := _best_run(choices, params.vectors[0], scores_of):
        if export_model:
            runs.need_weights(best)
        card = of_run(CardRecord, best) if is_own_data else None
        study = replace(study, exported=best, examples=of_run(ExamplesRecord, best), card=card)
    if best and inputs.parser:
        step = steps.add(
            stages.PARSER_TABLE,
            "the parser's table",
            parser=inputs.parser.path,
            trees=trees.path,
            run=runs.step_of(best).path,
            plugins=runs.step_of(best).arguments["plugins"],
        )
        study = replace(study, parser_table=of_step(ParserRecord, step, best))
    for choice in choices:
        if choice.search.family == "recipe" and choice.chosen is not None and choice.seeds[1:]:
            study = replace(study, ensemble=of_seeds(choice.seeds))
    return _with_recorded_trees(study, outline)


def add_possible_analysis_vectors(outline: Outline) -> None:
    """Make a step of the further words' vectors, whichever net comes to be analysed."""
    inputs, settings = outline.inputs, outline.params.analyses
    if settings is None or outline.params.drnn is None:
        return
    nets = (s for s in outline.declaration.searches if s.family == "drnn")
    sizes = {n.vector_dimensions for s in nets for n in s.candidates if isinstance(n, DrnnSettings)}
    for dimensions in sizes:
        inputs.vectors.vectors(inputs.trees, dimensions, analysis_words(settings))


def _with_recorded_trees(study: Results, outline: Outline) -> Results:
    """The trees' record stands in for them where all that is read on them is on record."""
    ensemble = study.ensemble if isinstance(study.ensemble, tuple) else ()
    read = {study.trees: [path for path in (*ensemble, study.examples, study.card) if path]}
    for run in study.runs:
        read.setdefault(run.trees, []).append(run.record)
    needs_reversed = any(t.asked.measure == "reversed" for c in study.claims for t in c.tests)
    source = {
        trees: outline.committed.trees_for(outline.steps.by_key[trees.name], paths, needs_reversed)
        for trees, paths in read.items()
    }
    runs = tuple(replace(run, trees=source[run.trees]) for run in study.runs)
    return replace(study, trees=source[study.trees], runs=runs)


def _best_run(choices: list[Choice], vectors: str, scores_of: ScoresOf) -> Path | None:
    """On the study's own vectors, read with its own encoder settings, by root accuracy on dev."""
    own = [c for c in choices if c.search.vectors == vectors and c.search.encoder is None]
    points = (point for choice in own for point in choice.points)
    ranking = rank_on_dev({run: ((run,), "root") for p in points for run in p}, scores_of)
    return ranking[0] if ranking else None


def _analysed_run(choices: list[Choice], settings: Analyses, scores_of: ScoresOf) -> Path | None:
    """The first seed of the shape that params.yaml names, or else of the best deepest net."""
    nets = {}
    for choice in choices:
        if choice.search.family == "drnn" and choice.chosen is not None:
            net, seeds = choice.settings, choice.seeds[: choice.search.choosing_seeds]
            assert isinstance(net, DrnnSettings)
            nets[net.depth, net.width] = seeds, net.select_on
    if not (ranking := rank_on_dev(nets, scores_of)):
        return None
    shape = settings.shape if settings.shape in nets else max(ranking, key=lambda shape: shape[0])
    return nets[shape][0][0]


def _for_own_data(settings: Analyses) -> Analyses:
    """One of the data's own sentences stands in for the paper's, which is about a film."""
    asked, papers = ((s.tree.split(), s.word, s.replacements) for s in (settings, Analyses()))
    return settings.model_copy(update={"tree": ""}) if asked == papers else settings
