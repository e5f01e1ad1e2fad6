"""Reading attention on the image as the engine works: in a prefill, and in a decoding step."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention

from recap_eval.models.hf.probe import image_mass, middle_layers


class Watcher:
    """Watches the last `outputs` queries of one pass: in the middle layers or, for a replay, in all."""

    def __init__(self, is_image: Tensor, outputs: int, layers: int, *, replay: bool) -> None:
        self.is_image = is_image
        self._outputs, self._middle, self._replay = outputs, middle_layers(layers), replay
        self._mask = causal_lower_right(outputs, len(is_image)) if outputs > 1 else None
        self.masses: dict[int, Tensor] = {}
        """By layer, [heads, outputs]."""
        self.queries: dict[int, Tensor] = {}
        """A replay's scaled queries in the middle layers, [heads, outputs, head size]."""
        self.image_keys: dict[int, Tensor] | None = None
        """Given a dict, it is filled with those layers' image keys, [key heads, image tokens, head size]."""

    def __call__(self, layer: int, query: Tensor, keys: Tensor, scale: float) -> None:
        if not (self._replay or layer in self._middle):
            return
        query, is_image = query[:, :, -self._outputs :], self.is_image.to(query.device)
        self.masses[layer] = image_mass(query, keys, is_image[None], self._mask, scale)[0].to(self.is_image.device)
        if self._replay and layer in self._middle:
            self.queries[layer] = query[0] * scale
            if self.image_keys is not None:
                self.image_keys[layer] = keys[0][:, is_image]

    def cma(self) -> list[float]:
        return torch.stack([self.masses[layer] for layer in self._middle]).mean((0, 1)).tolist()


def make_watchers(
    is_image: Tensor, passes: Sequence[tuple[Tensor, int]], layers: int, *, replay: bool
) -> list[Watcher]:
    """One for each pass. Each pass holds the one before it, and `is_image` is that of the last."""
    watchers = [Watcher(is_image[: len(tokens)], outputs, layers, replay=replay) for tokens, outputs in passes]
    watchers[0].image_keys = {}
    return watchers


class Marks:
    """Which of the cache's tokens are image tokens, in the form of values for the probe, and the queries it awaits.

    The probe reads several decoding steps at once, since its cost is that of reading the keys.
    """

    def __init__(self, layers: Sequence[Tensor], heads: int) -> None:
        """`layers` are the cache's blocks, and `heads` is the number of query heads."""
        self._layers, self._group = layers, heads // layers[0].shape[3]
        self._blocks = {block.device: block.new_zeros(0, 0, 1, block.shape[-1]) for block in layers}
        self._device = layers[0].device
        self._steps: list[tuple[Tensor, list[Tensor]]] = []
        self.resize()

    def resize(self) -> None:
        """Follow the cache's shape."""
        _, rows, width, key_heads, size = self._layers[0].shape
        for device, old in self._blocks.items():
            self._blocks[device] = old.new_zeros(rows, width, 1, size)
            self._blocks[device][: len(old), : old.shape[1]] = old[:rows, :width]
        # A CUDA graph gives back one tensor, the logits, so a step leaves its queries here.
        self._queries = {
            layer: self._layers[layer].new_zeros(rows, key_heads, self._group, size)
            for layer in middle_layers(len(self._layers))
        }

    def set(self, rows: slice, is_image: Tensor) -> None:
        for block in self._blocks.values():
            block[rows] = 0
            block[rows, : len(is_image)] = is_image.to(block)[:, None, None]

    def move(self, source: int, target: int) -> None:
        for block in self._blocks.values():
            block[target] = block[source]

    def is_image(self, rows: int, width: int) -> Tensor:
        return self._blocks[self._device][:rows, :width, 0, 0] > 0

    def note(self, layer: int, queries: Tensor, scale: float) -> None:
        """`queries` is [rows, key heads, group, head size]."""
        if layer in self._queries:
            self._queries[layer][: len(queries)], self._scale = queries, scale

    def keep_step(self, mask: Tensor) -> None:
        """Keep the queries of the step just taken, with the keys that they saw, [rows, keys]."""
        self._steps.append((mask, [each[: len(mask)].clone() for each in self._queries.values()]))

    def cma(self) -> Tensor:
        """[rows, steps], for the steps kept since the last call."""
        masks, queries = zip(*self._steps, strict=True)
        self._steps, masses, (rows, width) = [], [], masks[0].shape
        mask = torch.stack(masks, 1).repeat_interleave(self._group, 1)[:, None]
        for layer, asked in zip(self._queries, zip(*queries, strict=True), strict=True):
            keys = self._layers[layer][0, :rows, :width].transpose(1, 2)
            values = self._blocks[keys.device][:rows, :width].transpose(1, 2).expand_as(keys)
            output = scaled_dot_product_attention(
                torch.cat(asked, 2), keys, values, mask.to(keys.device), scale=self._scale
            )
            masses.append(output[..., 0].to(self._device))
        return torch.unflatten(torch.stack(masses), 3, (-1, self._group)).mean((0, 2, 4), dtype=torch.float32)
