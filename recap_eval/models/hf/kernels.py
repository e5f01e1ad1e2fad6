"""Faster kernels than PyTorch picks by itself. All use of its private operators is in this file."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

# With "flash" in the name, transformers passes the windows' bounds instead of looping over them.
FLASH_WINDOWS = "recap_flash_windows"
ON_X86 = torch.backends.cpu.get_cpu_capability().startswith("AVX") and torch.backends.mkldnn.is_available()
# In a smaller layer, the call to oneDNN costs more than it saves.
FEWEST_WEIGHTS = 2**15


def has_flash(device: torch.device, dtype: torch.dtype) -> bool:
    return (
        device.type == "cuda"
        and dtype in (torch.bfloat16, torch.float16)
        and torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(device) >= (8, 0)
    )


def ragged_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    query_starts: Tensor,
    key_starts: Tensor,
    longest: tuple[int, int],
    scale: float,
    keys_used: Tensor | None = None,
    causal: bool = False,
) -> Tensor:
    """Attention within each of several sequences laid end to end: [tokens, heads, head size].

    If it is `causal`, a sequence's queries are those of its last keys.
    """
    output: Tensor = torch.ops.aten._flash_attention_forward(
        query, key, value, query_starts, key_starts, *longest, 0.0, causal, False, scale=scale, seqused_k=keys_used
    )[0]
    return output


def _flash_windows(module: nn.Module, query: Tensor, key: Tensor, value: Tensor, **kwargs: Any) -> tuple[Tensor, None]:
    starts, longest = kwargs["cu_seq_lens_q"].to(query.device, torch.int32), int(kwargs["max_length_q"])
    query, key, value = (each[0].transpose(0, 1) for each in (query, key, value))
    return ragged_attention(query, key, value, starts, starts, (longest, longest), kwargs["scaling"]), None


AttentionInterface.register(FLASH_WINDOWS, _flash_windows)


class PackedLinear(nn.Module):
    """A float32 linear layer on oneDNN, with its weight laid out once for that library's kernels."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), 64)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")
        return outputs


class _Product(torch.autograd.Function):
    """`inputs @ weight.T` and both of its gradients on oneDNN."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(inputs if weight.requires_grad else None, weight)
        return _times_transposed(inputs, weight)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None]:
        inputs, weight = ctx.saved_tensors
        to_inputs, to_weight = ctx.needs_input_grad
        return (
            _times_transposed(gradient, weight.T) if to_inputs else None,
            _times_transposed(gradient.flatten(0, -2).T, inputs.flatten(0, -2).T) if to_weight else None,
        )


def _times_transposed(left: Tensor, right: Tensor) -> Tensor:
    product: Tensor = torch.ops.mkldnn._linear_pointwise(left, right, None, "none", [], "")
    return product


def trainable_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`torch.nn.functional.linear`, on oneDNN where that is faster."""
    if weight.numel() < FEWEST_WEIGHTS or not _suits_onednn(weight) or torch.is_autocast_enabled("cpu"):
        return nn.functional.linear(inputs, weight, bias)
    outputs: Tensor = _Product.apply(inputs, weight)
    return outputs if bias is None else outputs + bias


class TrainableLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return trainable_linear(input, self.weight, self.bias)


def _suits_onednn(holder: Any) -> bool:
    """On x86 processors oneDNN multiplies up to twice as fast as the default BLAS, and more in small batches."""
    return ON_X86 and holder.device.type == "cpu" and holder.dtype == torch.float32


def pack_linears(model: Any) -> None:
    if _suits_onednn(model):
        for name in [name for name, module in model.named_modules() if type(module) is nn.Linear]:
            model.set_submodule(name, PackedLinear(model.get_submodule(name)))


class FusedNorm(nn.RMSNorm):
    """One kernel, where transformers' RMS norm is eight. In 16 bits it also rounds once less."""

    def forward(self, x: Tensor) -> Tensor:
        # The kernel adds in float32 by itself, and takes a weight of its input's dtype only.
        with torch.autocast(x.device.type, enabled=False):
            return nn.functional.rms_norm(x, self.normalized_shape, self.weight.to(x.dtype), self.eps)


def fuse_norms(model: Any) -> None:
    for name, old in list(model.named_modules()):
        if type(old).__name__.endswith("RMSNorm"):
            fused = FusedNorm(old.weight.shape, old.variance_epsilon, device="meta")
            fused.weight = old.weight
            model.set_submodule(name, fused)


def speed_up_training(model: Any) -> None:
    """As `pack_linears`, but the weights stay as they are, to be trained and saved."""
    for module in model.modules():
        if type(module) is nn.Linear and module.in_features * module.out_features >= FEWEST_WEIGHTS:
            module.__class__ = TrainableLinear
