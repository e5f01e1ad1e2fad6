"""Getting verdicts from a model. Only a readable verdict is stored, and a stored one is never asked for again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache
from pathlib import Path

from recap_eval.errors import InputError, ItemError, RunStopped
from recap_eval.images import ImageSource, Picture
from recap_eval.judges import forms
from recap_eval.judges.verdicts import Query, Verdict
from recap_eval.models.base import Model
from recap_eval.models.store import ReplyStore, fulfil, request_key
from recap_eval.progress import Tick, progress_bar
from recap_eval.types import Reply, Request

BYTES_PER_TOKEN = 4

Ask = Callable[[Sequence[Query]], list[Verdict]]
Numbered = Iterable[tuple[int, Query]]


@dataclass(frozen=True)
class Cost:
    """The calls that judging would make, before any retry. Costs add up with `+`."""

    calls: int = 0
    prompt_tokens: int = 0
    """Estimated from the text's length, since an endpoint's tokenizer is not known. Images are extra."""
    reply_tokens: int = 0
    """The most that the replies may take."""
    images: int = 0
    saved: int = 0
    """Verdicts that are already stored."""

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*map(sum, zip(astuple(self), astuple(other), strict=True)))


class Asker:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._stopped: str | None = None
        """Why the model can answer nothing more. From then on, only stored verdicts are given."""
        self._load = lru_cache(1)(_load)

    def ask(self, queries: Sequence[Query], store: ReplyStore, *, progress: bool = False) -> list[Verdict]:
        """A verdict or an error for each query, in order.

        An unreadable reply is followed by the query's next form. A failed call is not: the back end has retried it.
        """
        verdicts: dict[int, Verdict] = {}
        pending, attempt = list(range(len(queries))), 0
        label = f"Judge {Path(self._model.name).name}"
        with progress_bar(label, len(queries), show=progress and bool(queries)) as tick:
            while pending:
                try:
                    self._round(((number, queries[number]) for number in pending), attempt, store, verdicts, tick)
                    attempt += 1
                except (RunStopped, InputError) as error:
                    if self._stopped:
                        raise
                    self._stopped = str(error)
                pending = [number for number in pending if number not in verdicts]
        return [verdicts[number] for number in range(len(queries))]

    def rehearse(self, queries: Sequence[Query], store: ReplyStore, costs: dict[str, Cost]) -> list[Verdict]:
        """As `ask`, with no call: each request's cost goes into `costs`, and its first verdict is assumed."""
        self._model.identify(store.folder, offline=True)
        verdicts = []
        for query in queries:
            requests = self._attempts(query)
            stored = self._stored(query, requests, store)
            costs[request_key(self._model, requests[0])] = Cost(saved=1) if stored else _cost(requests[0])
            verdicts.append(stored or Verdict({field.name: next(iter(field.options)) for field in query.fields}))
        return verdicts

    def _round(
        self, queries: Numbered, attempt: int, store: ReplyStore, settled: dict[int, Verdict], tick: Tick
    ) -> None:
        """Put each query in its form of this number. Those that do not reach `settled` have another form to try."""
        asked: dict[int, Query] = {}

        def settle(number: int, verdict: Verdict, reused: bool = False) -> None:
            settled[number] = verdict
            tick(reused)

        def jobs() -> Iterator[tuple[tuple[int, Request, bool], Request]]:
            for number, query in queries:
                try:
                    requests = self._attempts(query)
                except ItemError as error:
                    settle(number, Verdict(error=str(error)))
                    continue
                if (verdict := self._stored(query, requests, store)) is not None:
                    settle(number, verdict, reused=True)
                elif self._stopped:
                    settle(number, Verdict(error=self._stopped))
                else:
                    request = requests[attempt]
                    asked[id(request)] = query
                    yield (number, request, request is requests[-1]), request

        def readable(request: Request, reply: Reply) -> bool:
            return forms.read(asked[id(request)], request, reply).error is None

        def deliver(tag: tuple[int, Request, bool], reply: Reply, reused: bool) -> None:
            number, request, is_last = tag
            verdict = forms.read(asked.pop(id(request)), request, reply)
            if verdict.error is None or reply.error is not None or is_last:
                settle(number, verdict, reused)

        fulfil(self._model, jobs(), store, deliver, keep=readable)

    def _attempts(self, query: Query) -> list[Request]:
        return forms.attempts(query, self._load(query.images), by_likelihood=self._model.gives_likelihoods)

    def _stored(self, query: Query, requests: Sequence[Request], store: ReplyStore) -> Verdict | None:
        """Every form is looked up, or the unreadable ones before the stored one would be asked again."""
        for request in requests:
            reply = store.get(request_key(self._model, request))
            if reply is not None and (verdict := forms.read(query, request, reply)).error is None:
                return verdict
        return None


def _load(images: tuple[ImageSource, ...]) -> tuple[Picture, ...]:
    return tuple(source.load() for source in images)


def _cost(request: Request) -> Cost:
    size = sum(len(part.encode(errors="replace")) for part in request.parts if isinstance(part, str))
    reply_tokens = 0 if request.continuations else request.decoding.max_new_tokens
    return Cost(1, size // BYTES_PER_TOKEN, reply_tokens, len(request.pictures))
