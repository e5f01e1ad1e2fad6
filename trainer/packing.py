"""Several groups in one row with no padding, each as `prompt | reply | reply | ...`, so that a prompt runs once.

Each reply starts from its own copy of the prompt's last token, so its outputs line up with its tokens.
"""

from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.attention import sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from recap_eval.models.hf.engine import ATTENTION_KERNELS
from recap_eval.models.hf.network import Attend
from recap_eval.models.hf.probe import image_mass
from recap_eval.trainer.encoding import Prompt

Columns = dict[str, Tensor]
"""By name, a value for each token of a reply."""


def by_reply(columns: Columns, lengths: Sequence[int]) -> list[Columns]:
    """Cut the columns of replies laid end to end into each reply's own, on the CPU."""
    pieces = zip(*(each.cpu().split(list(lengths)) for each in columns.values()), strict=True)
    # A view would take all the other replies along to the other processes.
    return [{name: piece.clone() for name, piece in zip(columns, own, strict=True)} for own in pieces]


class Group(NamedTuple):
    prompt: Prompt
    replies: Sequence[Tensor]


class _Block:
    """One group's part of the row. Only attention sees its replies side by side, padded on the right."""

    def __init__(self, group: Group, image_token: int, device: torch.device) -> None:
        prompt, lengths = group.prompt, [len(reply) for reply in group.replies]
        self.sizes = len(prompt.tokens) - 1, sum(lengths)
        self.tokens = [prompt.tokens[:-1], *(torch.cat([prompt.tokens[-1:], each[:-1]]) for each in group.replies)]
        onward = prompt.positions.max() + torch.arange(max(lengths)).expand(*prompt.positions.shape[:-1], -1)
        onward[..., 0] = prompt.positions[..., -1]
        self.positions = [prompt.positions[..., :-1], *(onward[..., :length] for length in lengths)]

        places = pad_sequence(list(torch.arange(sum(lengths)).split(lengths)), batch_first=True, padding_value=-1)
        self._shape = places.shape
        self._spread = places.clamp(min=0).flatten().to(device)
        self._real = (places.flatten() >= 0).nonzero()[:, 0].to(device)
        self._mask = causal_lower_right(max(lengths), self.sizes[0] + max(lengths))
        is_image = torch.nn.functional.pad(prompt.tokens[:-1] == image_token, (0, max(lengths)))
        self._is_image = is_image.to(device).expand(len(lengths), -1)

    def attend(
        self, prompt: Sequence[Tensor], replies: Sequence[Tensor], scale: float, masses: list[Tensor] | None
    ) -> list[Tensor]:
        """Takes the queries, keys and values of both parts, each [tokens, heads, head size]."""
        query, key, value = (each.transpose(0, 1)[None] for each in prompt)
        first = scaled_dot_product_attention(query, key, value, is_causal=True, scale=scale, enable_gqa=True)
        query, *own = (each.index_select(0, self._spread).unflatten(0, self._shape).transpose(1, 2) for each in replies)
        key, value = (
            torch.cat([shared.expand(len(query), -1, -1, -1), each], 2)
            for shared, each in zip((key, value), own, strict=True)
        )
        rest = scaled_dot_product_attention(query, key, value, self._mask, scale=scale, enable_gqa=True)
        if masses is not None:
            masses.append(self._unpadded(image_mass(query, key, self._is_image, self._mask, scale)))
        return [first[0].transpose(0, 1), self._unpadded(rest)]

    def _unpadded(self, padded: Tensor) -> Tensor:
        return padded.transpose(1, 2).flatten(0, 1).index_select(0, self._real)


class Pack:
    def __init__(self, groups: Sequence[Group], image_token: int, device: torch.device) -> None:
        self._blocks = [_Block(group, image_token, device) for group in groups]
        self._sizes = [size for block in self._blocks for size in block.sizes]
        self.images = [group.prompt.images for group in groups if group.prompt.images]
        self.lengths = [len(reply) for group in groups for reply in group.replies]
        self.tokens = torch.cat([each for block in self._blocks for each in block.tokens]).to(device)
        self.positions = torch.cat([each for block in self._blocks for each in block.positions], -1).unsqueeze(-2)
        self.targets = torch.cat([reply for group in groups for reply in group.replies]).to(device)
        self.image_places = (self.tokens == image_token).nonzero()[:, 0]

    def reply_part(self, row: Tensor) -> Tensor:
        """[row tokens, ...] -> [reply tokens, ...]."""
        return torch.cat(row.split(self._sizes)[1::2])

    def attention(self, probed: Container[int], record: Callable[[Tensor], None]) -> Attend:
        """At each probed layer, `record` gets the replies' attention on the image, [reply tokens, heads]."""

        # Set in here, so that checkpointing repeats a layer on the same kernels.
        @sdpa_kernel(ATTENTION_KERNELS)
        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            pieces = list(
                zip(*(each[0].to(value.dtype).split(self._sizes) for each in (query, key, value)), strict=True)
            )
            masses: list[Tensor] | None = [] if layer in probed else None
            outputs = [
                output
                for block, prompt, replies in zip(self._blocks, pieces[::2], pieces[1::2], strict=True)
                for output in block.attend(prompt, replies, scale, masses)
            ]
            if masses:
                record(torch.cat(masses))
            return torch.cat(outputs)[None]

        return attend
