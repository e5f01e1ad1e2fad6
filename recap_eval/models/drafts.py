"""Having a model write texts, checking them, and asking again for those that are turned down."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any, Generic, TypeVar

from recap_eval.errors import RunStopped
from recap_eval.models.base import Model
from recap_eval.models.store import ReplyStore, fulfil
from recap_eval.progress import progress_bar
from recap_eval.spool import Spooled
from recap_eval.types import Reply, Request

Item = TypeVar("Item", bound=Hashable)
Cases = Collection[tuple[Any, ...]]
"""The arguments of each request, which is made only when its turn comes."""
CUT_OFF = "it was cut off"


@dataclass(frozen=True, slots=True)
class Draft(Generic[Item]):
    item: Item
    text: str
    fault: str | None = None
    """Why it was rejected."""


@dataclass
class Drafts(Generic[Item]):
    """An item that is neither accepted nor failed had every attempt rejected."""

    accepted: dict[Item, str] = field(default_factory=dict)
    rejected: list[Draft[Item]] = field(default_factory=list)
    failed: dict[Item, str] = field(default_factory=dict)
    """The error of each item whose call failed. That is no rejection, and repeating the work tries it again."""

    @property
    def rejection_rate(self) -> float:
        return len(self.rejected) / max(1, len(self.rejected) + len(self.accepted))


@dataclass(frozen=True)
class Authors:
    """A model that writes and one that checks, which may be the same."""

    writer: Model
    checker: Model
    store: ReplyStore
    progress: bool

    def write(
        self,
        items: Sequence[Item],
        request: Callable[[Item, Sequence[Draft[Item]]], Request],
        check: Callable[[list[Draft[Item]]], Sequence[str | None]],
        attempts: int,
    ) -> Drafts[Item]:
        """Write a draft for each item, in rounds, until it is accepted or has had its attempts.

        `request(item, earlier)` is given the item's rejected drafts, so `len(earlier)` counts its attempts. It must
        differ from one attempt to the next, or the saved reply comes back. `check` is given a round's finished
        drafts in the order of `items`, and returns each one's fault, or None to accept it.
        """
        drafts: Drafts[Item] = Drafts()
        pending: dict[Item, Sequence[Draft[Item]]] = dict.fromkeys(items, ())
        for attempt in range(1, attempts + 1):
            replies = self._ask(self.writer, request, pending.items(), f"Attempt {attempt}")
            written, rejected = [], []
            for item, reply in zip(pending, replies, strict=True):
                if reply.error is None:
                    written.append(Draft(item, reply.text.strip(), CUT_OFF if reply.cut_off else None))
                else:
                    drafts.failed[item] = reply.error
            faults = iter(check([draft for draft in written if not draft.fault]))
            for draft in written:
                if fault := draft.fault or next(faults):
                    rejected.append(replace(draft, fault=fault))
                else:
                    drafts.accepted[draft.item] = draft.text
            drafts.rejected += rejected
            pending = {draft.item: (*pending[draft.item], draft) for draft in rejected}
        return drafts

    def ask_checker(self, request: Callable[..., Request], cases: Cases) -> Collection[Reply]:
        """A failed call stops the work: without a verdict, a draft is neither accepted nor rejected."""
        # Two models take turns, so that they need not fit in memory together.
        if take_turns := cases and self.checker is not self.writer:
            self.writer.close()
        replies = self._ask(self.checker, request, cases, "Checking")
        if take_turns:
            self.checker.close()
        if error := next((reply.error for reply in replies if reply.error is not None), None):
            raise RunStopped(f"the checker {self.checker.name} failed: {error}")
        return replies

    def _ask(self, model: Model, request: Callable[..., Request], cases: Cases, label: str) -> Collection[Reply]:
        """The replies, in the order of the cases. Saved ones are reused."""
        replies: Spooled[int, Reply] = Spooled()
        if cases:
            with progress_bar(label, len(cases), show=self.progress) as tick:

                def deliver(number: int, reply: Reply, reused: bool) -> None:
                    replies[number] = reply
                    tick(reused)

                fulfil(model, enumerate(starmap(request, cases)), self.store, deliver)
        return replies.only(range(len(cases))).values()
