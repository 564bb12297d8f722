"""Renew the revisions lock, or compare the code with its reference numbers."""

import argparse
import os
import sys

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")  # before numpy loads


def main() -> int:
    from sentitree.core.errors import InputError
    from sentitree.core.store.revisions import units
    from tools.revisions.renewal import as_word, changed_numbers, renew

    def unit_named(name: str) -> str:
        known = {as_word(unit): unit for unit in units()}
        if as_word(name) not in known:
            parser.error(f"{name} is not a unit; the units are: {', '.join(known)}")
        return known[as_word(name)]

    parser = argparse.ArgumentParser("python -m tools.revisions", description=__doc__)
    parser.add_argument("--check", nargs="*", metavar="UNIT", help="compare, and write nothing")
    for flag, text in (("--same", "refactored units, or all"), ("--new", "start new revisions")):
        parser.add_argument(flag, nargs="*", metavar="UNIT", default=[], help=text)
    arguments = parser.parse_args()
    if arguments.check is None:
        same = units() if arguments.same == ["all"] else list(map(unit_named, arguments.same))
        try:
            for line in renew(same, list(map(unit_named, arguments.new))):
                print(line, flush=True)
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
        return 0
    if arguments.same or arguments.new:
        parser.error("--check writes nothing, so it takes neither --same nor --new")
    status = 0
    for unit in list(map(unit_named, arguments.check)) or units():
        changed = changed_numbers(unit)
        print(f"{unit}: {'; '.join(changed) + ' changed' if changed else 'the same'}", flush=True)
        status |= bool(changed)
    return status


sys.exit(main())
