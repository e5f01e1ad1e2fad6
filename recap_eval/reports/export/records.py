"""Every record as a row of one CSV file."""

from itertools import chain
from pathlib import Path

from recap_eval.files import write_text
from recap_eval.reports.export.source import Source
from recap_eval.reports.export.tables import delimited, for_people
from recap_eval.reports.export.target import Target
from recap_eval.spool import on_disk
from recap_eval.tasks.data.row import as_text

# Without it, Excel reads the file in the system's old encoding.
BYTE_ORDER_MARK = "\ufeff"


def write_csv(source: Source, target: Target) -> list[Path]:
    (path,) = target.files(["records.csv"])
    rows = (
        {name: "" if value in ([], {}) else as_text(value) for name, value in record.model_dump().items()}
        for record in source.run.records()
    )
    write_text(path, chain(BYTE_ORDER_MARK, delimited(on_disk(rows), ",", for_people)))
    return [path]
