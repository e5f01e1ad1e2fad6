"""Keys and values of the prompts in flight, and the two kinds of attention over them."""

from collections.abc import Sequence
from typing import NamedTuple

import psutil
import torch
from torch import Tensor
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention

from recap_eval.models.hf import kernels
from recap_eval.models.hf.network import Attend, Network
from recap_eval.models.hf.steering import Steering
from recap_eval.models.hf.watching import Marks, Watcher


class Segment(NamedTuple):
    """One prompt of a prefill. Its first `start` tokens are those of the prompt before it."""

    start: int
    end: int
    rows: slice | None
    """Where decoding goes on, if it does: one row for each reply to this prompt."""
    watcher: Watcher | None = None


def bucket(size: int) -> int:
    """Round up to 1, 2, 3, 4, 6, 8, 12, 16, 24..., so that shapes seldom change."""
    power = 1 << (size - 1).bit_length()
    return power * 3 // 4 if power * 3 // 4 >= size else power


class Cache:
    """Per layer, a [2, rows, width, heads, head size] block for decoding, and one more row for the last prompt.

    Every prompt is computed in that last row, where the start that it shares with the one before already stands.
    """

    def __init__(self, network: Network) -> None:
        layers = network.decoder.layers
        shape = (network.config.num_key_value_heads, layers[0].self_attn.head_dim)
        devices = [layer.input_layernorm.weight.device for layer in layers]
        self._rows = [torch.zeros(2, 0, 0, *shape, dtype=network.dtype, device=device) for device in devices]
        self._last = [torch.zeros(2, 1, 0, *shape, dtype=network.dtype, device=device) for device in devices]
        self._heads = network.config.num_attention_heads
        self._flash = kernels.has_flash(network.device, network.dtype)
        self.marks: Marks | None = None
        """Kept from the first request that is traced or steered."""
        token_bytes = 2 * shape[0] * shape[1] * network.dtype.itemsize
        self._most_tokens: int = min(_spare_bytes(each) // (token_bytes * devices.count(each)) for each in devices)

    @property
    def shape(self) -> tuple[int, int]:
        return self._rows[0].shape[1], self._rows[0].shape[2]

    def could_hold(self, rows: int, width: int) -> bool:
        return bucket(rows) * bucket(width) <= self._most_tokens

    def reserve(self, rows: int, width: int) -> None:
        """Make room for that many rows of that many tokens, keeping what they hold."""
        if rows <= self.shape[0] and width <= self.shape[1]:
            return
        roomy = max(rows, self.shape[0]), max(width, self.shape[1])
        _resize(self._rows, *(roomy if self.could_hold(*roomy) else (rows, width)))
        if self.marks:
            self.marks.resize()

    def mark(self, rows: slice, is_image: Tensor) -> None:
        self.marks = self.marks or Marks(self._rows, self._heads)
        self.marks.set(rows, is_image)

    def move(self, source: int, target: int, length: int) -> None:
        for block in self._rows:
            block[:, target, :length] = block[:, source, :length]
        if self.marks:
            self.marks.move(source, target)

    def wipe(self) -> None:
        """Masked entries are still multiplied, so a NaN in one would spread to later prompts."""
        for block in self._rows:
            block.nan_to_num_(0, 0, 0)

    def prefill(self, segments: Sequence[Segment]) -> Attend:
        """Attention for the new tokens of several prompts, laid end to end in one row."""
        longest = max(segment.end for segment in segments)
        if longest > self._last[0].shape[2]:
            _resize(self._last, 1, longest)
        lengths = [end - start for start, end, *_ in segments]
        masks = [causal_lower_right(end - start, end) for start, end, *_ in segments]

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            last, outputs = self._last[layer], []
            keys, values = last.transpose(2, 3)
            queries, entries = query.transpose(1, 2).split(lengths, 2), torch.stack([key, value]).split(lengths, 2)
            for (start, end, rows, watch), mask, asking, entry in zip(segments, masks, queries, entries, strict=True):
                last[:, :, start:end] = entry
                outputs.append(
                    scaled_dot_product_attention(
                        asking, keys[:, :, :end], values[:, :, :end], mask, scale=scale, enable_gqa=True
                    ).transpose(1, 2)
                )
                if watch:
                    watch(layer, asking, keys[:, :, :end], scale)
                if rows:
                    self._rows[layer][:, rows, :end] = last[:, :, :end]
            return torch.cat(outputs, 1)

        return attend

    def mask(self, lengths: Tensor, longest: int, steering: Steering | None) -> Tensor:
        """[rows, keys]: what a decoding step's new tokens see or, in a steered step, the bias on their logits."""
        visible = torch.arange(longest, device=lengths.device) <= lengths[:, None]
        return steering.mask(visible, self.marks.is_image(*visible.shape)) if steering and self.marks else visible

    def step(self, lengths: Tensor, longest: int, steering: Steering | None = None) -> Attend:
        """Attention for one new token in each of the first rows, which hold `lengths` tokens so far."""
        count, width = len(lengths), self.shape[1]
        group = self._heads // self._rows[0].shape[3]
        steps = torch.arange(count + 1, device=lengths.device, dtype=torch.int32)
        rows, bounds, used = steps[:-1].long(), (steps * group, steps * width), (lengths + 1).int()
        # The flash kernel takes no bias, so a steered step goes without it.
        mask = None if self._flash and not steering else self.mask(lengths, longest, steering)

        def weigh(grouped: Tensor, keys: Tensor, values: Tensor, scale: float) -> Tensor:
            device = grouped.device
            if mask is not None:
                keys, values = (each[:count, :longest].transpose(1, 2) for each in (keys, values))
                return scaled_dot_product_attention(grouped, keys, values, mask[:, None, None].to(device), scale=scale)
            keys, values = keys.flatten(0, 1), values.flatten(0, 1)
            query_starts, key_starts = (each.to(device) for each in bounds)
            flat = grouped.transpose(1, 2).flatten(0, 1)
            output = kernels.ragged_attention(
                flat, keys, values, query_starts, key_starts, (group, width), scale, used.to(device)
            )
            return torch.unflatten(output, 0, (count, group)).transpose(1, 2)

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            block, device = self._rows[layer], query.device
            block[:, rows.to(device), lengths.to(device)] = torch.stack([key[:, 0], value[:, 0]])
            keys, values = block
            # The query heads that share a key head act as a sequence of queries, so no key is copied.
            grouped = query.reshape(count, key.shape[2], -1, query.shape[3])
            if self.marks:
                self.marks.note(layer, grouped, scale)
            output = weigh(grouped, keys, values, scale)
            return steering.silence(layer, output) if steering else output

        return attend


def _resize(blocks: list[Tensor], rows: int, width: int) -> None:
    """One layer at a time, so that the old and the new cache are never both held whole."""
    for layer, old in enumerate(blocks):
        blocks[layer] = old.new_zeros(2, bucket(rows), bucket(width), *old.shape[3:])
        blocks[layer][:, : old.shape[1], : old.shape[2]] = old[:, : bucket(rows), : bucket(width)]


def _spare_bytes(device: torch.device) -> int:
    """The memory that the cache may take. The rest is for activations and, off the GPU, other programs."""
    if device.type != "cuda":
        return int(psutil.virtual_memory().available * 0.5)
    idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return int((torch.cuda.mem_get_info(device)[0] + idle) * 0.75)
