"""A token table that a model only names. It is read from its encoder's files on the hub."""

from dataclasses import asdict, dataclass
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.store.files import write_json
from sentitree.core.store.folders import Folder
from sentitree.inputs.vectors.hub import BY_HAND, obtain, offline_advice
from sentitree.inputs.vectors.mapped import mapped_tensor
from sentitree.inputs.vectors.token_table import TokenTable

RECORD = "linked_table.json"  # in place of the table and its tokenizer


@dataclass(frozen=True)
class LinkedTable:
    name: str
    revision: str
    tensor: str
    sha256: dict[str, str]  # of each of the encoder's files

    def open(self) -> TokenTable:
        try:
            files = {
                file: obtain(self.name, self.revision, file, sha256, [BY_HAND])
                for file, sha256 in self.sha256.items()
            }
        except InputError as error:
            raise InputError(f"{error}\n{offline_advice(self.sha256)}") from None
        rows = mapped_tensor(files["model.safetensors"], self.tensor)
        return TokenTable(rows, files["tokenizer.json"].read_bytes())

    def write(self, folder: Path) -> None:
        write_json(folder / RECORD, asdict(self))

    @classmethod
    def read(cls, folder: Folder) -> "LinkedTable":
        return cls(**folder.json(RECORD))
