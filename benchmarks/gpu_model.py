"""The models of the GPU benchmarks: random weights in Qwen2.5-VL-7B's shape, and our kernels for a peer's model.

python benchmarks/gpu_model.py FOLDER    saves the weights. Nothing is downloaded.
"""

import pydoc_data.topics
import sys
from contextlib import contextmanager
from pathlib import Path

import torch
from torch.nn.attention import sdpa_kernel
from transformers import AutoModelForImageTextToText

from recap_eval.models.hf.engine import ATTENTION_KERNELS
from recap_eval.models.hf.kernels import FLASH_WINDOWS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.tiny import qwen_7b_config, qwen_processor

MAX_PIXELS = 1280 * 28 * 28


def save_7b(folder):
    # Trained on English prose, so that a prompt has about as many tokens as the real tokenizer gives it.
    processor = qwen_processor(corpus=list(pydoc_data.topics.topics.values()), size=12000)
    processor.image_processor.size["longest_edge"] = MAX_PIXELS
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = AutoModelForImageTextToText.from_config(qwen_7b_config(processor), dtype=torch.bfloat16)
    # With an end token that is never likely, each reply runs to the length that a benchmark sets.
    with torch.no_grad():
        model.get_output_embeddings().weight[processor.tokenizer.eos_token_id] = 0
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@contextmanager
def our_attention_kernels(model):
    """Stands in for a user who has built flash-attn, so that a peer is not judged by its slowest install."""
    if model.config.model_type == "qwen2_5_vl":
        model.config.vision_config._attn_implementation = FLASH_WINDOWS
    with sdpa_kernel(ATTENTION_KERNELS):
        yield


if __name__ == "__main__":
    save_7b(sys.argv[1])
