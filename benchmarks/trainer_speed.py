"""A whole RL step against TRL's GRPOTrainer: the same model, data and settings, each in a process of its own.

    python benchmarks/trainer_speed.py smolvlm     SmolVLM-256M with LoRA, one tile, 64-token replies
    python benchmarks/trainer_speed.py qwen        a small Qwen2.5-VL, 1,000-token prompts, 256-token replies
    python benchmarks/trainer_speed.py 7b --device cuda    the same in Qwen2.5-VL-7B's shape, with LoRA

Weights are random. Every step has new images, and every batch runs to the limit. On the CPU a step has one prompt and
is timed in CPU seconds on one thread. On a GPU it has four, in bfloat16.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

from measure import row

sys.path.append(str(Path(__file__).parents[1] / "tests"))

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
SETTINGS = {
    "smolvlm": {"max_new_tokens": 64, "lora_rank": 8},
    # TRL trains the tower in a full fine-tune, so we do too.
    "qwen": {"max_new_tokens": 256, "train_vision": True},
    "7b": {"max_new_tokens": 256, "lora_rank": 16, "gradient_checkpointing": True},
}
SHARED = {"rollouts": 8, "kl_weight": 0.04, "gradient_checkpointing": False}
DEVICES = {"cpu": {"prompts_per_step": 1}, "cuda": {"prompts_per_step": 4, "dtype": "bfloat16"}}


def parity(sample, reply):
    return sum(reply.token_ids) % 2


def save_model(name, folder):
    import torch
    import transformers as tf
    from gpu_model import save_7b

    from support import tiny

    if name == "7b":
        save_7b(folder)
        return
    torch.manual_seed(0)
    if name == "smolvlm":
        model = tf.AutoModelForImageTextToText.from_config(tf.AutoConfig.from_pretrained(SMOLVLM), dtype=torch.float32)
        processor = tf.AutoProcessor.from_pretrained(SMOLVLM, do_image_splitting=False, size={"longest_edge": 512})
    else:
        processor = tiny.qwen_processor()
        rope = {"rope_type": "default", "rope_theta": 1e6, "mrope_section": [8, 12, 12]}
        text = {"hidden_size": 448, "intermediate_size": 2368, "num_hidden_layers": 6, "num_attention_heads": 7}
        text |= {"num_key_value_heads": 1, "vocab_size": 19008, "rope_parameters": rope, "initializer_range": 0.02}
        vision = {"depth": 4, "hidden_size": 160, "intermediate_size": 432, "num_heads": 2, "out_hidden_size": 448}
        config = tiny.qwen_config(processor, text, vision | {"fullatt_block_indexes": [3]})
        model = tf.AutoModelForImageTextToText.from_config(config)
    # An end token that is never written.
    processor.tokenizer.eos_token = "<row_6_col_6>" if name == "smolvlm" else "<|video_pad|>"
    model.generation_config.eos_token_id = processor.tokenizer.eos_token_id
    model.save_pretrained(folder)
    processor.save_pretrained(folder)


def prepare(given, folder):
    from support.generation import picture
    from support.runs import write_rows

    if not given.checkpoint:
        save_model(given.model, folder / "model")
    count = given.steps * DEVICES[given.device]["prompts_per_step"]
    for number in range(count):
        picture(840, 840, number).image.save(folder / f"{number}.png")
    rows = [{"question": "What is shown?", "answer": "colours", "image": f"{n}.png"} for n in range(count)]
    write_rows(folder / "data.jsonl", rows)


def measure(given, tool, folder):
    from recap_eval.cli import prepare_process

    prepare_process()
    import torch

    from recap_eval.trainer.loop import train
    from recap_eval.trainer.recipe import RlRecipe
    from recap_eval.trainer.rl import Rl

    places = {"model": given.checkpoint or folder / "model", "data": folder / "data.jsonl", "out": folder / tool}
    settings = {key: str(path) for key, path in places.items()} | SHARED | SETTINGS[given.model]
    settings |= DEVICES[given.device] | {"device": given.device, "steps": given.steps}
    settings["prompts_per_pass"] = given.prompts_per_pass
    method = "recap" if tool == "recap" else "grpo"
    stage = Rl(RlRecipe(method=method, rewards={f"{__file__}:parity": 1}, **settings))
    seconds, step = [], stage.step

    def clock():
        if given.device == "cpu":
            return process_time()
        torch.cuda.synchronize()
        return perf_counter()

    def timed(*arguments):
        started = clock()
        metrics = step(*arguments)
        seconds.append(clock() - started)
        return metrics

    if tool == "trl":
        from gpu_model import our_attention_kernels
        from transformers import TrainerCallback

        from support.trl_peer import trl_trainer

        class Timer(TrainerCallback):
            def on_step_begin(self, *_, **__):
                self.started = clock()

            def on_step_end(self, *_, **__):
                seconds.append(clock() - self.started)

        peer = trl_trainer(stage, folder / tool, lambda tokens: sum(tokens) % 2, logging_steps=1)
        peer.add_callback(Timer())
        with nullcontext() if given.stock or given.device == "cpu" else our_attention_kernels(peer.model):
            peer.train()
        tokens = peer.state.log_history[0]["completions/mean_length"]
    else:
        stage.step = timed
        tokens = train(stage, progress=False).metrics[0]["reply_tokens"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    memory = (peak if given.device == "cpu" else torch.cuda.max_memory_allocated()) / 2**30
    found = {"seconds": [round(each, 3) for each in seconds], "GiB": round(memory, 2), "reply_tokens": tokens}
    (folder / f"{tool}.json").write_text(json.dumps(found))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", choices=SETTINGS)
    parser.add_argument("--device", choices=DEVICES, default="cpu")
    parser.add_argument("--checkpoint", help="a checkpoint to use instead")
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--prompts-per-pass", type=int, default=1)
    parser.add_argument("--stock", action="store_true", help="on a GPU, leave TRL its own attention kernels")
    parser.add_argument("--tools", nargs="+", default=["trl", "grpo", "recap"], choices=["trl", "grpo", "recap"])
    parser.add_argument("--part", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.part:
        part, folder = given.part[0], Path(given.part[1])
        return prepare(given, folder) if part == "prepare" else measure(given, part, folder)
    threads = {"OMP_NUM_THREADS": "1"} if given.device == "cpu" else {}
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for part in ("prepare", *given.tools):
            command = [sys.executable, __file__, *sys.argv[1:], "--part", part, folder]
            subprocess.run(command, env=os.environ | threads, stdout=sys.stderr, check=True)
            if part != "prepare":
                found[part] = json.loads(Path(folder, f"{part}.json").read_text())
                print(part, found[part], flush=True)
    for ours, peer in (("grpo", "trl"), ("recap", "grpo")):
        if ours in found and peer in found:
            job, both = f"{ours.upper()} step, {given.model}, {given.device}", (found[ours], found[peer])
            mine, theirs = (median(each["seconds"]) for each in both)
            row(
                job,
                mine,
                peer.upper(),
                theirs,
                note="peak {:.1f} and {:.1f} GiB".format(*(each["GiB"] for each in both)),
            )
    return None


if __name__ == "__main__":
    main()
