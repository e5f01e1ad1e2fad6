"""Stage 2: GRPO, VPPO, RECAP, or an estimator of the user's own."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import fmean
from typing import Any, NamedTuple

import torch
from torch import Tensor

from recap_eval.errors import InputError, RunStopped
from recap_eval.files import digest
from recap_eval.runs.launcher import Team
from recap_eval.runs.settings import PathName
from recap_eval.trainer.credit import ESTIMATORS, METHODS, Rollout, assign_credit, describe, scored
from recap_eval.trainer.data import require_answers
from recap_eval.trainer.encoding import Prompt, blackened, requests_for
from recap_eval.trainer.learner import Learner
from recap_eval.trainer.loop import Metrics, Stage, Training, train
from recap_eval.trainer.losses import rl_terms
from recap_eval.trainer.packing import Columns, Group
from recap_eval.trainer.recipe import RlRecipe, load_recipe
from recap_eval.trainer.rewards import Rewards
from recap_eval.trainer.sampling import Order
from recap_eval.types import Decoding, Reply, Sample

# Kernels and dtypes move a token's log-probability by about 0.01. A mean gap above this is another model.
WIDEST_SAMPLER_GAP = 0.25

logger = logging.getLogger(__name__)


def train_rl(config: PathName | None = None, *, progress: bool = True, **settings: Any) -> Training:
    """Train `model` on `data` into `out`. `settings` override the recipe `config`. Repeating a call resumes it."""
    return train(Rl(load_recipe(RlRecipe, config, settings)), progress)


class Sampled(NamedTuple):
    prompt: Prompt
    rollouts: list[Rollout]

    @property
    def group(self) -> Group:
        return Group(self.prompt, [rollout.tokens for rollout in self.rollouts])


class Rl(Stage):
    recipe: RlRecipe

    def __init__(self, recipe: RlRecipe) -> None:
        super().__init__(recipe)
        self.updates, self._warned = recipe.updates_per_step, False
        self._rewards = Rewards(recipe.rewards, self.task, self.style)
        self.plugins = {name: plugin.origin for name, plugin in self._rewards.plugins.items()}
        self._estimator = None
        if recipe.method not in METHODS:
            plugin = ESTIMATORS.load(recipe.method, METHODS)
            self._estimator, self.plugins["method"] = plugin.value, plugin.origin
        self._probe = recipe.recap if recipe.uses("recap") or self._estimator else None
        if recipe.rewards.get("accuracy"):
            require_answers(self.samples, recipe.data)
        count = self.family.chat.config.get_text_config().num_hidden_layers
        if (layers := recipe.recap.layers) and not layers[0] < layers[1] <= count:
            raise InputError(f"recap.layers is {list(layers)}, and must be a range within the model's {count} layers.")

    def step(self, learner: Learner, team: Team, step: int, samples: Sequence[Sample], rate_factor: float) -> Metrics:
        rank, processes = team.share
        # Seeds follow from a prompt's place in the whole step, whichever process it falls to.
        seeds = [(self.recipe.seed, step, place) for place in range(rank, self.recipe.prompts_per_step, processes)]
        own = self._sample(learner, samples, seeds)
        self._measure(learner, own, seeds)

        groups = list(chain.from_iterable(zip(*team.gather([each.rollouts for each in own]), strict=True)))
        self._check(groups, step, team)
        assign_credit(groups, self.recipe, self._estimator)
        own = [Sampled(each.prompt, group) for each, group in zip(own, groups[rank::processes], strict=True)]
        return describe(groups) | self.learn(learner, team, own, rate_factor)

    def learn(self, learner: Learner, team: Team, own: Sequence[Sampled], rate_factor: float) -> Metrics:
        totals: Counter[str] = Counter()

        def loss(some: Sequence[Sampled]) -> Tensor:
            rollouts = [rollout for each in some for rollout in each.rollouts]
            columns = {
                name: torch.cat([rollout.columns[name] for rollout in rollouts]).to(learner.policy.network.device)
                for name in rollouts[0].columns
            }
            pack = learner.policy.pack([each.group for each in some])
            terms = rl_terms(learner.strategy.forward(pack, None, columns.get("revisit")), columns, self.recipe)
            totals.update(dict(zip(terms, torch.stack(list(terms.values())).tolist(), strict=True)))
            return terms["loss"]

        size = len(own) // self.updates
        norms = [learner.update(own[start : start + size], loss, rate_factor) for start in range(0, len(own), size)]
        shares = team.gather(totals)
        return {name: sum(each[name] for each in shares) / self.updates for name in totals} | {
            "grad_norm": fmean(norms)
        }

    def _sample(self, learner: Learner, samples: Sequence[Sample], seeds: Sequence[tuple[int, ...]]) -> list[Sampled]:
        recipe = self.recipe
        prompts = learner.encoder.prompts(requests_for(self.task, samples, self.style))

        def decoding(*seed: int) -> Decoding:
            own = int(digest(seed)[:12], 16)
            return Decoding(max_new_tokens=recipe.max_new_tokens, temperature=recipe.temperature, seed=own)

        decodings = [[decoding(*seed, number) for number in range(recipe.rollouts)] for seed in seeds]
        replies = learner.sample(list(map(Order, prompts, decodings)), self._probe)
        return [
            Sampled(prompt, [self._rollout(sample, *drawn) for drawn in group])
            for prompt, sample, group in zip(prompts, samples, replies, strict=True)
        ]

    def _rollout(self, sample: Sample, reply: Reply, columns: Columns) -> Rollout:
        reward, parts = self._rewards(sample, reply)
        # A failed reply keeps one token, of no weight, so that every process still makes the same passes.
        tokens = torch.tensor(reply.token_ids or (min(self.family.chat.end_tokens),))
        return Rollout(tokens, reward, reply.cut_off, parts, columns)

    def _measure(self, learner: Learner, own: Sequence[Sampled], seeds: Sequence[tuple[int, ...]]) -> None:
        """The passes without gradients that the method needs before its update."""
        recipe, groups = self.recipe, [each.group for each in own]

        def note(logp: str, readings: Sequence[Columns]) -> None:
            for rollout, columns in zip((r for each in own for r in each.rollouts), readings, strict=True):
                rollout.columns |= {logp if name == "logp" else name: values for name, values in columns.items()}

        probe = None if "revisit" in own[0].rollouts[0].columns else self._probe
        if probe or recipe.uses("vppo") or self.updates > 1 or recipe.server_url:
            note("old_logp", learner.read(groups, probe))
        if recipe.kl_weight:
            note("reference_logp", learner.read(groups, reference=True))
        if recipe.uses("vppo"):
            requests = [
                blackened(each.prompt.request, recipe.vppo, seed) for each, seed in zip(own, seeds, strict=True)
            ]
            prompts = learner.encoder.prompts(requests, keep=False)
            note("masked_logp", learner.read([Group(p, g.replies) for p, g in zip(prompts, groups, strict=True)]))

    def _check(self, groups: Sequence[Sequence[Rollout]], step: int, team: Team) -> None:
        if not (rollouts := scored(groups)):
            raise RunStopped(f"no reply of step {step} could be given a reward.")
        if self.recipe.server_url:
            gap = torch.cat([each.columns["old_logp"] - each.columns["sampler_logp"] for each in rollouts]).abs().mean()
            if gap > WIDEST_SAMPLER_GAP:
                raise RunStopped(
                    f"the server's log-probabilities are {gap:.2f} a token from the trainer's. "
                    "Serve the adapter's base model, with --logprobs-mode processed_logprobs."
                )
        alike = all(each.tokens.equal(group[0].tokens) for group in groups for each in group)
        if alike and team.leads and not self._warned:
            self._warned = True
            logger.warning("At step %d each prompt's replies are all the same. A higher temperature varies them.", step)
