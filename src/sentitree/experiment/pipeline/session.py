"""One start of Snakemake: its plan, which grows as choices are made, and what it says."""

import atexit
import json
import os
import shutil
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.experiment.pipeline.dvc_keys import checked_in_a_stage
from sentitree.experiment.pipeline.dvc_weights import restore_weights
from sentitree.experiment.pipeline.jobs import find_step, lock_pipeline
from sentitree.experiment.pipeline.reproduction import closing_line
from sentitree.experiment.pipeline.status import Status
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.steps import Step

_FLAGS = Path(".snakemake/sentitree")
# Snakemake hands a cluster's jobs only its command line's config. A target may have added to it.
_WHOLE_CONFIG = "SENTITREE_JOB_CONFIG"


@contextmanager
def exit_on_input_error() -> Iterator[None]:
    """On bad input or a full disk, stop with its message. Snakemake would add a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        note(f"error: {error}")
        sys.stdout.flush()
        os._exit(2 if isinstance(error, InputError) else 1)


class Session:
    def __init__(self, config: Mapping[str, Any], is_main: bool, is_dry_run: bool) -> None:
        """A cluster's job reads the rules too, but is not the main process."""
        self.config, self._is_main = dict(config), is_main
        if is_main:
            os.environ.pop(_WHOLE_CONFIG, None)
        elif _WHOLE_CONFIG in os.environ:
            self.config = json.loads(os.environ[_WHOLE_CONFIG])
        # For jobs that have no folder in the store. No earlier start has left one of this name.
        self.flags = _FLAGS / uuid.uuid4().hex[:8]
        self._steps: dict[str, Step] = {}  # of every plan so far, by key
        self.waits: list[list[Step]] = []  # what each of those plans waited for
        self._warned: set[str] = set()
        with exit_on_input_error():
            if is_main and not is_dry_run:
                self._lock = lock_pipeline()
                shutil.rmtree(_FLAGS, ignore_errors=True)
                restore_weights()
            self.plan_again()

    def step(self, key: str) -> Step:
        with exit_on_input_error():
            return find_step(self._steps, key)

    def configure(self, **settings: Any) -> None:
        if not settings.items() <= self.config.items():
            self.config |= settings
            os.environ[_WHOLE_CONFIG] = json.dumps(self.config)
            with exit_on_input_error():
                self.plan_again()

    def plan_again(self) -> None:
        self.plan = checked_in_a_stage(Plan.from_config(self.config))
        self._steps |= self.plan.steps.by_key
        self.waits.append(self.plan.awaited)
        for warning in self.plan.warnings:
            if self._is_main and warning not in self._warned:
                self._warned.add(warning)
                note(f"warning: {warning}")

    def announce(self, cores: int) -> None:
        with suppress(InputError):  # damage is for the job that needs the run to report
            if self.plan.awaited and (status := Status(self.config, cores)).left:
                note(status.summary())

    def conclude(self) -> None:
        if comparisons := self.plan.committed.comparisons:
            atexit.register(note, closing_line(comparisons.values()))  # after Snakemake's own
