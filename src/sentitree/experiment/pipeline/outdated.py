"""Which of the studies that DVC does not track an edit has outdated."""


def outdated_studies() -> list[str]:
    """The lines to print at the end of `dvc repro`."""
    return []
