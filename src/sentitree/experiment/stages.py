"""The pipeline's stages: the function behind each kind of job, and what enters its key.

To add one, write a function that fills the folder `output`, declare it below, and call
`steps.add` with its arguments where `planning` needs its result. Its target's file in
workflow/rules/ has the rule that runs it.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from sentitree.core.settings.registry import MODELS
from sentitree.core.store.files import file_sha256
from sentitree.core.store.keys import PACKAGE, code_key, key_of
from sentitree.core.store.revisions import PUBLISHED_KEYS, model_revision, revision
from sentitree.inputs.vectors.context.files import local_files

# The targets of Snakemake and DVC, in their order, and each one's folder in the store.
TARGETS = {
    "download": "downloads",
    "parser": "parser",
    "binarize": "trees",
    "subset": "vectors",
    "train": "runs",
    "aggregate": "reports",
}
STAGES: list["Stage"] = []

Arguments = Mapping[str, Any]
# These cannot change a result. A download is known by its checksum, wherever it comes from.
_UNKEYED = ("scratch", "folders", "label", "remote")


@dataclass(frozen=True)
class Stage:
    verb: str  # of `sentitree stage`
    _: KW_ONLY
    target: str
    function: str  # "module:name", called with a step's arguments and `output`
    # Of the revisions lock. Without one, any edit to the function's code makes new keys.
    unit: str | Callable[[Arguments], str] = ""
    also_keyed: Callable[[Arguments], list[Any]] = lambda arguments: []
    keyed_as: Callable[[Arguments], Arguments] = dict  # the arguments, as the key sees them
    # Stored keys were made with these two, so they must never change.
    key_name: str = ""  # in place of the verb
    key_prefix: str = ""  # tells apart the rules that share store/reports/

    def __post_init__(self) -> None:
        STAGES.append(self)

    @property
    def folder(self) -> str:
        return TARGETS[self.target]

    @property
    def module(self) -> str:
        return f"sentitree.{self.function.partition(':')[0]}"

    def resolve(self) -> Callable[..., Any]:
        return pkgutil.resolve_name(f"sentitree.{self.function}")

    def unit_for(self, arguments: Arguments) -> str:
        return self.unit(arguments) if callable(self.unit) else self.unit

    def key(self, arguments: Arguments, describe: Callable[[Any], Any], code: str = "") -> str:
        """From the very arguments of the call, so no input can be left out of it.

        `describe` turns an argument into what JSON can hold. `code` is an earlier revision.
        """
        keyed = {
            name: None if name in _UNKEYED else value
            for name, value in self.keyed_as(arguments).items()
            if name != "plugins"  # a run's key has its plug-in's code
        }
        code = code or (revision(self.unit_for(arguments)) if self.unit else code_key(self.module))
        name = f"sentitree.stages.{self.key_name}" if self.key_name else self.verb
        key = key_of(name, code, describe(self.also_keyed(arguments)), describe(keyed))
        return self.key_prefix + PUBLISHED_KEYS.get(key, key)[len(self.key_prefix) :]


def _checksum(arguments: Arguments) -> list[Any]:
    return [arguments["remote"].sha256]


def _files_by_content(arguments: Arguments) -> Arguments:
    """Without their names, which the settings hold too."""
    nameless = {"train": "", "dev": None, "test": None, "task": "fine", "train_fraction": [1.0]}
    return {
        "files": {name: arguments[name] for name in ("train", "dev", "test") if arguments[name]},
        "settings": arguments["settings"].model_copy(update=nameless),
        "parser": arguments["parser"],
    }


def _scaled_or_not(arguments: Arguments) -> Arguments:
    """Vectors that are not scaled have no such part in their key."""
    return {name: value for name, value in arguments.items() if name != "scale" or value}


def report_templates() -> list[Any]:
    """What shapes the report, and no import names."""
    folders = (PACKAGE / "experiment/report", PACKAGE / "classify/draw")
    files = (file for folder in folders for file in sorted(folder.rglob("[!.]*")) if file.is_file())
    checksums = [file_sha256(file) for file in files if file.suffix not in {".py", ".pyc"}]
    return [*checksums, *(settings.title for settings in MODELS.values())]


TREEBANK = Stage(
    "treebank",
    target="download",
    function="inputs.download:download_treebank",
    unit="download",
    also_keyed=_checksum,
    key_name="download:download_treebank",
)
VECTOR_FILE = Stage(
    "vector-file",
    target="download",
    function="inputs.download:download_file",
    unit="download",
    also_keyed=_checksum,
    key_name="download:download_file",
)
TOKEN_TABLE = Stage(
    "token-table",
    target="download",
    function="inputs.vectors.hub:fetch_token_table",
    unit="download",
    key_name="download:download_table",
)
ENCODER = Stage(
    "encoder",
    target="download",
    function="inputs.vectors.context.stages:fetch_encoder",
    unit="encoder download",
    also_keyed=lambda arguments: [local_files(arguments["name"])],  # a folder's content
)
DEMO = Stage(
    "demo",
    target="download",
    function="inputs.trees.demo:generate_demo",
    unit="demo",
    key_name="demo:generate",
)
PARSER = Stage(
    "parser",
    target="parser",
    function="nets.parser.training:build_parser",
    unit="parser",
    key_name="parser:build_parser",
)
CORPUS = Stage(
    "corpus",
    target="binarize",
    function="inputs.trees.splits:binarize_corpus",
    unit="corpus",
    key_name="corpora:binarize",
)
BINARIZE = Stage(
    "binarize",
    target="binarize",
    function="classify.train.binarize:build_splits",
    unit=lambda arguments: "text files" if arguments["parser"] else "tree files",
    keyed_as=_files_by_content,
    key_name="binarize:build_splits",
)
FOLD = Stage(
    "fold",
    target="binarize",
    function="inputs.trees.variations:build_fold",
    unit="variations",
)
TWO_CLASS = Stage(
    "two-class",
    target="binarize",
    function="inputs.trees.variations:build_two_classes",
    unit="variations",
)
FRACTION = Stage(
    "fraction",
    target="binarize",
    function="inputs.trees.variations:build_fraction",
    unit="variations",
)
SUBSET = Stage(
    "subset",
    target="subset",
    function="inputs.vectors.subset:build_vectors",
    unit="subset",
    keyed_as=_scaled_or_not,
    key_name="subset:build_vectors",
)
SPACY = Stage(
    "spacy",
    target="subset",
    function="inputs.vectors.spacy_vectors:build_spacy_vectors",
    unit="spacy vectors",
)
ENCODE = Stage(
    "encode",
    target="subset",
    function="inputs.vectors.context.stages:build_states",
    unit=lambda arguments: (
        "int8 states" if arguments["settings"].precision == "int8" else "encoder states"
    ),
)
TRAIN = Stage(
    "train",
    target="train",
    function="nets.training.run:train_run",
    unit="train",
    also_keyed=lambda arguments: [model_revision(arguments["settings"])],
    key_name="train:train_run",
)
ANALYSES = Stage(
    "analyses",
    target="aggregate",
    function="experiment.analysis.states:write_analyses",
    unit="analyses",
    key_prefix="a",
)
PARSER_TABLE = Stage(
    "parser-table",
    target="aggregate",
    function="experiment.analysis.parser_table:build_parser_table",
    unit="parser table",
    key_prefix="b",
)
COLLECT = Stage(
    "collect",
    target="aggregate",
    function="experiment.collecting:collect_records",
    key_prefix="c",
)
REPORT = Stage(
    "report",
    target="aggregate",
    function="experiment.report.build:build_report",
    also_keyed=lambda arguments: report_templates(),
    key_prefix="d",
)
