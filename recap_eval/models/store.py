"""Replies kept by the content of their requests, so that nothing is asked twice and nothing goes stale."""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from recap_eval.files import digest, writing
from recap_eval.models.base import Model
from recap_eval.types import Reply, Request

Tag = TypeVar("Tag")
_REPLY = TypeAdapter(Reply)


class ReplyStore:
    """An append-only folder of JSON Lines. Each process writes a file of its own, so none needs a lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files = [folder / f"{uuid.uuid4().hex}.jsonl", *sorted(folder.glob("*.jsonl"))]
        """This process's own comes first."""
        # Only where each reply stands is held, since a traced run's replies outgrow memory.
        self._places = {
            key: self._place(file, start) for file, path in enumerate(self._files[1:], 1) for key, start in _index(path)
        }

    def _place(self, file: int, start: int) -> int:
        """One number, which takes a third of a pair's memory."""
        return start * len(self._files) + file

    def get(self, key: str) -> Reply | None:
        if key not in self._places:
            return None
        start, file = divmod(self._places[key], len(self._files))
        with self._files[file].open("rb") as lines:
            lines.seek(start)
            return _parse(lines.readline())[1]

    def put(self, key: str, model: str, reply: Reply) -> None:
        line = json.dumps({"key": key, "model": model, "reply": reply}, default=vars) + "\n"
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._files[0].open("ab") as lines:
                start = lines.tell()
                lines.write(line.encode())
        self._places[key] = self._place(0, start)


def _parse(line: bytes) -> tuple[str, Reply]:
    # After a machine fails, blocks that were never written read as zeros, on either side of whole lines.
    entry = json.loads(line.strip(b"\0").rpartition(b"\0")[2])
    return entry["key"], _REPLY.validate_python(entry["reply"])


def _index(path: Path) -> Iterator[tuple[str, int]]:
    start = 0
    with path.open("rb") as lines:
        for line in lines:
            # A crash or a full disk may have cut this line short. Its request is simply answered again.
            with suppress(ValueError, KeyError, TypeError):
                yield _parse(line)[0], start
            start += len(line)


def request_key(model: Model, request: Request) -> str:
    parts = [part if isinstance(part, str) else {"pixels": part.digest} for part in request.parts]
    asked = request.continuations or astuple(request.decoding)
    used = [
        (name, value) for name in ("trace", "replay", "intervention", "relook") if (value := getattr(request, name))
    ]
    return digest(model.identity, parts, request.chat, asked, request.schema, *used)


def fulfil(
    model: Model,
    jobs: Iterable[tuple[Tag, Request]],
    store: ReplyStore,
    deliver: Callable[[Tag, Reply, bool], None],
    keep: Callable[[Request, Reply], bool] = lambda request, reply: True,
) -> None:
    """Call `deliver(tag, reply, reused)` once for each job. Only requests that are new reach the model.

    A reply is stored before it is delivered, unless it failed or `keep` turns it down.
    """
    model.identify(store.folder)
    waiting: dict[str, list[Tag]] = {}

    def new_requests() -> Iterator[Request]:
        for tag, request in jobs:
            key = request_key(model, request)
            if (reply := store.get(key)) is not None:
                deliver(tag, reply, True)
            elif key in waiting:
                waiting[key].append(tag)
            else:
                waiting[key] = [tag]
                yield request

    for request, reply in model.answer(new_requests()):
        key = request_key(model, request)
        if reply.error is None and keep(request, reply):
            store.put(key, model.name, reply)
        for tag in waiting.pop(key):
            deliver(tag, reply, False)
