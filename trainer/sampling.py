"""Replies from the policy in this process, by the harness's engine."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor

from recap_eval.models.hf.engine import Engine
from recap_eval.models.hf.families import Family
from recap_eval.models.hf.network import Network
from recap_eval.models.hf.tokens import CMA_DIGITS, Recorded
from recap_eval.trainer.encoding import Prompt, images_by_content, knowing, placeholder_tokens
from recap_eval.trainer.heads import ValueHeads
from recap_eval.trainer.packing import Columns, by_reply
from recap_eval.trainer.policy import revisit_signal
from recap_eval.trainer.recipe import Probe
from recap_eval.types import Decoding, Reply


class Order(NamedTuple):
    """A prompt, and a decoding for each reply that is wanted."""

    prompt: Prompt
    decodings: Sequence[Decoding]


class Drawn(NamedTuple):
    reply: Reply
    columns: Columns
    """For each token, its `sampler_logp` and, where the sampler could read them, its `revisit` and `value`."""


class LocalSampler(Network):
    """A network that never writes an image placeholder, and reads RECAP's values as it writes, to spare a pass."""

    def __init__(self, model: Any, family: Family, batch_size: int | None, value_heads: ValueHeads | None) -> None:
        super().__init__(model, family, (model.device, model.dtype))
        self.value_heads = value_heads
        self._value_columns = len(value_heads.bias) if value_heads else 0
        self._family, self._batch_size = family, batch_size or (64 if self.device.type == "cpu" else 256)
        self._banned = torch.tensor(placeholder_tokens(family.chat), dtype=torch.long, device=self.device)

    def logits(self, hidden: Tensor) -> Tensor:
        logits = super().logits(hidden).index_fill_(-1, self._banned, -torch.inf)
        if not self.value_heads:
            return logits
        return torch.cat([logits, self.value_heads.begin(self.decoder.norm(hidden))], -1)

    def sample(self, orders: Sequence[Order], probe: Probe | None = None) -> list[list[Drawn]]:
        """The engine traces the published signal only. For another probe, the replies come without `revisit`."""
        traces = probe is not None and (probe.signal, probe.layers, probe.heads) == ("cma", None, "mean")
        groups = [
            [
                replace(prompt.request, decoding=Recorded(**asdict(each), columns=self._value_columns), trace=traces)
                for each in wanted
            ]
            for prompt, wanted in orders
        ]
        self.family = knowing(self._family, images_by_content([order.prompt for order in orders]))
        engine = Engine(self, (request for group in groups for request in group), self._batch_size)
        replies = {id(request): reply for request, reply in engine.run()}
        self.family = self._family
        ordered = [replies[id(request)] for group in groups for request in group]
        drawn = map(Drawn, ordered, self._columns(ordered, probe if traces else None))
        return [[next(drawn) for _ in group] for group in groups]

    def _columns(self, replies: Sequence[Reply], probe: Probe | None) -> list[Columns]:
        # A failed reply stands as one token.
        failed = [[0.0] * (1 + self._value_columns)]
        rows = [reply.details.get("readings", failed) for reply in replies]
        lengths, readings = list(map(len, rows)), torch.tensor(list(chain.from_iterable(rows)))
        columns = {"sampler_logp": readings[:, 0]}
        if probe:
            cma = torch.tensor([each for reply in replies for each in reply.details.get("cma", [0.0])])
            columns["revisit"] = revisit = revisit_signal(cma.round(decimals=CMA_DIGITS), lengths, probe)
            if self.value_heads:
                inputs = readings[:, 1:].to(self.device), revisit.to(self.device)
                columns["value"] = self.value_heads.finish(*inputs, lengths).cpu()
        return by_reply(columns, lengths)
