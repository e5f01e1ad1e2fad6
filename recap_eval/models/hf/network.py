"""A loaded model, taken apart into the steps that the engine schedules."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from recap_eval.models.hf import kernels
from recap_eval.models.hf.families import Family, Images

Attend = Callable[[int, Tensor, Tensor, Tensor, float], Tensor]
"""(layer, query, key, value, scale) -> output. Every tensor is [batch, tokens, heads, head size]."""

DELEGATED = "recap_delegated"


def _delegated(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: None, **kwargs: Any
) -> tuple[Tensor, None]:
    query, key, value = (each.transpose(1, 2) for each in (query, key, value))
    return kwargs["attend"](module.layer_idx, query, key, value, kwargs["scaling"]), None


AttentionInterface.register(DELEGATED, _delegated)


class Network:
    """The model's own layers compute everything but attention, which each pass brings with it."""

    def __init__(self, model: Any, family: Family, trains_on: tuple[torch.device, torch.dtype] | None = None) -> None:
        """`trains_on` is where a model that learns computes. Its weights may be in float32, or not yet there."""
        self.model = model
        self.family = family
        self.decoder = model.get_decoder()
        self.config = self.decoder.config
        self.device: torch.device = trains_on[0] if trains_on else model.get_input_embeddings().weight.device
        self.dtype: torch.dtype = trains_on[1] if trains_on else model.dtype
        self.devices = {parameter.device for parameter in model.parameters()}
        self.config._attn_implementation = DELEGATED
        family.tune(model)
        (kernels.speed_up_training if trains_on else kernels.pack_linears)(model)
        # Across several devices, each layer has a hook that moves its inputs, which a new layer would lack.
        if (trains_on or len(self.devices) == 1) and kernels.has_flash(self.device, self.dtype):
            kernels.fuse_norms(model)

    def encode(self, images: Images) -> Tensor:
        """Image features, [image tokens, hidden]."""
        return self.family.encode(self.model, images).to(self.device, self.dtype)

    def embed(self, tokens: Tensor) -> Tensor:
        embeddings: Tensor = self.model.get_input_embeddings()(tokens)
        return embeddings

    def rotary(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        """Cosines and sines, [batch, tokens, head size]. Positions are always given, never kept on the model."""
        like = positions.new_empty(0, dtype=self.dtype, device=self.device)
        cos, sin = self.decoder.rotary_emb(like, positions.to(self.device))
        return cos, sin

    def forward(self, hidden: Tensor, rotary: tuple[Tensor, Tensor], attend: Attend) -> Tensor:
        """From embeddings to the last layer's output, both [batch, tokens, hidden]."""
        for layer in self.decoder.layers:
            hidden = layer(hidden, position_embeddings=rotary, attend=attend)
        return hidden

    def logits(self, hidden: Tensor) -> Tensor:
        logits: Tensor = self.model.get_output_embeddings()(self.decoder.norm(hidden))
        return logits.to(self.device)
