"""Scoring the policy as it trains: greedy accuracy and RAP, by the harness's prompts and grader."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import torch

from recap_eval.errors import InputError
from recap_eval.models.hf.families import Family
from recap_eval.runs.launcher import Team
from recap_eval.runs.plan import load_parts
from recap_eval.runs.settings import make_settings
from recap_eval.stats.revisit import rap
from recap_eval.trainer.encoding import requests_for
from recap_eval.trainer.learner import Learner
from recap_eval.trainer.packing import Group
from recap_eval.trainer.recipe import Evaluation, Probe
from recap_eval.trainer.sampling import Order
from recap_eval.trainer.screening import Screened, screen
from recap_eval.types import Decoding

# Each process holds the image features of this many items at a time.
ITEMS_AT_ONCE = 256


class Scored(NamedTuple):
    correct: bool | None
    revisit: list[float]


def load_evaluation(settings: Evaluation, family: Family, style: str, team: Team) -> list[Screened]:
    if not (settings.tasks or settings.suites):
        raise InputError("`evaluation` needs `tasks` or `suites`.")
    parts, _ = load_parts(make_settings(settings.suites, settings.tasks, settings.data, limit=settings.limit))
    for task, _, _ in parts:
        if task.needs_likelihoods:
            raise InputError(
                f"{task.name} is scored by log-likelihood. Score it on checkpoints, with `recap-eval run`."
            )
    return [screen(task, samples, family, style, team) for task, samples, _ in parts]


def evaluate(learner: Learner, part: Screened, style: str, decoding: Decoding, team: Team) -> dict[str, float | None]:
    (rank, processes), count = team.share, len(part.samples)
    # Every process must make as many passes, so the last item makes up the number.
    own = [min(start + rank, count - 1) for start in range(0, count, processes)]
    found = dict(
        item
        for start in range(0, len(own), ITEMS_AT_ONCE)
        for item in _score(learner, part, own[start : start + ITEMS_AT_ONCE], style, decoding)
    )
    every = sorted({index: each for share in team.gather(found) for index, each in share.items()}.items())
    graded = [(part.samples[index], each) for index, each in every if each.correct is not None]
    correct = [bool(each.correct) for _, each in graded]
    counted = [right and bool(sample.images) for right, (sample, _) in zip(correct, graded, strict=True)]
    aligned = rap([each.revisit for _, each in graded], counted, [sample.cluster for sample, _ in graded])
    metrics = {
        "accuracy": fmean(correct) if graded else None,
        "rap": aligned.value if aligned else None,
        "reply_tokens": fmean(len(each.revisit) for _, each in graded) if graded else None,
        "items": len(graded),
    }
    return {f"eval/{part.task.name}/{name}": value for name, value in metrics.items()}


def _score(
    learner: Learner, part: Screened, indices: Sequence[int], style: str, decoding: Decoding
) -> Iterator[tuple[int, Scored]]:
    prompts = learner.encoder.prompts(requests_for(part.task, [part.samples[index] for index in indices], style))
    replies = [group[0].reply for group in learner.sample([Order(prompt, [decoding]) for prompt in prompts])]
    groups = [Group(p, [torch.tensor(reply.token_ids or (0,))]) for p, reply in zip(prompts, replies, strict=True)]
    # The published probe, whatever the recipe trains with, so that RAP compares across runs.
    for index, reply, columns in zip(indices, replies, learner.read(groups, Probe()), strict=True):
        correct = None if reply.error else part.task.grade(part.samples[index], reply).correct
        yield index, Scored(correct, columns["revisit"].tolist())
