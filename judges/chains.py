"""The chain judge: compares each two anonymous chains of an item, in both orders, with the gold answer hidden."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

from PIL import Image

from recap_eval.errors import InputError
from recap_eval.images import ImageSource
from recap_eval.judges.asking import Cost
from recap_eval.judges.judge import Judge
from recap_eval.judges.preferences import Pair
from recap_eval.judges.results import MOST_TRUST, RANKED, Case, Rating
from recap_eval.judges.rubric import Rubric
from recap_eval.judges.verdicts import Field, Query, Verdict
from recap_eval.models.store import ReplyStore

Images = tuple[ImageSource, ...]

BETTER = {"A": "chain A is better", "B": "chain B is better", "tie": "neither is better"}
RANKS = {"A": [1, 2], "B": [2, 1], "tie": [1, 1]}
TRUST = {str(rating): "" for rating in range(1, MOST_TRUST + 1)}
FIELDS = [*(Field(name, BETTER) for name in RANKED), Field("trust_a", TRUST), Field("trust_b", TRUST)]
RED = ImageSource("a red square", lambda: Image.new("RGB", (64, 64), "red"))


class Comparisons(Sequence[Query]):
    """Each pair in both orders. A query holds its chains, so it is made only when it is asked for."""

    def __init__(self, rubric: Rubric, cases: Sequence[Case], images: Sequence[Images]) -> None:
        self._rubric, self._cases, self._images = rubric, cases, images
        self.pairs = [Pair(n, a, b) for n, case in enumerate(cases) for a, b in combinations(case.chains, 2)]

    def __len__(self) -> int:
        return 2 * len(self.pairs)

    def __getitem__(self, number: Any) -> Any:
        n, a, b = self.pairs[number // 2]
        case, (first, second) = self._cases[n], (b, a) if number % 2 else (a, b)
        return _query(self._rubric, case.question, case.chains[first], case.chains[second], self._images[n])


class ChainJudge:
    def __init__(self, judge: Judge, cases: Sequence[Case], images: Sequence[Images]) -> None:
        self.judge, self._cases, self._images = judge, cases, images
        self._rubric = judge.rubrics["chains"]
        self._queries = Comparisons(self._rubric, cases, images)
        if any(images) and not judge.model.sees_images:
            raise InputError(f"the chain judge must see the images, and {judge.name} is a text-only model.")

    def probe(self, store: ReplyStore) -> None:
        images = (RED,) if any(self._images) else ()
        query = _query(self._rubric, "What colour is the square?", "It is red.", "It is blue.", images)
        self.judge.check([query], store)

    def count(self, store: ReplyStore) -> Cost:
        costs: dict[str, Cost] = {}
        self.judge.asker.rehearse(self._queries, store, costs)
        return sum(costs.values(), Cost())

    def rate(self, rater: str, store: ReplyStore, *, progress: bool) -> tuple[list[Rating], list[str]]:
        """The ratings and the errors. A pair counts only with both orders, or position bias would come back."""
        verdicts = self.judge.asker.ask(self._queries, store, progress=progress)
        ratings, errors = [], []
        for (n, a, b), forward, backward in zip(self._queries.pairs, verdicts[::2], verdicts[1::2], strict=True):
            if (error := forward.error or backward.error) is not None:
                errors.append(f"{self._cases[n].task} {self._cases[n].id}: {error}")
            else:
                ratings += [_rating(rater, n, [a, b], forward), _rating(rater, n, [b, a], backward)]
        return ratings, errors


def _query(rubric: Rubric, question: str, first: str, second: str, images: Images) -> Query:
    return Query(rubric, {"question": question, "chain_a": first, "chain_b": second}, FIELDS, images)


def _rating(rater: str, case: int, methods: list[str], verdict: Verdict) -> Rating:
    values = verdict.values
    return Rating(
        rater=rater,
        case=case,
        methods=methods,
        groundedness=RANKS[values["groundedness"]],
        coherence=RANKS[values["coherence"]],
        trust=[int(values["trust_a"]), int(values["trust_b"])],
        reason=verdict.reason,
    )
