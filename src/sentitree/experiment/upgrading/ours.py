"""This release's own settings and claims, from which an upgraded project takes some."""

from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from sentitree.core.settings.loading import PARAMS, PRESETS
from sentitree.experiment import PIPELINE

CLAIMS = Path("workflow/claims")
EXTENDED = PRESETS / "extended.yaml"


def text_of(path: Path) -> str:
    return (PIPELINE / path).read_text(encoding="utf-8")


def values_of(path: Path) -> Any:
    return YAML(typ="safe", pure=True).load(text_of(path))


def claims_files() -> list[Path]:
    return sorted(path.relative_to(PIPELINE) for path in (PIPELINE / CLAIMS).glob("*.yaml"))


@cache
def variants() -> dict[str, dict[str, Any]]:
    return dict(values_of(PARAMS)["variants"] | values_of(EXTENDED)["variants"])
