"""The errors that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from errno import EDQUOT, EFBIG, ENOSPC
from math import inf


class InputError(Exception):
    """Bad input or usage. The message names the cause, and the command exits with status 2."""


class ItemError(Exception):
    """One item cannot be answered. It is recorded as an error and the run goes on."""


class RunStopped(Exception):
    """The run cannot go on, and repeating the command resumes it. The command exits with status 1."""


@contextmanager
def writing_to(place: object) -> Iterator[None]:
    """For a place that the user named: a failure to write there is bad input, unless it only lacks room."""
    try:
        yield
    except OSError as error:
        if error.errno in (ENOSPC, EDQUOT, EFBIG):
            raise
        raise InputError(f"cannot write {place}: {error.strerror}.") from error


def did_you_mean(name: str, known: Iterable[str], otherwise: str = "") -> str:
    """The sentence that follows a message about an unknown name, with its leading space."""
    nearest = get_close_matches(name, known, n=1)
    return f" Did you mean {nearest[0]}?" if nearest else f" {otherwise}".rstrip()


def at_least(lowest: int, **options: float | None) -> None:
    """Refuse an option below `lowest`, by its name on the command line."""
    for name, value in options.items():
        if value == inf:
            raise InputError(f"--{name.replace('_', '-')} must be a finite number.")
        if value is not None and not value >= lowest:
            raise InputError(f"--{name.replace('_', '-')} must be at least {lowest}, not {value}.")
