"""The transformers back end against plain `generate()` on a GPU, with random weights in Qwen2.5-VL-7B's shape.

python benchmarks/gpu.py [--task hallusionbench --data FOLDER] [--model FOLDER]

Nothing is downloaded. Both sides read the same image files and are timed with their weights already loaded.
"""

import argparse
import random
import tempfile
import time
from contextlib import nullcontext
from itertools import product
from pathlib import Path

import torch
from gpu_model import our_attention_kernels, save_7b
from measure import row
from plain_generate import generate
from transformers import AutoModelForImageTextToText, AutoProcessor

from recap_eval.images import ImageSource
from recap_eval.lookahead import in_threads
from recap_eval.models.backends import open_model
from recap_eval.models.base import ModelOptions
from recap_eval.runs.plan import load_parts
from recap_eval.runs.settings import Settings
from recap_eval.tasks import prompts
from recap_eval.types import Decoding, Request

WORKLOADS = {
    "fixed": lambda lengths: 96,
    "mixed": lambda lengths: min(512, 1 + int(lengths.lognormvariate(4.7, 0.7))),
}


def write_items(task, data, folder):
    (part,), _ = load_parts(Settings(tasks=(task,), data=data))
    files = {}
    for sample in part.samples:
        if sample.images and sample.images not in files:
            files[sample.images] = folder / f"{len(files)}.png"
            sample.images[0].load().image.save(files[sample.images])
    items = [{"image": files[each.images], "text": prompts.render(each, "cot")} for each in part.samples if each.images]
    return sorted(items, key=lambda item: item["image"])


def ours(model, items, trace=False):
    by_file = {}
    for item in items:
        by_file.setdefault(item["image"], []).append(item)

    def requests(path):
        picture = ImageSource.from_file(path).load()
        return [
            Request((picture, each["text"]), Decoding(max_new_tokens=each["max_new_tokens"]), trace=trace)
            for each in by_file[path]
        ]

    drawn = (request for group in in_threads(requests, by_file) for request in group)
    return [reply.token_ids for _, reply in model.answer(drawn)]


def timed(function, *arguments):
    torch.cuda.empty_cache()
    start = time.perf_counter()
    tokens = sum(map(len, function(*arguments)))
    return time.perf_counter() - start, tokens


def with_lengths(items, workload):
    """Random weights never end a reply, so each one's length is set instead."""
    lengths = random.Random(0)
    return [item | {"max_new_tokens": WORKLOADS[workload](lengths)} for item in items]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="synthetic")
    parser.add_argument("--data")
    parser.add_argument("--model", help="a checkpoint to use instead")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--batch-sizes", type=int, nargs="*", default=[32, 74, 147])
    parser.add_argument("--stock", action="store_true", help="leave generate() its own attention kernels")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        items = write_items(options.task, options.data, Path(scratch))
        folder = options.model or save_7b(f"{scratch}/model")
        workloads = {name: with_lengths(items, name) for name in options.workloads}
        first, seconds = [items[0] | {"max_new_tokens": 16}], {}
        print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, {len(items)} questions")

        model = open_model(folder, ModelOptions(backend="transformers"))
        ours(model, first, trace=True)
        for name, workload in workloads.items():
            seconds[name], tokens = timed(ours, model, workload)
            traced, _ = timed(ours, model, workload, True)
            row(f"GPU, {name} lengths, with --trace", traced, "without", seconds[name], note=f"{tokens:,} tokens")
        model.close()

        plain = AutoModelForImageTextToText.from_pretrained(folder, dtype=torch.bfloat16, device_map="cuda")
        processor = AutoProcessor.from_pretrained(folder)
        with nullcontext() if options.stock else our_attention_kernels(plain):
            generate(plain, processor, first, 1)
            for (name, workload), batch_size in product(workloads.items(), options.batch_sizes):
                job, peer = f"GPU, {name} lengths", f"generate(), batch {batch_size}"
                try:
                    row(job, seconds[name], peer, timed(generate, plain, processor, workload, batch_size)[0])
                except torch.OutOfMemoryError:
                    row(job, seconds[name], peer, note="out of memory")


if __name__ == "__main__":
    main()
