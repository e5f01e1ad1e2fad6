"""Several groups in one row with no padding, each as `prompt | reply | reply | ...`, so that a prompt runs once.

Each reply starts from its own copy of the prompt's last token, so its outputs line up with its tokens.
"""

from collections.abc import Callable, Container, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.attention import sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention

from recap_eval.models.hf import kernels
from recap_eval.models.hf.engine import ATTENTION_KERNELS
from recap_eval.models.hf.network import Attend
from recap_eval.models.hf.probe import as_values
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


class Pack:
    """The row is a series of spans: a prompt, which sees itself, or a reply, which sees its prompt and itself."""

    def __init__(self, groups: Sequence[Group], image_token: int, device: torch.device) -> None:
        tokens, positions, seen, replies = [], [], [], []
        end = 0
        for prompt, written in groups:
            lengths = [len(prompt.tokens) - 1, *map(len, written)]
            shared, *own = torch.arange(end, end := end + sum(lengths)).split(lengths)
            seen += [shared, *(torch.cat([shared, each]) for each in own)]
            replies += own
            tokens += [prompt.tokens[:-1], *(torch.cat([prompt.tokens[-1:], each[:-1]]) for each in written)]
            onward = prompt.positions.max() + torch.arange(max(lengths[1:])).expand(*prompt.positions.shape[:-1], -1)
            onward[..., 0] = prompt.positions[..., -1]
            positions += [prompt.positions[..., :-1], *(onward[..., : len(each)] for each in written)]

        self.images = [group.prompt.images for group in groups if group.prompt.images]
        self.lengths = list(map(len, replies))
        self.tokens, self._seen, self._replies = (torch.cat(each).to(device) for each in (tokens, seen, replies))
        self.positions = torch.cat(positions, -1).unsqueeze(-2)
        self.targets = torch.cat([reply for group in groups for reply in group.replies]).to(device)
        self.image_places = (self.tokens == image_token).nonzero()[:, 0]
        self._sees_image = self.tokens[self._seen] == image_token
        self._queries, self._keys = list(map(len, tokens)), list(map(len, seen))
        self._starts = [
            torch.tensor([0, *accumulate(each)], dtype=torch.int32, device=device)
            for each in (self._queries, self._keys)
        ]

    def reply_part(self, row: Tensor) -> Tensor:
        """[row tokens, ...] -> [reply tokens, ...]."""
        return row.index_select(0, self._replies)

    def attention(self, probed: Container[int], record: Callable[[Tensor], None]) -> Attend:
        """At each probed layer, `record` gets the replies' attention on the image, [reply tokens, heads]."""

        def attend(layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
            query = query[0].to(value.dtype)
            key, value = (each[0].to(value.dtype).index_select(0, self._seen) for each in (key, value))
            if layer in probed:
                with torch.no_grad():
                    output = self._in_spans(query, key, as_values(self._sees_image[:, None], key), scale)
                record(self.reply_part(output[..., 0]).float())
            return self._in_spans(query, key, value, scale)[None]

        return attend

    def _in_spans(self, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        """`key` and `value` hold what each span sees, end to end."""
        if kernels.has_flash(query.device, query.dtype):
            query_starts, key_starts = self._starts
            longest = max(self._queries), max(self._keys)
            return kernels.ragged_attention(query, key, value, query_starts, key_starts, longest, scale, causal=True)
        outputs = []
        for span in zip(query.split(self._queries), key.split(self._keys), value.split(self._keys), strict=True):
            query, key, value = (each.transpose(0, 1)[None] for each in span)
            mask = causal_lower_right(query.shape[2], key.shape[2])
            # Set in here, so that checkpointing repeats a layer on the same kernels.
            with sdpa_kernel(ATTENTION_KERNELS):
                output = scaled_dot_product_attention(query, key, value, mask, scale=scale, enable_gqa=True)
            outputs.append(output[0].transpose(0, 1))
        return torch.cat(outputs)
