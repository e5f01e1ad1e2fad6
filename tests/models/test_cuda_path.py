"""The CUDA path's bookkeeping, on the CPU: its kernel and its graphs are replaced by what they are defined to do."""

from dataclasses import replace
from math import inf

import pytest
import torch

from recap_eval.models.hf import batch, kernels
from recap_eval.types import Intervention
from support.generation import mixed_requests, replies
from support.tiny import FAMILIES


def ragged_attention(query, key, value, query_starts, key_starts, longest, scale, keys_used=None):
    assert query_starts.dtype == key_starts.dtype == torch.int32
    assert query_starts[-1] == len(query) and query_starts.diff().max() <= longest[0]
    used = key_starts.diff() if keys_used is None else keys_used
    assert (used <= key_starts.diff()).all() and used.max() <= longest[1]
    outputs = []
    for asking, start, count in zip(query.split(query_starts.diff().tolist()), key_starts, used, strict=False):
        heads_first = (
            each.transpose(0, 1) for each in (asking, key[start : start + count], value[start : start + count])
        )
        outputs.append(torch.nn.functional.scaled_dot_product_attention(*heads_first, scale=scale).transpose(0, 1))
    return torch.cat(outputs)


class Replays:
    """Like a graph, it keeps the first function of each size, with all that this has closed over."""

    def __init__(self, device):
        self.forget()

    def forget(self):
        self.functions = {}

    def run(self, function, *inputs):
        return self.functions.setdefault(len(inputs[0]), function)(*inputs)


def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(kernels, "has_flash", lambda device, dtype: True)
    monkeypatch.setattr(kernels, "ragged_attention", ragged_attention)
    monkeypatch.setattr(batch, "Graphs", Replays)
    monkeypatch.setattr(batch, "CPU_STEPS", batch.GPU_STEPS)


@pytest.mark.parametrize("family", FAMILIES)
def test_bursts_of_padded_steps_give_the_same_replies(tiny, family, monkeypatch):
    requests = mixed_requests(30) + mixed_requests(5)
    expected = replies(tiny(family), requests)
    as_on_a_gpu(monkeypatch)
    assert replies(tiny(family), requests, batch_size=18) == expected


@pytest.mark.parametrize("intervention", [None, Intervention((0, 3, 9), -inf)])
def test_a_burst_is_traced_as_its_steps_are_one_by_one(tiny, intervention, monkeypatch):
    requests = mixed_requests(20) + [
        replace(each, trace=number % 4 > 0, intervention=intervention) for number, each in enumerate(mixed_requests(30))
    ]
    expected = [reply.trace for reply in replies(tiny("qwen2_5_vl"), requests)]
    assert any(trace and max(trace.cma) > 0.1 for trace in expected)
    as_on_a_gpu(monkeypatch)
    for reply, trace in zip(replies(tiny("qwen2_5_vl"), requests, batch_size=18), expected, strict=True):
        assert (reply.trace and reply.trace.cma) == (trace and pytest.approx(trace.cma, abs=1e-5))
