"""`recap-eval report`."""

from pathlib import Path
from typing import Annotated

from rich.filesize import decimal
from typer import Argument, Option

import recap_eval
from recap_eval.cli import options, output


def report(
    runs: Annotated[
        list[Path],
        Argument(metavar="RUN...", help="Run or training folders, and results of `judge chains` or `study analyze`."),
    ],
    out: Annotated[Path, Option(help="The HTML file.")] = Path("report.html"),
    figures: Annotated[Path | None, Option(help="A folder for the curves as PNG and PDF.")] = None,
    data: options.MovedData = None,
    max_images: Annotated[int, Option(help="The most previews. Items with changed answers come first.")] = 5000,
) -> None:
    """Write one HTML file with the scores, the curves and every item. It opens from disk."""
    path = recap_eval.report(runs, out, figures=figures, data=data, max_images=max_images)
    output.say(f"Saved {path} ({decimal(path.stat().st_size)})")
