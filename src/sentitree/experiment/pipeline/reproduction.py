"""The line that ends a reproduction."""

from collections.abc import Collection

from sentitree.experiment.planning.committed_records import Repetition


def closing_line(comparisons: Collection[Repetition]) -> str:
    differing = [each for each in comparisons if not each.matches]
    matching = len(comparisons) - len(differing)
    line = f"{matching:,} of {len(comparisons):,} runs match their committed records."
    if differing:
        line += f" These differ, in points of accuracy: {'; '.join(map(_describe, differing))}."
    return line


def _describe(comparison: Repetition) -> str:
    gaps = ", ".join(f"{name} {gap:+.2f}" for name, gap in comparison.gaps.items())
    return f"{comparison.run.label} ({gaps or 'one of the two diverged at once'})"
