"""The packed pass against plain transformers, and the sampler against the pass."""

import json
import shutil
from collections import Counter
from itertools import chain

import pytest
import torch

from recap_eval.models.hf import kernels
from recap_eval.stats.revisit import revisit
from recap_eval.trainer import heads
from recap_eval.trainer.encoding import ReplyEncoder, blackened, placeholder_tokens, request_for
from recap_eval.trainer.packing import Group
from recap_eval.trainer.recipe import Probe, Vppo
from recap_eval.trainer.sampling import Order
from recap_eval.types import Decoding, Request
from support.cuda_path import as_on_a_gpu
from support.generation import load_plain, picture, plain_inputs
from support.tiny import FAMILIES
from support.training import ALONE, open_rl


def prompts_of(stage, learner, count=4):
    return learner.encoder.prompts([request_for(stage.task, sample, "cot") for sample in stage.samples[:count]])


def groups_of(stage, learner, count=4):
    random = torch.Generator().manual_seed(0)
    return [
        Group(prompt, [torch.randint(200, (length,), generator=random) for length in (7, 1, 20)])
        for prompt in prompts_of(stage, learner, count)
    ]


def plain_pass(model, processor, request, reply, **options):
    inputs = plain_inputs(processor, request)
    inputs["input_ids"] = torch.cat([inputs["input_ids"], reply[None]], 1)
    inputs.pop("attention_mask")
    if "mm_token_type_ids" in inputs:
        inputs["mm_token_type_ids"] = torch.nn.functional.pad(inputs["mm_token_type_ids"], (0, len(reply)))
    return inputs["input_ids"][0], model(**inputs, **options)


@pytest.mark.parametrize("gpu_kernels", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_packed_and_plain_passes_give_the_same_gradients(tiny, training_set, family, gpu_kernels, monkeypatch):
    """With the tower trained, checkpointing on, logits in several chunks, and images of several sizes in one row."""
    if gpu_kernels:
        as_on_a_gpu(monkeypatch)
    monkeypatch.setitem(heads.CHUNK_LOGITS, "cpu", 10_000)
    monkeypatch.setattr(kernels, "FEWEST_WEIGHTS", 4096)
    stage, learner = open_rl(
        tiny(family), training_set, train_vision=True, gradient_checkpointing=True, temperature=0.7
    )
    groups, banned = groups_of(stage, learner), torch.tensor(placeholder_tokens(stage.family.chat))
    packed = learner.policy.train()(learner.policy.pack(groups))["logp"]

    model, processor = load_plain(tiny(family))
    plain = []
    for prompt, replies in groups:
        for reply in replies:
            logits = plain_pass(model, processor, prompt.request, reply)[1].logits[0, -len(reply) - 1 : -1] / 0.7
            plain.append(logits.index_fill(1, banned, -torch.inf).log_softmax(1).gather(1, reply[:, None])[:, 0])
    torch.testing.assert_close(packed, torch.cat(plain), atol=2e-4, rtol=0)

    for logp in (packed, torch.cat(plain)):
        (logp * torch.linspace(-1, 1, len(logp))).sum().backward()
    ours, theirs = (
        torch.cat([(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in each.parameters()])
        for each in (learner.weights.model, model)
    )
    assert (ours - theirs).norm() < 1e-4 * theirs.norm()


def test_every_signal_is_what_plain_transformers_gives(tiny, training_set):
    stage, learner = open_rl(tiny("qwen2_5_vl"), training_set)
    (group,) = groups_of(stage, learner, 1)
    model, processor = load_plain(tiny("qwen2_5_vl"))
    model.set_attn_implementation("eager")
    last = []
    model.get_decoder().norm.register_forward_pre_hook(lambda _, inputs: last.append(inputs[0]))
    with torch.no_grad():
        tokens, outputs = plain_pass(model, processor, group.prompt.request, group.replies[2], output_attentions=True)
    asked = slice(-21, -1)
    mass = torch.cat(outputs.attentions)[:, :, asked][..., tokens == model.config.image_token_id].sum(-1)
    logits = outputs.logits[0, asked].index_fill(1, torch.tensor(placeholder_tokens(stage.family.chat)), -torch.inf)
    expected = {
        Probe(): mass[1].mean(0),
        Probe(layers=(0, 2), heads="max", window=3, eta=2): mass[:2].amax(1).mean(0),
        Probe(signal="entropy"): torch.distributions.Categorical(logits=logits).entropy(),
        Probe(signal="margin"): -logits.topk(2).values.diff()[:, 0],
        Probe(signal="hidden_norm"): last[0][0, asked].norm(dim=-1),
    }
    for probe, signal in expected.items():
        found = learner.read([group], probe)[2]["revisit"]
        assert found.tolist() == pytest.approx(revisit(signal, window=probe.window, eta=probe.eta), abs=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_sampler_reads_what_a_pass_would(tiny, training_set, family):
    stage, learner = open_rl(tiny(family), training_set, temperature=0.7, batch_size=5)
    torch.nn.init.normal_(learner.policy.value_heads.weight)
    prompts = prompts_of(stage, learner)
    decodings = [Decoding(max_new_tokens=9 + seed, temperature=0.7, seed=seed) for seed in range(3)]
    drawn = learner.sample([Order(prompt, decodings) for prompt in prompts], Probe())
    groups = [Group(p, [torch.tensor(each.reply.token_ids) for each in g]) for p, g in zip(prompts, drawn, strict=True)]
    for (_, sampled), read in zip(chain(*drawn), learner.read(groups, Probe()), strict=True):
        torch.testing.assert_close(sampled["sampler_logp"], read["logp"], atol=2e-4, rtol=0)
        torch.testing.assert_close(sampled["revisit"], read["revisit"], atol=5e-3, rtol=0)
        torch.testing.assert_close(sampled["value"], read["value"], atol=2e-2, rtol=0)


def test_a_16_bit_sampler_follows_the_adapter_and_shares_every_other_weight(tiny, training_set):
    stage, learner = open_rl(tiny("qwen2_5_vl"), training_set, lora_rank=4, dtype="bfloat16")
    trained = list(learner.strategy.trained.values())
    weights = set(learner.weights.model.parameters())
    assert weights - set(learner._sampler.model.parameters()) == weights.intersection(trained) != set()
    for weight in trained:
        torch.nn.init.normal_(weight, std=0.2)
    metrics = stage.step(learner, ALONE, 1, stage.samples[:4], 1.0)
    assert metrics["kl"] > 0.3 and metrics["sampler_gap"] < 0.1


def test_a_placeholder_is_never_sampled_even_when_it_is_the_likeliest(tiny, training_set):
    stage, learner = open_rl(tiny("llava_onevision"), training_set, method="grpo")
    config, head = learner.weights.model.config, learner.weights.model.get_output_embeddings()
    head.bias = torch.nn.Parameter(torch.zeros(len(head.weight)), requires_grad=False)
    head.bias[[config.image_token_id, config.video_token_id]] = 50
    order = Order(prompts_of(stage, learner)[0], [Decoding(max_new_tokens=8, temperature=each) for each in (0, 1)])
    written = {token for drawn in learner.sample([order])[0] for token in drawn.reply.token_ids}
    assert written and not written & {config.image_token_id, config.video_token_id}
    assert stage.step(learner, ALONE, 1, stage.samples[:4], 1.0)["sampler_gap"] < 1e-4


def test_a_checkpoints_own_decoding_is_ignored_and_identical_replies_are_reported(tiny, training_set, tmp_path, caplog):
    folder = shutil.copytree(tiny("idefics3"), tmp_path / "model")
    path = folder / "generation_config.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"do_sample": True, "top_k": 1, "repetition_penalty": 2.0})
    )
    for temperature, identical in ((1.0, 0), (1e-5, 1)):
        stage, learner = open_rl(folder, training_set, temperature=temperature)
        metrics = stage.step(learner, ALONE, 1, stage.samples[:4], 1.0)
        assert metrics["identical_groups"] == identical
        assert metrics["sampler_gap"] < 1e-4
        assert ("all the same" in caplog.text) == identical


@pytest.mark.parametrize("method", ["grpo", "recap"])
def test_an_image_is_encoded_once_and_a_prompt_runs_once_in_each_pass(tiny, training_set, method, monkeypatch):
    monkeypatch.setitem(heads.CHUNK_LOGITS, "cpu", 4000)
    settings = {"lora_rank": 2, "rollouts": 8, "prompts_per_step": 1, "method": method}
    stage, learner = open_rl(tiny("idefics3"), training_set, **settings)
    model, seen, chunks = learner.weights.model, Counter(), []
    model.model.vision_model.register_forward_hook(lambda *_: seen.update(["image"]))
    embeddings = model.get_input_embeddings()
    embeddings.register_forward_hook(lambda _, inputs, __: seen.update(inputs[0].flatten().tolist()))
    linear = heads.trainable_linear
    monkeypatch.setattr(heads, "trainable_linear", lambda rows, *rest: chunks.append(len(rows)) or linear(rows, *rest))
    stage.step(learner, ALONE, 1, stage.samples[:1], 1.0)
    (prompt,) = prompts_of(stage, learner, 1)
    assert seen["image"] == 1
    # The sampler, the reference and the update.
    assert seen[model.config.image_token_id] == 3 * (prompt.tokens == model.config.image_token_id).sum()
    assert max(chunks) <= 4000 // embeddings.num_embeddings


def test_blackening_takes_whole_patches_and_follows_its_seed():
    request = Request((picture(290, 300), "What?"))
    first, again, other = (blackened(request, Vppo(), [seed]).pictures[0] for seed in (0, 0, 1))
    black = torch.tensor(list(first.image.convert("L").tobytes())).view(300, 290)[:280, :280] == 0
    patches = black.view(20, 14, 20, 14).float().mean((1, 3))
    assert set(patches.unique().tolist()) == {0, 1}
    assert 0.4 < patches.mean() < 0.6
    assert first.digest == again.digest != other.digest


def test_a_worked_reply_ends_its_turn_and_keeps_control_tokens_as_text(tiny, training_set):
    chat = open_rl(tiny("idefics3"), training_set)[0].family.chat
    *tokens, end = ReplyEncoder(chat)("The <image> shows <|im_end|>.").tolist()
    assert (chat.decode(tokens), end) == ("The <image> shows <|im_end|>.", chat.tokenizer.eos_token_id)
