"""Reading params.yaml, with a preset and the command line's overrides laid over it."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from sentitree.core.errors import InputError
from sentitree.core.settings.base import as_list, validate
from sentitree.core.settings.claims import Claim, is_claims_file
from sentitree.core.settings.moved import refuse_moved_keys
from sentitree.core.settings.params import Downloads, Params

PARAMS = Path("params.yaml")
PRESETS = Path("workflow/presets")
# A preset's name becomes a folder beside these, in store/ and results/.
_RESERVED = {
    "downloads",
    "parser",
    "trees",
    "vectors",
    "runs",
    "reports",
    "tables",
    "figures",
    "model",
    "records",
    "weights",
    "private",
}
# These say which study a file is, so a preset does not inherit them.
_NOT_INHERITED = {"title", "extends_main"}
# Lists that are empty unless written. Others have defaults, which `key+` would drop.
_EMPTY_BY_DEFAULT = {"claims", "plugins", "see_also", "shapes"}
_TEXT = "tag:yaml.org,2002:str"


def load_params(preset: str | None = None, overrides: Mapping[str, Any] | None = None) -> Params:
    values, source = _read(PARAMS), str(PARAMS)
    refuse_moved_keys(values, source)
    layers = {}
    if preset is not None:
        if preset not in preset_names():
            raise InputError(f"{preset} is not a preset; {PRESETS} has {', '.join(preset_names())}")
        layers[str(_file_of(preset))] = written_values(preset)
        values = {key: value for key, value in values.items() if key not in _NOT_INHERITED}
    if overrides:
        layers["--config"] = _with_nulls(overrides)
    for name, own in layers.items():
        refuse_moved_keys(own, name)
        values, source = overlay(values, own, f"{name}: "), f"{source} with {name}"
    return validate(Params, values, source)


def preset_names() -> list[str]:
    return sorted({path.stem for path in PRESETS.glob("*.yaml")} - _RESERVED)


def written_values(preset: str | None) -> dict[str, Any]:
    """What that preset's file itself says, or else params.yaml."""
    return _read(_file_of(preset))


def files_of(preset: str | None) -> str:
    """Where a study's settings are written, as an error names it."""
    return str(PARAMS) if preset is None else f"{PARAMS} with {_file_of(preset)}"


def extends_main(preset: str | None) -> bool:
    return preset is not None and written_values(preset).get("extends_main") is True


def presets_that_extend_main() -> list[str]:
    return list(filter(extends_main, preset_names()))


def load_claims(entry: Any, place: str) -> dict[str, Claim]:
    """The claims of one entry under `claims`, by where each is written."""
    if not is_claims_file(entry):
        return {f"{PARAMS}: {place}": validate(Claim, entry, str(PARAMS), place)}
    if not Path(entry).is_file():
        raise InputError(f"{PARAMS}: {place}: there is no file {entry}")
    listed = _parse(Path(entry)) or []
    if not isinstance(listed, list):
        raise InputError(f"{entry} should hold a list of claims, each starting with `- claim:`")
    places = (f"{entry}, claim {number}" for number in range(1, len(listed) + 1))
    return {own: validate(Claim, claim, own) for own, claim in zip(places, listed, strict=True)}


def download_folders() -> list[Path]:
    """Those of the params.yaml here, and of the one in the clone that holds the package."""
    folders = []
    for path in (PARAMS, Path(__file__).parents[4] / PARAMS):
        with suppress(InputError):  # there is none, or it is another program's
            named = validate(Downloads, _read(path).get("downloads"), str(path)).folders
            folders += [path.parent / folder for folder in named]
    return folders


def _file_of(preset: str | None) -> Path:
    return PARAMS if preset is None else PRESETS / f"{preset}.yaml"


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(
            f"there is no {path} here; go to the pipeline's folder, or make one with "
            "`sentitree init`"
        )
    if not isinstance(values := _parse(path), dict):
        raise InputError(f"{path} should hold settings, one `key: value` a line")
    return values


def _parse(path: Path) -> Any:
    try:
        return _parse_text(path.read_bytes())
    except MarkedYAMLError as error:
        cause = f"this is not valid YAML: {error.problem:.200}"
        if error.context and error.context_mark:  # such as a bracket that was never closed
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        raise InputError.at(path, error.problem_mark.line + 1, cause) from None
    except (YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {error}") from None


@lru_cache(maxsize=32)
def _parse_text(content: bytes) -> Any:
    """Once for each content: a pipeline plans again after every choice."""
    yaml = YAML(typ="safe", pure=True)
    if (root := yaml.compose(content)) is None:
        return None
    # Labels are text, so the classes 01 and 1.10 must not become the numbers 1 and 1.1.
    if isinstance(classes := _node_under(_node_under(root, "data"), "classes"), SequenceNode):
        classes.value = [
            ScalarNode(_TEXT, name.value) if isinstance(name, ScalarNode) and name.value else name
            for name in classes.value
        ]
    return yaml.constructor.construct_document(root)


def _node_under(node: Node | None, key: str) -> Node | None:
    entries = node.value if isinstance(node, MappingNode) else ()
    return next((value for name, value in entries if name.value == key), None)


def _with_nulls(value: Any) -> Any:
    """Snakemake hands over `--config parser=null` as text."""
    if isinstance(value, Mapping):
        return {key: _with_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


def overlay(base: Mapping[str, Any], over: Mapping[str, Any], place: str) -> dict[str, Any]:
    """Sections merge key by key; lists and single values replace; `key+` adds to a list."""
    merged = dict(base)
    for key, value in over.items():
        if str(key).endswith("+"):
            name = key[:-1]
            if base and name not in merged and name not in _EMPTY_BY_DEFAULT:
                raise InputError(
                    f"{place}{key} has no list to add to, as {PARAMS} does not give {name}; "
                    f"write the whole list under {name}"
                )
            merged[name] = as_list(merged.get(name)) + as_list(value)
        elif isinstance(value, Mapping):
            section = base[key] if isinstance(base.get(key), Mapping) else {}
            merged[key] = overlay(section, value, f"{place}{key}.")
        else:
            merged[key] = value
    return merged
