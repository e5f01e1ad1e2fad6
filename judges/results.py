"""The stored results of the chain judge and of the rating study. Shares are between 0 and 1."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field, PlainSerializer, TypeAdapter

from recap_eval.errors import InputError
from recap_eval.types import Metric

CHAINS_FILE, ANALYSIS_FILE = "chains.json", "analysis.json"
Criterion = Literal["groundedness", "coherence", "trust"]
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
RANKED = CRITERIA[:2]
MOST_TRUST = 5


class Case(BaseModel):
    """One item, with each method's chain as it is shown."""

    task: str
    id: str
    group: str
    question: str
    chains: Annotated[Mapping[str, str], PlainSerializer(dict)]
    """Those of a new selection wait on disk."""


class Rating(BaseModel):
    """What a judge or a person made of some of a case's chains. The lists follow the order shown."""

    rater: str
    case: int
    """The index in `cases`."""
    methods: list[str]
    groundedness: list[int]
    """Ranks: 1 is best, and equal ranks tie."""
    coherence: list[int]
    trust: list[int]
    """From 1 to 5, the most."""
    reason: str | None = None


class WinRate(BaseModel):
    criterion: Criterion
    method: str
    against: str
    rate: Metric
    """A tie counts half. Raters and orders are averaged within an item, so `n` counts items."""
    wins: int
    ties: int
    losses: int
    p: float
    p_holm: float
    """Adjusted for all pairs and criteria of this summary."""


class Standing(BaseModel):
    method: str
    win_rates: dict[Criterion, float]
    """The mean over its opponents."""
    ranks: dict[Criterion, int]
    trust: Metric
    """The mean rating, from 1 to 5."""


class Summary(BaseModel):
    win_rates: list[WinRate]
    standings: list[Standing]


class Agreement(BaseModel):
    """On which chain of a pair is better or, for trust, on each chain's rating. None is undefined."""

    criterion: Criterion
    units: int
    observed: float | None
    fleiss_kappa: float | None
    alpha: float | None
    """Krippendorff's: ordinal for trust, and otherwise nominal."""


class PositionBias(BaseModel):
    criterion: Criterion
    first: Metric
    """The win rate of whichever chain is shown first. With no bias it is 0.5."""
    p: float
    consistent: float
    """The share of pairs with the same outcome in both orders."""


class JudgeResult(BaseModel):
    name: str
    manifest: dict[str, Any]
    summary: Summary
    position_bias: list[PositionBias]
    errors: list[str]
    """One for each pair that is left out because an order got no verdict."""


class ChainResults(BaseModel):
    format: Literal[1] = 1
    kind: Literal["chains"] = "chains"
    methods: dict[str, str]
    """Each method's run folder."""
    identical: int
    """Items left out because two of their chains are the same."""
    summary: Summary
    """Over all judges."""
    judges: list[JudgeResult]
    agreement: list[Agreement]
    """Among the judges. Empty with only one."""
    cases: list[Case]
    ratings: list[Rating]

    @property
    def errors(self) -> int:
        return sum(len(judge.errors) for judge in self.judges)


class RaterResult(BaseModel):
    name: str
    rated: int
    calibration: float | None
    """The share of the calibration round that was right. None if the study has no such round."""
    counted: bool
    """Whether the rater passed it. Nothing else in the results uses the ratings of one who did not."""
    kappa: float | None
    """Cohen's, with the majority of the other counted raters."""
    flagged: bool


class JudgeAgreement(BaseModel):
    """How often a judge prefers the chain that most raters prefer, or calls the tie that they call."""

    judge: str | None
    """None stands for the majority of several judges."""
    criterion: Criterion
    share: Metric
    kappa: float | None


class StudyResults(BaseModel):
    format: Literal[1] = 1
    kind: Literal["study"] = "study"
    methods: dict[str, str]
    min_calibration: float
    min_kappa: float
    summary: Summary
    agreement: list[Agreement]
    raters: list[RaterResult]
    judges: list[JudgeAgreement]
    cases: list[Case]
    ratings: list[Rating]


_STORED: TypeAdapter[ChainResults | StudyResults] = TypeAdapter(
    Annotated[ChainResults | StudyResults, Field(discriminator="kind")]
)


def load_results(path: Path | str) -> ChainResults | StudyResults:
    """Read what `judge chains` or `study analyze` wrote, given the file or its folder."""
    file = Path(path)
    file = next((file / name for name in (ANALYSIS_FILE, CHAINS_FILE) if (file / name).is_file()), file)
    try:
        return _STORED.validate_python(json.loads(file.read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(f"{file} holds no results of `judge chains` or `study analyze` that can be read.") from error
