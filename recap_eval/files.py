"""Content hashes and writes that a crash cannot leave half done."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash
from filelock import FileLock

logger = logging.getLogger(__name__)


def digest(*values: object) -> str:
    """Hash JSON values. The result is the same in every process."""
    return xxhash.xxh3_128_hexdigest(json.dumps(values, sort_keys=True).encode())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def json_text(value: object) -> str:
    """A JSON file that people read too."""
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def json_line(row: object) -> str:
    return json.dumps(row, ensure_ascii=False) + "\n"


@contextmanager
def writing(path: Path, *stand_ins: Path) -> Iterator[None]:
    """Have a failure name `path`. A full disk's error names no file by itself."""
    try:
        yield
    except OSError as error:
        if error.filename and Path(error.filename) not in stand_ins:
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has written it whole."""
    # The names are fixed, so that the next write clears away what a killed one left.
    scratch = path.with_name(f".{digest(path.name)[:12]}{path.suffix}")
    lock = scratch.with_name(f"{scratch.name}.lock")

    def tidy() -> None:
        scratch.unlink(missing_ok=True)
        with suppress(OSError):  # Windows removes it on release.
            lock.unlink()

    try:
        with writing(path, scratch, lock):
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(lock):
                try:
                    scratch.unlink(missing_ok=True)
                    yield scratch
                    scratch.replace(path)
                finally:
                    tidy()
    except KeyboardInterrupt:
        # It may have come during the tidying itself.
        with suppress(OSError), FileLock(lock, timeout=0):
            tidy()
        raise


def sync(path: Path) -> None:
    """Wait until the file is on the disk. Without that, a machine that fails may keep its name and lose its content."""
    with path.open("rb+") as file:
        os.fsync(file)


def write_text(path: Path, text: str | Iterable[str], *, keep_earlier: bool = False) -> None:
    """`keep_earlier` sets a different file that is there aside: it may hold a reviewer's edits, or be more complete."""
    with replacing(path) as scratch:
        # A lone surrogate, which JSON input can hold, is written back as its JSON escape.
        with scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.writelines([text] if isinstance(text, str) else text)
        sync(scratch)
        if keep_earlier:
            _set_aside(path, scratch)


def _set_aside(path: Path, successor: Path) -> None:
    """Give `path` a second name, if it is there and `successor` differs from it."""
    if path.exists() and (earlier := file_digest(path)) != file_digest(successor):
        duplicate(path, kept := path.with_name(f"{path.name}.earlier-{earlier[:8]}"))
        logger.warning("The earlier file is kept as %s.", kept)


def duplicate(source: Path, target: Path) -> None:
    """Copy a file that will not be changed in place. Where there are hard links, that takes no room."""
    with replacing(target) as scratch:
        try:
            os.link(source, scratch)
        except OSError:
            shutil.copyfile(source, scratch)
            sync(scratch)
