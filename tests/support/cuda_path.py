"""The CUDA path on the CPU: its kernel and its graphs are replaced by what they are defined to do."""

import torch

from recap_eval.models.hf import batch, kernels


def ragged_attention(query, key, value, query_starts, key_starts, longest, scale, keys_used=None, causal=False):
    assert query_starts.dtype == key_starts.dtype == torch.int32
    assert query_starts[-1] == len(query) and query_starts.diff().max() <= longest[0]
    used = key_starts.diff() if keys_used is None else keys_used
    assert (used <= key_starts.diff()).all() and used.max() <= longest[1]
    outputs = []
    for asking, start, count in zip(query.split(query_starts.diff().tolist()), key_starts, used, strict=False):
        heads_first = (
            each.transpose(0, 1) for each in (asking, key[start : start + count], value[start : start + count])
        )
        mask = torch.ones(len(asking), count, dtype=torch.bool).tril(int(count) - len(asking)) if causal else None
        output = torch.nn.functional.scaled_dot_product_attention(*heads_first, mask, scale=scale, enable_gqa=True)
        outputs.append(output.transpose(0, 1))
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
