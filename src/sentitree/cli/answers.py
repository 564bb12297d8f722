"""`sentitree answers`."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def answers(
    models: Annotated[list[str], typer.Argument(help="Models of the grid, such as 4x174 or rntn.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file.")] = Path("-"),
    split: Literal["dev", "test"] = "test",
    preset: Annotated[str | None, typer.Option(help="Look at this preset's study.")] = None,
) -> None:
    """Write each sentence with its gold label, and each model's answer by seed. Trains nothing."""
    from sentitree.classify.draw.terminal import printable
    from sentitree.core.store.csv_rows import write_csv
    from sentitree.core.store.outputs import open_output
    from sentitree.experiment.pipeline.answers import answer_columns
    from sentitree.inputs.rows.tables import inert_cell

    columns = answer_columns(preset, models, split)
    with open_output(output) as stream:
        rows = [columns, *zip(*columns.values(), strict=True)]
        cells = ([inert_cell(printable(cell)) for cell in row] for row in rows)
        write_csv(stream, cells)
