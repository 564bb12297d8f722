"""The last step of `make ready-model`."""

import sys

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.store.ready import READY_MODEL, READY_NAME
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.ready.packaging import package_best_run

if __name__ == "__main__":
    try:
        package_best_run(Plan(READY_NAME), READY_MODEL)
    except InputError as error:
        sys.exit(f"error: {error}")
    note(f"The ready model is in {READY_MODEL}")
