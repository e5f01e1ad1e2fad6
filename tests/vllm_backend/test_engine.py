"""The real engine against the transformers back end. Each engine takes about a minute to start on a CPU."""

import json
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import psutil
import pytest
import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file

from recap_eval import evaluate, open_run
from recap_eval.errors import InputError, RunStopped
from recap_eval.models.backends import has_vllm, open_model
from recap_eval.models.base import ModelOptions
from recap_eval.types import Continuation, Decoding, Request
from support import tiny
from support.generation import load_plain, mixed_requests, picture, replies
from support.servers import free_port

pytestmark = pytest.mark.skipif(not has_vllm(), reason="vLLM is not installed")

QUICK = ["enforce_eager=true", "skip_mm_profiling=true", "max_model_len=1024", "gpu_memory_utilization=0.3"]
CONTINUATIONS = (*map(Continuation, ["A", "B", "A", " some longer text", ""]), Continuation("x", lead="So "))


def build(family, folder):
    """With heads wide enough for vLLM, and sampling defaults that must not be used."""

    def qwen_config(processor):
        rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 6, 6]}
        return tiny.qwen_config(processor, text={"rope_parameters": rope})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiny, "TEXT", tiny.TEXT | {"num_attention_heads": 2, "num_key_value_heads": 1})
        patch.setitem(tiny.BUILDERS, "qwen2_5_vl", (tiny.qwen_processor, qwen_config))
        tiny.build(family, folder)
    path = folder / "generation_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"do_sample": True, "top_k": 1, "repetition_penalty": 3}))
    return folder


def adapt(base, folder, target_modules):
    model, processor = load_plain(base)
    torch.manual_seed(0)
    config = LoraConfig(r=4, lora_alpha=16, target_modules=target_modules, init_lora_weights=False)
    get_peft_model(model, config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def open_vllm(folder, **options):
    options = {"backend": "vllm", "dtype": "float32", "backend_option": QUICK} | options
    return closing(open_model(str(folder), ModelOptions(**options)))


def assert_same(model, folder, requests, **options):
    for ours, theirs in zip(replies(model, requests), replies(folder, requests, **options), strict=True):
        assert ours.error is None and replace(ours, likelihoods=()) == replace(theirs, likelihoods=())
        assert ours.likelihoods == tuple((pytest.approx(value, abs=0.01), best) for value, best in theirs.likelihoods)


def every_kind(images=True):
    requests = mixed_requests(6, images)
    return requests + [replace(request, continuations=CONTINUATIONS) for request in requests[:2]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return build("idefics3", tmp_path_factory.mktemp("idefics3"))


class TestOneEngine:
    @pytest.fixture(scope="class")
    @classmethod
    def model(cls, folder):
        with open_vllm(folder, batch_size=8, max_pixels=5 * 64**2) as model:
            yield model

    def test_replies_and_likelihoods_equal_those_of_transformers(self, model, folder):
        assert_same(model, folder, every_kind(), max_pixels=5 * 64**2)

    def test_stop_texts_and_prompts_without_a_template(self, model, folder):
        request = Request(("What is two and",), Decoding(max_new_tokens=20), chat=False)
        stop = next(letter for letter in replies(folder, [request])[0].text[3:] if letter.isascii())
        assert_same(model, folder, [request, replace(request, decoding=Decoding(max_new_tokens=20, stop=(stop,)))])

    def test_sampling_follows_the_seed_and_not_the_checkpoint(self, model):
        requests = [Request(("Hi",), Decoding(max_new_tokens=6, temperature=1, seed=seed)) for seed in (1, 1, 2)]
        first, again, other = (reply.token_ids for reply in replies(model, requests))
        assert first == again != other

    def test_a_bad_request_fails_alone_and_its_image_stays_usable(self, model):
        image, decoding = picture(90, 90, seed=7), Decoding(max_new_tokens=2)
        requests = [Request((image, text), decoding) for text in ("#" * 1000, "#" * 5000, "What?")]
        *bad, good = replies(model, [*requests[:2], Request(("",), chat=False), requests[2]])
        assert all(reply.error for reply in bad) and good.error is None

    def test_replies_come_before_all_requests_are_drawn(self, model):
        numbers = iter(range(1000))
        with closing(model.answer(Request((f"q{n}",), Decoding(max_new_tokens=2)) for n in numbers)) as answers:
            assert next(answers)[1].error is None
        assert next(numbers) <= 41
        assert replies(model, mixed_requests(3)[:1])[0].error is None

    def test_a_dead_engine_stops_the_run(self, model):
        def requests():
            yield from mixed_requests(200)
            [engine] = [child for child in psutil.Process().children() if "EngineCor" in child.name()]
            engine.kill()

        with pytest.raises(RunStopped, match="engine died"):
            list(model.answer(requests()))


def test_internvl(tmp_path):
    with open_vllm(build("internvl", tmp_path), max_pixels=4 * 56**2) as model:
        assert_same(model, tmp_path, every_kind(), max_pixels=4 * 56**2)


def test_llava_onevision(tmp_path):
    # The names that the published checkpoints have.
    path = build("llava_onevision", tmp_path) / "model.safetensors"
    weights = {name.replace("vision_tower", "vision_tower.vision_model"): v for name, v in load_file(path).items()}
    save_file({name: value.clone() for name, value in weights.items()}, path, {"format": "pt"})
    with open_vllm(tmp_path, max_pixels=5 * 56**2) as model:
        assert_same(model, tmp_path, [each for each in every_kind() if len(each.pictures) < 2], max_pixels=5 * 56**2)
        several = [each for each in every_kind() if len(each.pictures) > 1]
        pairs = zip(replies(model, several), replies(tmp_path, several, max_pixels=5 * 56**2), strict=True)
        assert all(ours.prompt_tokens > theirs.prompt_tokens for ours, theirs in pairs)


def test_an_adapter_is_applied(tmp_path):
    base = build("qwen2_5_vl", tmp_path / "base")
    adapter = adapt(base, tmp_path / "adapter", r".*language_model.*\.(q_proj|v_proj|down_proj)")
    requests = every_kind()
    assert replies(adapter, requests[:1]) != replies(base, requests[:1])
    with open_vllm(adapter, max_pixels=6000) as model:
        assert_same(model, adapter, requests, max_pixels=6000)


def test_an_adapter_that_would_be_applied_only_in_part_is_refused(folder, tmp_path):
    with open_vllm(adapt(folder, tmp_path, ["q_proj"])) as model, pytest.raises(InputError, match=r"ignore.*vision"):
        replies(model, mixed_requests())


def test_an_unknown_engine_argument_is_refused(folder):
    with pytest.raises(InputError, match="Did you mean tensor_parallel_size"):
        open_vllm(folder, backend_option=["tensor_parallel=2"])


@pytest.mark.skipif(torch.cuda.device_count() == 1, reason="two engines need a GPU each")
def test_under_torchrun(folder, tmp_path):
    launch = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    run = ["run", "--model", folder, "--suite", "demo", "--limit", "6", "--max-new-tokens", "4", "--dtype", "float32"]
    run += ["--out", tmp_path / "vllm", "--backend", "vllm", *(f"--backend-option={each}" for each in QUICK)]
    subprocess.run([sys.executable, "-m", *launch, "-m", "recap_eval", *run], check=True, timeout=900)
    options = {"suite": "demo", "limit": 6, "max_new_tokens": 4, "backend": "transformers", "device": "cpu"}
    expected = evaluate(str(folder), out=tmp_path / "plain", progress=False, **options)
    ours, theirs = ([each.response for each in run.records()] for run in (open_run(tmp_path / "vllm"), expected))
    assert ours == theirs
