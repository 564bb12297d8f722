"""The claims that an earlier release judged by itself, and a study now has to list."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sentitree.core.settings.base import as_list
from sentitree.core.settings.claims import is_claims_file, parse_test
from sentitree.experiment.planning import names
from sentitree.experiment.upgrading import ours
from sentitree.experiment.upgrading.variants import Variants

PAPERS, EXTENDED, CONTEXTUAL = (
    (ours.CLAIMS / f"{name}.yaml").as_posix() for name in ("papers", "extended", "contextual")
)


def upgraded_claims(
    had: list[Any],
    renamed: Mapping[str, str],
    study: Variants,
    main: Mapping[str, Any],
    has_grid: bool,
    has_contextual_rows: bool,
) -> list[Any]:
    """The user's own, then the files. `main` is empty unless the study is a preset."""
    claims = [_with_new_names(claim, renamed) for claim in had]
    is_wanted = {
        PAPERS: has_grid or not main,
        EXTENDED: has_grid
        and (EXTENDED in as_list(main.get("claims")) or _can_test(EXTENDED, study)),
        CONTEXTUAL: has_contextual_rows,
    }
    return claims + [file for file, wanted in is_wanted.items() if wanted and file not in claims]


def _can_test(file: str, study: Variants) -> bool:
    tests = (parse_test(test) for claim in ours.values_of(Path(file)) for test in claim["tests"])
    return any(all(map(study.find, test.names)) for test in tests)


def _with_new_names(claim: Any, renamed: Mapping[str, str]) -> Any:
    if not isinstance(claim, str) or is_claims_file(claim):
        return claim
    try:
        test = parse_test(claim)
    except ValueError:  # loading the study names the mistake
        return claim
    if len(test.names) != 2 or not any(names.plain(name) in renamed for name in test.names):
        return claim
    first, second = (renamed.get(names.plain(name), name) for name in test.names)
    verb = "beats" if test.kind == "beats" else "is as good as"
    return f"{first} {verb} {second} on {test.measure}"
