"""Giving a YAML file other values, while its comments and all other lines stay as they are."""

import re
from collections.abc import Mapping
from io import StringIO
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.tokens import ScalarToken

_BYTE_ORDER_MARK = "\ufeff"
_REMOVED = "# No longer read, since `sentitree upgrade`:"


def with_values(text: str, values: Mapping[str, Any], keep_removed: bool = True) -> str:
    """An entry that `values` lacks becomes a comment, or else goes with the comments above it."""
    plain = text.removeprefix(_BYTE_ORDER_MARK).replace("\r\n", "\n")
    if _load(plain) == values:
        return text
    document = _Document(plain, keep_removed)
    edited = document.edited(values)
    if _load(edited) != values:  # an alias leads into a part that has changed
        edited = document.written_anew(values)
    if "\r\n" in text:
        edited = edited.replace("\n", "\r\n")
    return _BYTE_ORDER_MARK + edited if text.startswith(_BYTE_ORDER_MARK) else edited


class _Document:
    def __init__(self, text: str, keep_removed: bool) -> None:
        self._keep_removed = keep_removed
        self._text, self._lines = text, text.removesuffix("\n").split("\n")
        self._comments = _comments_by_line(text)

    def edited(self, values: Mapping[str, Any]) -> str:
        root = _yaml().compose(self._text)
        if root.flow_style:
            return self.written_anew(values)
        lines = self._mapping(root, range(len(self._lines)), _load(self._text), values)
        return "\n".join([*lines, ""])

    def written_anew(self, values: Mapping[str, Any]) -> str:
        entries = [line for key, value in values.items() for line in _entry(key, value, "")]
        return "\n".join([*self._comments.values(), *entries, ""])

    def _mapping(
        self, node: MappingNode, span: range, old: Mapping[str, Any], new: Mapping[str, Any]
    ) -> list[str]:
        """The lines in `span`, which holds the mapping and what is written above it."""
        indent = " " * node.value[0][0].start_mark.column
        starts = [key.start_mark.line for key, _ in node.value]
        lines, stops = self._lines[span.start : starts[0]], [*starts[1:], span.stop]
        for (key, value), start, stop in zip(node.value, starts, stops, strict=True):
            own = range(start, self._end_of_content(start, stop))
            if old.get(key.value, ...) == new.get(key.value, ...):
                lines += self._lines[start : own.stop]
            elif key.value in new:
                lines += self._changed(key, value, own, old[key.value], new[key.value])
            elif self._keep_removed:
                lines.append(indent + _REMOVED)
                lines += [f"{indent}# {self._lines[n].removeprefix(indent)}".rstrip() for n in own]
            else:
                while lines and lines[-1].strip()[:1] in ("", "#"):
                    lines.pop()
            lines += self._lines[own.stop : stop]
        written = {key.value for key, _ in node.value}
        for name, value in new.items():
            if name not in written and old.get(name, ...) != value:
                lines += _entry(name, value, indent) if indent else ["", *_entry(name, value, "")]
        return lines

    def _changed(self, key: Node, value: Node, own: range, old: Any, new: Any) -> list[str]:
        is_block = isinstance(value, MappingNode | SequenceNode) and not value.flow_style
        if is_block and value.start_mark.line >= own.start and new:  # an alias starts earlier
            if isinstance(value, MappingNode) and isinstance(new, dict):
                return self._mapping(value, own, old, new)
            if isinstance(old, list) and isinstance(new, list) and new[: len(old)] == old:
                lines = self._lines[own.start : own.stop]
                dash = next(filter(None, (re.match(" *-", line) for line in lines)))[0]
                return lines + [f"{dash} {_flow(item)}" for item in new[len(old) :]]
        indent = " " * key.start_mark.column
        comments = [indent + self._comments[n] for n in own if n in self._comments]
        return comments + _entry(key.value, new, indent)

    def _end_of_content(self, start: int, stop: int) -> int:
        """Comments and blank lines after an entry belong to the next."""
        while stop > start + 1 and self._lines[stop - 1].strip() in (
            "",
            self._comments.get(stop - 1),
        ):
            stop -= 1
        return stop


def _comments_by_line(text: str) -> dict[int, str]:
    masked = list(text)  # a # inside a value starts no comment
    for token in _yaml().scan(text):
        if isinstance(token, ScalarToken):
            start = token.start_mark.index
            if token.style in ("|", ">"):  # its first line may end in a comment
                start = text.find("\n", start)
            for index in range(start, token.end_mark.index):
                if masked[index] == "#":
                    masked[index] = " "
    lines = enumerate(zip(text.split("\n"), "".join(masked).split("\n"), strict=True))
    return {n: line[mask.index("#") :].rstrip() for n, (line, mask) in lines if "#" in mask}


def _entry(key: str, value: Any, indent: str) -> list[str]:
    """A section has a line for each key, and a list of sweeps a line for each."""
    head = f"{indent}{_flow(key)}:"
    if value and isinstance(value, dict) and not indent:
        return [head, *(line for name, own in value.items() for line in _entry(name, own, "  "))]
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [head, *(f"{indent}  - {_flow(item)}" for item in value)]
    return [f"{head} {_flow(value)}"]


class _WithoutAnchors(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _flow(value: Any) -> str:
    yaml, stream = _yaml(), StringIO()
    yaml.Representer, yaml.default_flow_style, yaml.width = _WithoutAnchors, True, 100_000
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump({"key": value}, stream)  # as it is written inside braces
    return stream.getvalue().strip().removeprefix("{key: ").removesuffix("}")


def _load(text: str) -> Any:
    try:
        return _yaml().load(text)
    except YAMLError:
        return None


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)
