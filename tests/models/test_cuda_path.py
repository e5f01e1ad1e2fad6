"""The bookkeeping of the CUDA path, on the CPU."""

from dataclasses import replace
from math import inf

import pytest
import torch

from recap_eval.models.hf.kernels import ragged_attention
from recap_eval.types import Intervention
from support.cuda_path import as_on_a_gpu
from support.generation import mixed_requests, replies
from support.tiny import FAMILIES


def test_this_torch_takes_our_calls_of_its_private_flash_operator():
    """Tensors without data reach the operator's signature, shapes and gradient, though not its kernel."""
    query, key = (
        torch.empty(*shape, 64, dtype=torch.bfloat16, device="meta", requires_grad=True) for shape in [(10, 8), (20, 2)]
    )
    starts, used = torch.empty(5, dtype=torch.int32, device="meta").split([3, 2])
    assert ragged_attention(query, key, key, starts, starts, (6, 12), 0.1, keys_used=used).shape == query.shape
    ragged_attention(query, key, key, starts, starts, (6, 12), 0.1, causal=True).sum().backward()
    assert (query.grad.shape, key.grad.shape) == (query.shape, key.shape)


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


def test_replies_to_one_prompt_share_its_prefill_and_stay_their_own(tiny, monkeypatch):
    requests = [
        replace(each, decoding=replace(each.decoding, temperature=1, seed=seed), trace=seed > 1)
        for each in mixed_requests(12)
        for seed in range(5)
    ]
    expected = replies(tiny("qwen2_5_vl"), requests, batch_size=1)
    as_on_a_gpu(monkeypatch)
    for reply, alone in zip(replies(tiny("qwen2_5_vl"), requests, batch_size=18), expected, strict=True):
        assert reply.token_ids == alone.token_ids
        assert (reply.trace and reply.trace.cma) == (alone.trace and pytest.approx(alone.trace.cma, abs=1e-5))
