"""The endpoint as a model: requests go out in threads, and replies come back as they finish."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue

from recap_eval.files import digest
from recap_eval.models.base import Model, ModelOptions
from recap_eval.models.endpoint.access import Access
from recap_eval.models.endpoint.bodies import Bodies, Parts
from recap_eval.models.endpoint.caller import Caller
from recap_eval.models.endpoint.connection import Connection
from recap_eval.models.endpoint.served import recall, served_weights
from recap_eval.models.endpoint.settings import read_settings
from recap_eval.models.endpoint.throttle import Closed
from recap_eval.types import Reply, Request

log = logging.getLogger(__name__)

SERVED = "served_weights"
CONCURRENCY = 32
# When a run stops, calls in flight are already paid for, and get this long to arrive.
GRACE_SECONDS = 2


class EndpointModel(Model):
    gives_likelihoods = False

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self._settings = read_settings(options.backend_option)
        self._access = Access(options.base_url, options.api_key_env)
        self._concurrency = options.batch_size or CONCURRENCY
        self._bodies = Bodies(name, self._settings, options.max_pixels, self._access.is_openai)
        self.identity = {
            "backend": "openai",
            "base_url": self._access.url,
            "model": name,
            "max_pixels": options.max_pixels,
            **self._settings.model_dump(exclude_defaults=True),
        }
        self.origin = {"source": name}

    def identify(self, store: Path, *, offline: bool = False) -> None:
        url, name = self._access.url, self.name
        seen = recall(store / f"served-{digest(url, name)}.json", None if offline else self._served)
        if seen.last and not (offline or self._served or SERVED in self.origin):
            log.warning("%s does not list %s now. Its stored replies are those of %s.", url, name, seen.last)
        self.origin = {"source": name} | ({SERVED: seen.last} if seen.last else {})
        self.identity.pop(SERVED, None)
        if seen.last != seen.first:
            self.identity[SERVED] = seen.last

    @cached_property
    def _served(self) -> str | None:
        if self._access.is_openai:
            return None
        with closing(Connection(self._access, self._settings)) as connection:
            return served_weights(connection, self.name)

    def answer(self, requests: Iterable[Request]) -> Iterator[tuple[Request, Reply]]:
        with closing(Connection(self._access, self._settings)) as connection:
            calls = Calls(Caller(connection, self._bodies, self._settings, self._concurrency))
            try:
                for request in requests:
                    calls.start(request, self._bodies.parts(request))
                    # Twice the concurrency, so that a request is ready whenever a call ends.
                    yield from calls.finished(leave=2 * self._concurrency - 1)
                yield from calls.finished(leave=0)
            except (Exception, KeyboardInterrupt) as error:
                yield from calls.salvage(0 if isinstance(error, KeyboardInterrupt) else GRACE_SECONDS)
                raise
            finally:
                calls.stop()


class Calls:
    """A daemon thread for each request: a pool's threads would keep the process alive after Ctrl-C."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._ended: SimpleQueue[tuple[Request, Reply | Exception]] = SimpleQueue()
        self._running = 0

    def start(self, request: Request, parts: Parts) -> None:
        threading.Thread(target=self._call, args=(request, parts), daemon=True).start()
        self._running += 1

    def finished(self, leave: int) -> Iterator[tuple[Request, Reply]]:
        """Yield what has arrived, and wait until at most `leave` requests remain."""
        stopping = False
        while self._running > leave or stopping or not self._ended.empty():
            request, outcome = self._take()
            if isinstance(outcome, Reply):
                yield request, outcome
            elif isinstance(outcome, Closed):
                # The error that closed the throttle is on its way.
                stopping = True
            else:
                raise outcome

    def salvage(self, seconds: float) -> Iterator[tuple[Request, Reply]]:
        self.stop()
        deadline = time.monotonic() + seconds
        with suppress(Empty):
            while self._running:
                request, outcome = self._take(max(0, deadline - time.monotonic()))
                if isinstance(outcome, Reply):
                    yield request, outcome

    def stop(self) -> None:
        self._caller.throttle.close()

    def _take(self, timeout: float | None = None) -> tuple[Request, Reply | Exception]:
        ended = self._ended.get(timeout=timeout)
        self._running -= 1
        return ended

    def _call(self, request: Request, parts: Parts) -> None:
        try:
            self._ended.put((request, self._caller.call(request, parts)))
        except Exception as error:
            self._ended.put((request, error))
