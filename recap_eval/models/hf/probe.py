"""How much attention falls on the image, read on the fast kernels, with no attention matrix.

Attention is a weighted mean of its values. With 1 as every image key's value and 0 as every other's, that mean is
the weight on the image.
"""

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


def middle_layers(count: int) -> range:
    """The layers that cross-modal attention (CMA) is averaged over: the middle third, counted from 0."""
    return range(count // 3, max(2 * count // 3, 1))


def as_values(is_image: Tensor, keys: Tensor) -> Tensor:
    """The fast kernels want values as wide as the keys. `is_image` broadcasts to the keys' other dimensions."""
    return is_image.to(keys)[..., None].expand_as(keys).contiguous()


@torch.no_grad()
def image_mass(query: Tensor, keys: Tensor, is_image: Tensor, mask: Tensor | None, scale: float | None) -> Tensor:
    """Each query's attention on the image keys, as float32 [batch, heads, queries].

    `query` is [batch, heads, queries, head size], `keys` is [batch, key heads, keys, head size] and `is_image` is
    [batch, keys]. `mask` is anything that SDPA takes, such as `causal_lower_right`. None hides no key.
    """
    output = scaled_dot_product_attention(
        query, keys, as_values(is_image[:, None], keys), mask, scale=scale, enable_gqa=True
    )
    return output[..., 0].to(torch.float32, copy=True)
