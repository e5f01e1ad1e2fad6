"""Stage 1: fine-tuning on worked replies."""

import logging
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from recap_eval.errors import InputError
from recap_eval.runs.launcher import Team, launched_share
from recap_eval.runs.settings import PathName
from recap_eval.trainer.encoding import ReplyEncoder, requests_for
from recap_eval.trainer.learner import Learner
from recap_eval.trainer.loop import Metrics, Stage, Training, train
from recap_eval.trainer.packing import Group
from recap_eval.trainer.recipe import Recipe, load_recipe
from recap_eval.types import Sample

ANSWER_LINE = {"en": "Answer: {}", "zh": "答案：{}"}

logger = logging.getLogger(__name__)


def train_sft(config: PathName | None = None, *, progress: bool = True, **settings: Any) -> Training:
    """Fine-tune `model` on `data` into `out`. `settings` override the recipe `config`. Repeating a call resumes it."""
    return train(Sft(load_recipe(Recipe, config, settings)), progress)


class Sft(Stage):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self._encode = ReplyEncoder(self.family.chat)
        bare = [sample for sample in self.samples if not sample.meta["response"]]
        if bare and (len(bare) < len(self.samples) or bare[0].answer is None):
            raise InputError(f"item {bare[0].id} of {recipe.data} has no `response` to learn from.")
        if bare and launched_share().rank == 0:
            logger.warning("%s has no `response` column, so the model learns to give the answer alone.", recipe.data)

    def reply_tokens(self, sample: Sample) -> int:
        return len(self._reply(sample))

    def step(self, learner: Learner, team: Team, step: int, samples: Sequence[Sample], rate_factor: float) -> Metrics:
        prompts = learner.encoder.prompts(requests_for(self.task, samples, self.style))
        groups = [Group(prompt, [self._reply(sample)]) for prompt, sample in zip(prompts, samples, strict=True)]
        tokens, losses = sum(team.gather(sum(len(group.replies[0]) for group in groups))), []

        def loss(some: Sequence[Group]) -> Tensor:
            value: Tensor = -learner.strategy.forward(learner.policy.pack(some))["logp"].sum() / tokens
            losses.append(value.detach())
            return value

        norm = learner.update(groups, loss, rate_factor)
        total = sum(team.gather(float(sum(losses))))
        return {"loss": total, "grad_norm": norm, "reply_tokens": tokens / self.recipe.prompts_per_step}

    def _reply(self, sample: Sample) -> Tensor:
        form = ANSWER_LINE[sample.language] if self.style == "cot" else "{}"
        return self._encode(sample.meta["response"] or form.format(sample.answer))
