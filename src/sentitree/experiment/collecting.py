"""Gathering the records that the report reads, from the store and from earlier records."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter

from sentitree.core.progress import note
from sentitree.core.settings.data import BUILT_IN
from sentitree.core.store.folders import Folder, write_folder
from sentitree.core.store.records import SUFFIX, Record, is_record
from sentitree.experiment.analysis.analysis_records import KIND, AnalysesRecord, ExamplesRecord
from sentitree.experiment.analysis.card import CardRecord
from sentitree.experiment.planning.steps import Step
from sentitree.experiment.results import (
    PRIVATE,
    RECORDS,
    RECORDS_KIND,
    SETTINGS,
    STUDY,
    STUDY_KEY,
    Point,
    Results,
)
from sentitree.inputs.trees.splits import load_splits
from sentitree.nets.training.run_records import DataRecord, EnsembleRecord, RunRecord
from sentitree.nets.training.stored import StoredModel

Shown = TypeVar("Shown", ExamplesRecord, CardRecord)


def collect_records(
    results: Results,
    settings: dict[str, Any],
    study_key: str,
    output: Path,
    plugins: Sequence[Path] = (),
) -> None:
    """Store a record of each part of `results`, and the same `results` in terms of those."""
    splits_in = cache(load_splits)
    splits = partial(splits_in, results.trees)
    with write_folder(output, RECORDS_KIND) as folder:
        (folder / RECORDS).mkdir()

        def keep(source: Path | Record) -> Path:
            if isinstance(source, Record):
                return source.write(folder / RECORDS).relative_to(folder)
            shutil.copyfile(source, folder / RECORDS / source.name)
            return Path(RECORDS, source.name)

        @cache
        def run(path: Path, trees: Path) -> Path:
            if is_record(path):
                return keep(path)
            return keep(RunRecord.of(StoredModel(path, plugins), splits_in(trees)))

        @cache
        def data(trees: Path) -> Path:
            return keep(trees if is_record(trees) else DataRecord.of(trees.name, splits_in(trees)))

        def quoting(record: AnalysesRecord | ExamplesRecord | CardRecord | None) -> Path | None:
            """On the user's data, the committed record lacks what it quotes of their rows."""
            if record is None or results.data in BUILT_IN:
                return keep(record) if record else None
            keep(bare := record.without_rows())
            if record == bare:
                return None
            return record.write(folder / PRIVATE / RECORDS).relative_to(folder)

        def of_run(kind: type[Shown], run: Path | None) -> Shown | None:
            if run is None:
                return None
            return kind.read(run) if is_record(run) else kind.of(StoredModel(run), splits())

        analyses = AnalysesRecord.read(_record_in(results.analyses)) if results.analyses else None
        card = of_run(CardRecord, results.card)
        ensemble: Path | Point | Record | None = results.ensemble
        if isinstance(ensemble, tuple):
            ensemble = EnsembleRecord.of([StoredModel(path) for path in ensemble], splits())
        collected = replace(
            results,
            trees=data(results.trees),
            runs=tuple(
                replace(each, record=run(each.record, each.trees), trees=data(each.trees))
                for each in results.runs
            ),
            ensemble=keep(ensemble) if ensemble else None,
            analysed=results.analysed and run(results.analysed, results.trees),
            analyses=quoting(analyses),
            exported=results.exported and run(results.exported, results.trees),
            examples=quoting(of_run(ExamplesRecord, results.examples)),
            card=keep(card.without_rows()) if card else None,
            card_with_rows=quoting(card),
            parser_table=results.parser_table and keep(_record_in(results.parser_table)),
        )
        (folder / STUDY).write_bytes(TypeAdapter(Results).dump_json(collected))
        # pyyaml writes 1.0e-05, which Snakemake's YAML 1.1 and DVC's 1.2 both take as a number.
        text = yaml.safe_dump(
            settings, allow_unicode=True, sort_keys=False, default_flow_style=None
        )
        preset = f", with the preset {results.preset}" if results.preset else ""
        header = f"# The settings that made these results{preset}. The pipeline writes this file.\n"
        header += f"{STUDY_KEY}{study_key}\n"
        (folder / SETTINGS).write_text(header + text, encoding="utf-8", newline="\n")


def _record_in(source: Path) -> Path:
    return source if is_record(source) else Folder(source, KIND).file(source.name + SUFFIX)


def record_finished_runs(runs: Sequence[Step], folder: Path) -> None:
    """For a study that is trained in parts: what `records: reuse` needs to go on from here."""
    finished, splits = [run for run in runs if run.is_done], cache(load_splits)
    for run in finished:
        stored = StoredModel(run.path, run.arguments["plugins"])
        RunRecord.of(stored, splits(run.arguments["trees"])).write(folder)
    note(f"Wrote the records of {len(finished):,} finished runs to {folder}.")
