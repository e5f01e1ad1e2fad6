"""All that one process holds for training: the policy, its optimiser, its reference and its sampler."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from copy import deepcopy
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor

from recap_eval.models.checkpoint import Checkpoint
from recap_eval.models.hf.families import Family
from recap_eval.models.hf.network import Network
from recap_eval.models.hf.weights import DTYPES
from recap_eval.trainer.encoding import Encoder, placeholder_tokens
from recap_eval.trainer.heads import ValueHeads
from recap_eval.trainer.packing import Columns, Group, by_reply
from recap_eval.trainer.parallel import STRATEGIES, Place
from recap_eval.trainer.policy import Policy
from recap_eval.trainer.recipe import Probe, Recipe, RlRecipe
from recap_eval.trainer.sampling import Drawn, LocalSampler, Order
from recap_eval.trainer.server import ServerSampler
from recap_eval.trainer.weights import Weights

T = TypeVar("T")

# Not a .safetensors file, which vLLM would take for part of the model.
VALUE_HEADS = "value_heads.pt"


class Learner:
    def __init__(
        self, recipe: Recipe, checkpoint: Checkpoint, family: Family, place: Place, server: ServerSampler | None = None
    ) -> None:
        self._recipe, self._family, self._place = recipe, family, place
        self.weights = Weights(checkpoint, family.chat, recipe, place)
        model, rl = self.weights.model, recipe if isinstance(recipe, RlRecipe) else None
        self._reference = self._policy(self.weights.copy()) if rl and rl.kl_weight and not rl.lora_rank else None

        heads, value_rate = None, recipe.rate
        if rl and rl.uses("recap"):
            heads = ValueHeads(model.config.get_text_config().hidden_size, rl.recap).to(place.device)
            value_rate = recipe.rate if rl.recap.literal else rl.recap.value_learning_rate

        # The engine runs a different number of passes in each process, and in one dtype.
        shares = place.sharding == "none" and place.dtype == "float32"
        self._sampler: LocalSampler | ServerSampler | None = server
        if not server and (rl or recipe.evaluation):
            own_heads = heads and deepcopy(heads).requires_grad_(False)
            self._sampler = LocalSampler(model if shares else self.weights.copy(), family, recipe.batch_size, own_heads)
        self._sampler_is_behind = True

        self.policy = self._policy(model, heads)
        self.encoder = Encoder(self.policy.network, frozen_tower=not recipe.train_vision)
        if place.device.type != "cpu" if recipe.gradient_checkpointing is None else recipe.gradient_checkpointing:
            model.activation_checkpointing_enable()
            model.disable_input_require_grads()
        own_prompts = recipe.prompts_per_step // place.processes // (rl.updates_per_step if rl else 1)
        passes = ceil(own_prompts / recipe.prompts_per_pass)
        self.strategy = STRATEGIES[place.sharding](self.policy, recipe, place, value_rate, passes)

    def passes(self, items: Sequence[T]) -> list[Sequence[T]]:
        size = self._recipe.prompts_per_pass
        return [items[start : start + size] for start in range(0, len(items), size)]

    @torch.no_grad()
    def read(self, groups: Sequence[Group], probe: Probe | None = None, *, reference: bool = False) -> list[Columns]:
        """What the policy, or its reference, gives for each reply. Every process must bring as many groups."""
        forward = (reference and self._reference) or self.strategy.forward
        replies: list[Columns] = []
        with self.weights.as_at_the_start() if reference else nullcontext():
            for some in self.passes(groups):
                pack = self.policy.pack(some)
                replies += by_reply(forward(pack, probe), pack.lengths)
        return replies

    def update(self, items: Sequence[T], loss: Callable[[Sequence[T]], Tensor], rate_factor: float) -> float:
        self._sampler_is_behind = True
        return self.strategy.update(self.passes(items), loss, rate_factor)

    def sample(self, orders: Sequence[Order], probe: Probe | None = None) -> list[list[Drawn]]:
        """Replies under the present weights. Every process must call this."""
        assert self._sampler
        if self._sampler_is_behind:
            if isinstance(self._sampler, ServerSampler):
                self._sampler.receive(self.save_model)
            else:
                self._copy(self.weights.model, self._sampler.model)
                self._copy(self.policy.value_heads, self._sampler.value_heads)
            self._sampler_is_behind = False
        return self._sampler.sample(orders, probe)

    def save_model(self, folder: Path) -> None:
        """Every process must call this, and the first one writes."""
        trained: dict[Tensor, Tensor] = {}
        for weight in self.strategy.trained.values():
            whole = self.strategy.whole(weight)
            if self._place.rank == 0:
                trained[weight] = whole.cpu()
        if self._place.rank == 0:
            self.weights.save(folder, trained)
            if heads := self.policy.value_heads:
                torch.save(
                    {name: trained[each].clone() for name, each in heads.named_parameters()}, folder / VALUE_HEADS
                )

    def _copy(self, source: Any, target: Any) -> None:
        if source is not target:
            for name, weight in source.named_parameters():
                if weight.requires_grad:
                    target.get_parameter(name).copy_(self.strategy.whole(weight))

    def _policy(self, model: Any, heads: ValueHeads | None = None) -> Policy:
        network, recipe = Network(model, self._family, (self._place.device, DTYPES[self._place.dtype])), self._recipe
        if not isinstance(recipe, RlRecipe):
            return Policy(network, encodes=recipe.train_vision).eval()
        sampling: dict[str, Any] = {"banned": placeholder_tokens(self._family.chat), "temperature": recipe.temperature}
        return Policy(network, value_heads=heads, encodes=recipe.train_vision, **sampling).eval()
