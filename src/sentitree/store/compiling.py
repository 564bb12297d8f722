"""numba's decorator, with a cache that follows the code."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_dir

from sentitree.store.keys import code_key

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code for later processes.

    numba notices edits to a function's own file but not to the functions that it calls, so the
    cache folder is named after the code key, which covers both.
    """
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("sentitree"))
    config: Any = numba.config
    before, config.CACHE_DIR = config.CACHE_DIR, str(root / code_key(function.__module__))
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
    finally:
        config.CACHE_DIR = before
