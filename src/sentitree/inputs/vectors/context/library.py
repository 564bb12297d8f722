"""Loading through transformers, which reads only the files that we name and runs none of them."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sentitree.core.errors import InputError

_OUR_FILES_ALONE = {"local_files_only": True, "trust_remote_code": False}


def import_transformers() -> Any:
    try:
        import torch  # noqa: F401 (transformers imports without it, and fails later)
        import transformers
    except ImportError as error:
        raise InputError(
            f"an encoder needs {error.name or 'a library'}, which cannot be imported; in "
            'sentitree\'s folder, run: pip install ".[context]"'
        ) from None
    return transformers


def read_config(name: str, file: Path) -> Any:
    """Refuses any model but an encoder of text."""
    with _loading(name, {"config.json": file}) as (library, folder):
        config = library.AutoConfig.from_pretrained(folder, **_OUR_FILES_ALONE)
        fills_masks = type(config) in library.MODEL_FOR_MASKED_LM_MAPPING
    decodes = any(getattr(config, flag, False) for flag in ("is_decoder", "is_encoder_decoder"))
    if decodes or not fills_masks:
        raise InputError(
            f"{name} is a {config.model_type} model that is not a text encoder; name one that "
            "reads in both directions and has no decoder, such as RoBERTa or BERT"
        )
    return config


def read_tokenizer(name: str, files: Mapping[str, Path]) -> Any:
    with _loading(name, files) as (library, folder):
        return library.AutoTokenizer.from_pretrained(folder, **_OUR_FILES_ALONE)


def read_model(name: str, files: Mapping[str, Path], precision: str) -> Any:
    with _loading(name, files) as (library, folder):
        model, report = library.AutoModel.from_pretrained(
            folder,
            dtype=precision,
            use_safetensors=True,  # the other format is a pickle
            attn_implementation="eager",  # else config.json could name a kernel on the hub
            output_loading_info=True,
            **_OUR_FILES_ALONE,
        )
    # The library fills these with random numbers. The pooler reads the states and changes none.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise InputError(
            f"{name}: model.safetensors lacks {len(missing)} weights that config.json asks for, "
            f"such as {missing[0]}; take both files from the same model"
        )
    return model.eval()


@contextmanager
def library_errors(name: str) -> Iterator[None]:
    """Each kind of model and file has errors of its own. They all become ours."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300]
        if "trust_remote_code" in str(error):
            cause = "it needs code of its own, which sentitree never runs"
        raise unusable(name, cause) from None


def unusable(name: str, cause: str) -> InputError:
    return InputError(
        f"{name} cannot be used as an encoder: {cause.rstrip('.')}. Name another, such as "
        "FacebookAI/roberta-base"
    )


@contextmanager
def _loading(name: str, files: Mapping[str, Path]) -> Iterator[tuple[Any, str]]:
    """The library, kept quiet, and a folder with nothing but `files`."""
    library = import_transformers()
    logging = library.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as folder:
        for file, path in files.items():
            Path(folder, file).symlink_to(path.resolve())
        try:
            with library_errors(name):
                yield library, folder
        except InputError as error:
            raise InputError(str(error).replace(folder, name)) from None
        finally:
            logging.set_verbosity(verbosity)
            if had_bars:
                logging.enable_progress_bar()
