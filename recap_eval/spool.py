"""Replies and records that wait in a temporary file, since those of a large run would outgrow memory."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Generic, TypeVar

from recap_eval.files import writing

K = TypeVar("K")
V = TypeVar("V")

IN_MEMORY = 4 * 2**20


class Spool:
    """The file has no name, so only this process reads it, and nothing is left behind if the process is killed."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._end = 0
        self._lock = threading.Lock()
        weakref.finalize(self, _discard, self._file)

    def put(self, value: object) -> int:
        """Returns the place that `get` takes."""
        with self._lock, writing(Path(tempfile.gettempdir())):
            place = self._end
            self._file.seek(place)
            self._end += self._file.write(pickle.dumps(value))
            self._file.flush()
        return place

    def get(self, place: int) -> Any:
        with self._lock:
            self._file.seek(place)
            return pickle.load(self._file)


def _discard(file: IO[bytes]) -> None:
    # Closing tries once more to write what a full disk refused.
    with suppress(OSError):
        file.close()


class Spooled(Mapping[K, V], Generic[K, V]):
    """A dictionary whose values are in a spool, which many can share. Each look-up gives a new copy."""

    def __init__(self, spool: Spool | None = None) -> None:
        self._spool = spool or Spool()
        self._places: dict[K, int] = {}

    @classmethod
    def of(cls, pairs: Iterable[tuple[K, V]], spool: Spool | None = None) -> "Spooled[K, V]":
        spooled = cls(spool)
        for key, value in pairs:
            spooled[key] = value
        return spooled

    def only(self, keys: Iterable[K]) -> "Spooled[K, V]":
        """Those of `keys` that are here, in their order."""
        chosen = Spooled[K, V](self._spool)
        chosen._places = {key: self._places[key] for key in keys if key in self}
        return chosen

    def __setitem__(self, key: K, value: V) -> None:
        self._places[key] = self._spool.put(value)

    def __getitem__(self, key: K) -> V:
        value: V = self._spool.get(self._places[key])
        return value

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[K]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __reduce__(self) -> tuple[type[dict[K, V]], tuple[list[tuple[K, V]]]]:
        """A copy, or another process, gets a plain dictionary."""
        return dict, (list(self.items()),)


def on_disk(values: Iterable[V], spool: Spool | None = None) -> Collection[V]:
    """For values that are gone through more than once."""
    return Spooled.of(enumerate(values), spool).values()
