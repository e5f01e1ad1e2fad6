"""Telling apart the checkpoints that a server has had behind one name, so that none gets another's stored replies."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from recap_eval.errors import InputError
from recap_eval.files import digest, write_text
from recap_eval.models.checkpoint import WEIGHTS, sizes_and_times
from recap_eval.models.endpoint.connection import Connection


class Seen(BaseModel):
    """What was served under a name, as a reply store has known it."""

    first: str | None = None
    """The store's replies that name no weights are taken for these."""
    last: str | None = None


def served_weights(connection: Connection, name: str) -> str | None:
    """Where `name` was loaded from: empty if the server does not say, and None if it is down or lists no such name."""
    root = connection.roots().get(name)
    # A folder can be trained over. If it is visible from here, its files tell.
    with suppress(OSError, ValueError):
        if root and (found := sizes_and_times(Path(root), WEIGHTS)):
            return f"{root}#{digest(*found.values())[:12]}"
    return root


def recall(note: Path, now: str | None) -> Seen:
    """What the file `note` holds, brought up to date with the weights that are served `now`."""
    try:
        seen = Seen.model_validate_json(note.read_bytes()) if note.exists() else Seen()
    except ValueError as error:
        raise InputError(f"{note} is damaged, so it is not known whose replies are stored. Use a new --out.") from error
    if now is not None and now != seen.last:
        seen = Seen(first=now if seen.first is None else seen.first, last=now)
        write_text(note, seen.model_dump_json())
    return seen
