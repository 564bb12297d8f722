"""DVC tracks the main study alone. This says whether an edit has outdated one that extends it."""

from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.settings.loading import extends_main, preset_names
from sentitree.experiment.planning.outline import Outline
from sentitree.experiment.results import SETTINGS, STUDY_KEY


def outdated_studies() -> list[str]:
    """A line for each that has results, if those were made with other settings, data or models."""
    lines = []
    for preset in preset_names():
        if not (settings := Path("results", preset, SETTINGS)).exists():
            continue
        outdated = f"{settings.parent} is out of date"
        try:
            if not extends_main(preset):
                continue
            if f"{STUDY_KEY}{Outline(preset).key}".encode() not in settings.read_bytes():
                command = f"snakemake all --config preset={preset} records=reuse"
                lines.append(f"{outdated}. To renew it, run `{command}`")
        except InputError as error:
            lines.append(f"{outdated}, and can't be renewed: {error}")
    return lines
