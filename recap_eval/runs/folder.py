"""Reading and writing a run folder's results and records.

The two files must change together. Both are written in `unfinished/`, the results last. From then on they are the
run's, wherever a crash leaves them, and the next writer finishes moving them into place.
"""

import json
import logging
import re
import shutil
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from recap_eval.errors import InputError, writing_to
from recap_eval.files import digest, duplicate, file_digest, json_line, json_text, replacing, sync, write_text
from recap_eval.runs.differences import differences
from recap_eval.runs.results import Record, Result, Results
from recap_eval.runs.robustness import robustness
from recap_eval.stats.robustness import Robustness

RESULTS = "results.json"
SAMPLES = "samples.jsonl"
REPLIES = "replies"
EARLIER = "earlier"
UNFINISHED = "unfinished"
REBUILD = "Repeat the run's command to rebuild the file."

logger = logging.getLogger(__name__)
_claimed: set[Path] = set()


@dataclass(frozen=True)
class Run:
    """A finished run."""

    path: Path
    manifest: dict[str, Any]
    results: list[Result]
    robustness: list[Robustness]
    stamp: str
    """A hash of the results and the manifest as they were read, which an exact repeat leaves the same."""

    @property
    def errors(self) -> int:
        """How many items failed. A command ends with status 1 if any did."""
        return sum(result.counts.errors for result in self.results)

    def records(self) -> Iterator[Record]:
        """Exactly the records that `results` were made from. Read to the end, it raises `InputError` otherwise."""
        path = self.path / SAMPLES
        unread = Counter({(each.model, each.task, each.condition): each.counts.items for each in self.results})
        with _open(self.path, SAMPLES) as lines:
            self._check_current()
            for number, line in enumerate(lines, 1):
                try:
                    record = _record(line)
                except ValueError as error:
                    raise InputError(f"line {number} of {path} is damaged. {REBUILD}") from error
                unread[record.model, record.task, record.condition] -= 1
                yield record
        if any(unread.values()):
            raise InputError(f"{path} does not hold the records that were scored. {REBUILD}")

    def _check_current(self) -> None:
        now = _read(self.path)
        if now.stamp != self.stamp and now._grading() != self._grading():
            raise InputError(f"{self.path} has got new results since it was opened. Open it again.")

    def _grading(self) -> object:
        """All but what tracing adds later, which changes no reply and no grade."""
        results = [each.model_dump(exclude={"metrics": {"rap"}}) for each in self.results]
        return results, self.manifest | {"finished": None}


def _record(line: bytes) -> Record:
    # pydantic's parser is over twice as fast, but refuses half of a surrogate pair, which a reply can hold.
    return Record.model_validate(json.loads(line)) if b"\\ud" in line else Record.model_validate_json(line)


def open_run(run: Run | PathLike[str] | str) -> Run:
    """Open a run folder, given its path or that of its `results.json`."""
    if isinstance(run, Run):
        return run
    folder = Path(run).parent if Path(run).name == RESULTS else Path(run)
    opened, unfinished = _read(folder), folder / UNFINISHED
    if unfinished.is_dir() and not (unfinished / RESULTS).exists() and folder.resolve() not in _claimed:
        logger.warning("The last command on %s has not finished. These are the results of the one before.", folder)
    return opened


def _read(folder: Path) -> Run:
    with _open(folder, RESULTS) as file:
        try:
            content = json.load(file)
            stored = Results.model_validate(content)
        except ValueError as error:
            raise InputError(f"{file.name} is damaged, or was written by a newer release of recap-eval.") from error
    stamp = digest(content["results"], stored.manifest | {"finished": None})
    return Run(folder, stored.manifest, stored.results, stored.robustness, stamp)


def _open(folder: Path, name: str) -> BinaryIO:
    if (folder / UNFINISHED / RESULTS).exists():
        with suppress(FileNotFoundError):
            return (folder / UNFINISHED / name).open("rb")
    try:
        return (folder / name).open("rb")
    except (FileNotFoundError, NotADirectoryError) as error:
        advice = " Repeat its command to finish it." if (folder / REPLIES).is_dir() else ""
        lacks = f"is not a finished run: it has no {name}" if name == RESULTS else f"has no {name}"
        raise InputError(f"{folder} {lacks}.{advice}") from error
    except OSError as error:
        raise InputError(f"cannot read {folder / name}: {error.strerror}.") from error


def default_folder(*names: str) -> Path:
    words = (re.sub(r"[^\w.-]+", "-", Path(name).name).strip("-.") for name in names)
    return Path("runs", "_".join(words)[:80])


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder and be its only writer. A second process waits, and then finds the replies there."""
    with ExitStack() as stack:
        with writing_to(f"{folder} as the run folder"):
            folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(folder / ".lock")
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except Timeout:
                logger.warning("Another process is writing %s. Waiting for it to finish.", folder)
                stack.enter_context(lock)
        _settle(folder)
        with _marked(folder) if (folder / RESULTS).exists() else nullcontext():
            yield


@contextmanager
def _marked(folder: Path) -> Iterator[None]:
    """Let readers know that the results are about to be replaced, and go on knowing it if this command is stopped."""
    unfinished = folder / UNFINISHED
    was_marked = unfinished.exists()
    unfinished.mkdir(exist_ok=True)
    _claimed.add(folder.resolve())
    try:
        yield
    except InputError:
        if not was_marked:
            shutil.rmtree(unfinished, ignore_errors=True)
        raise
    else:
        shutil.rmtree(unfinished, ignore_errors=True)
    finally:
        _claimed.remove(folder.resolve())


def write_run(folder: Path, manifest: dict[str, Any], results: list[Result], records: Iterable[Record]) -> Run:
    """`records` is read once, and may come from the folder's present file."""
    unfinished = folder / UNFINISHED
    with (
        replacing(unfinished / SAMPLES) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace") as lines,
    ):

        def written() -> Iterator[Record]:
            for record in records:
                lines.write(json_line(record.model_dump()))
                yield record

        stored = Results(manifest=manifest, results=results, robustness=robustness(results, written()))
    sync(unfinished / SAMPLES)
    _keep_earlier(folder, stored)
    write_text(unfinished / RESULTS, json_text(stored.model_dump()))
    _settle(folder)
    return _read(folder)


def _settle(folder: Path) -> None:
    unfinished = folder / UNFINISHED
    if not (unfinished / RESULTS).exists():
        return
    # Other programs read these files too, and must never find the old results beside the new records.
    (folder / RESULTS).unlink(missing_ok=True)
    for name in (SAMPLES, RESULTS):
        with suppress(FileNotFoundError):
            (unfinished / name).replace(folder / name)
    shutil.rmtree(unfinished)


def _keep_earlier(folder: Path, stored: Results) -> None:
    """Results of another command, more complete ones, or files that are not ours, are kept and not written over."""
    present = [folder / name for name in (SAMPLES, RESULTS) if (folder / name).exists()]
    if not present:
        return
    try:
        changed = _changes(_read(folder), stored)
    except InputError:
        changed = ["the files that were there"]
    if changed:
        kept = folder / EARLIER / digest(*map(file_digest, present))[:8]
        for path in present:
            duplicate(path, kept / path.name)
        names = textwrap.shorten(", ".join(changed), 300)
        logger.warning("Changed: %s. The earlier results are kept in %s.", names, kept)


def _changes(earlier: Run, stored: Results) -> list[str]:
    manifests = [earlier.manifest, json.loads(json.dumps(stored.manifest))]
    if changed := [name for name in differences(manifests) if name != "finished"]:
        return changed
    for old, new in zip(earlier.results, stored.results, strict=False):
        if new.counts.errors > old.counts.errors:
            return ["more items failed"]
        if not old.counts.errors and digest(old.item_set, old.protocol) != digest(new.item_set, new.protocol):
            return [f"the questions or images of {old.task}"]
    return []
