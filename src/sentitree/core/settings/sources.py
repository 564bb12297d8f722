"""The settings that say where data and vectors come from."""

import re
from typing import Annotated, Literal

from pydantic import Field, model_validator

from sentitree.core.settings.base import AnyNumber, OneOrMore, Positive, Section, Whole

Sha256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Precision = Literal["float32", "bfloat16", "int8"]


class RemoteFile(Section):
    file: Annotated[str, Field(pattern=r"^[^/\\]*[^/\\.][^/\\]*$")]
    urls: AnyNumber[str] = Field(default=[])  # with none, only the folders are looked in
    sha256: Sha256  # of the member, if one is named
    member: str | None = None  # the path of the wanted file in `file`, a zip archive
    scale: Positive | None = None  # multiplies a file's vectors


class HubTable(Section):
    """A model's input embedding table on the Hugging Face hub."""

    revision: str
    tensor: str | None = None  # None is the one with a usual name
    sha256: Sha256  # of model.safetensors, or of the shard that holds the table
    tokenizer_sha256: Sha256  # of tokenizer.json


# What an encoder is made of. No other file of its folder or repository is read.
ENCODER_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


class HubEncoder(Section):
    """One commit of an encoder on the Hugging Face hub."""

    revision: str
    sha256: dict[str, Sha256] = Field(default={})

    @model_validator(mode="after")
    def _names_its_files_exactly(self) -> "HubEncoder":
        is_commit = re.fullmatch("[0-9a-f]{40}", self.revision)
        if set(self.sha256) != set(ENCODER_FILES) and (self.sha256 or not is_commit):
            raise ValueError(
                f"should have the checksums of {', '.join(ENCODER_FILES)}, or else a revision of "
                "40 hexadecimal digits alone"
            )
        return self


class EncoderSettings(Section):
    """How `context:NAME` is read."""

    layers: OneOrMore[Whole] | None = None  # 0 is the input; None is three from the top third
    precision: Literal["auto", Precision] = "float32"  # auto: bfloat16 where it is fast
    prefix: Annotated[str, Field(max_length=100)] | None = None  # None is "query: " for E5 alone


# For `fit`, which has no params.yaml.
TREEBANK = RemoteFile(
    file="trainDevTestTrees_PTB.zip",
    urls=["https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip"],
    sha256="5c613a4f673fc74097d523a2c83f38e0cc462984d847b82c7aaf36b01cbbbfcc",
)
# What `hf:NAME` means on the command line, where there is no params.yaml.
KNOWN_TABLES = {
    "FacebookAI/roberta-base": HubTable(
        revision="e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        tensor="roberta.embeddings.word_embeddings.weight",
        sha256="5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81",
        tokenizer_sha256="847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e",
    )
}
_BASE = KNOWN_TABLES["FacebookAI/roberta-base"]
_ROBERTA_TOKENIZER = {
    "tokenizer.json": _BASE.tokenizer_sha256,
    "tokenizer_config.json": "994f46754c5bf4014f1aa92d34b1374319c3a6b3f702105cd5b742beaecd18ce",
}
KNOWN_ENCODERS = {
    "FacebookAI/roberta-base": HubEncoder(
        revision=_BASE.revision,
        sha256={
            "config.json": "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9",
            "model.safetensors": _BASE.sha256,
            **_ROBERTA_TOKENIZER,
        },
    ),
    "FacebookAI/roberta-large": HubEncoder(
        revision="722cf37b1afa9454edce342e7895e588b6ff1d59",
        sha256={
            "config.json": "82ba49810e6441735e696033ac2512ee09da555507b2917ac3865b202d592cc3",
            "model.safetensors": "047c85f0b96269cd62e6f732644f067004eebd95af5b5d35965ae2528f13bf38",
            **_ROBERTA_TOKENIZER,
        },
    ),
    "intfloat/e5-small-v2": HubEncoder(
        revision="ffb93f3bd4047442299a41ebb6fa998a38507c52",
        sha256={
            "config.json": "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f",
            "model.safetensors": "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
            "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
            "tokenizer_config.json": (
                "ae83fa6ca0333117ff12606020af925d648667ef70d92ff7f27d781ba0ca4544"
            ),
        },
    ),
}
CONTEXT_PREFIX = "context:"
HUB_PREFIX = "hf:"
SPACY_PREFIX = "spacy:"
KNOWN_SPACY_VERSIONS = {"en_core_web_lg": "3.8.0"}
DEFAULT_VECTORS = "hf:FacebookAI/roberta-base"
NO_VECTORS = "none"  # they are learned from scratch
