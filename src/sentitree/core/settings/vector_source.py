"""A source of vectors, as `vectors` in params.yaml or `--vectors` names it."""

from dataclasses import dataclass
from typing import Literal

from sentitree.core.settings.sources import CONTEXT_PREFIX, HUB_PREFIX, NO_VECTORS, SPACY_PREFIX

SourceKind = Literal["none", "file", "table", "encoder", "spacy"]

_PREFIXES: dict[SourceKind, str] = {
    "table": HUB_PREFIX,
    "encoder": CONTEXT_PREFIX,
    "spacy": SPACY_PREFIX,
}


@dataclass(frozen=True)
class VectorSource:
    kind: SourceKind
    name: str  # without its prefix. A file's is its path, or the name of a download

    @classmethod
    def parse(cls, text: str) -> "VectorSource":
        for kind, prefix in _PREFIXES.items():
            if text.startswith(prefix):
                return cls(kind, text.removeprefix(prefix))
        return cls("none" if text == NO_VECTORS else "file", text)

    def __str__(self) -> str:
        """As the user writes it."""
        return _PREFIXES.get(self.kind, "") + self.name
