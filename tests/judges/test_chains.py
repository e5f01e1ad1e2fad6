"""The chain judge."""

import json
import pickle

import pytest

import recap_eval
from recap_eval.errors import InputError
from recap_eval.judges.judge import JudgeOptions
from recap_eval.judges.results import load_results
from recap_eval.studies.cases import select
from recap_eval.studies.chains import count_chains, judge_chains
from support.judging import METHODS, compare_chains, quoted, says, write_runs
from support.runs import cli, write_task
from support.servers import failure


def at(server, name="served"):
    return JudgeOptions(model=name, base_url=server.url, backend_option=["retry_wait=0.001", "retries=1"])


@pytest.fixture
def runs(tmp_path):
    return write_runs(tmp_path, METHODS)


def test_three_methods_are_ranked_blind_and_in_both_orders(tmp_path, serve):
    runs, server = write_runs(tmp_path, METHODS | {"sft": lambda id: f"A guess at {id}."}), serve(compare_chains)
    cost = count_chains(runs, [at(server)], tmp_path / "out")["served"]
    assert not server.calls
    results = judge_chains(runs, [at(server)], tmp_path / "out")
    _probe, *calls = server.calls
    assert cost.calls == cost.images == len(calls) == 6 * 3 * 2
    shown = {(quoted(call, "chain_a"), quoted(call, "chain_b")) for call in calls}
    assert shown == {(b, a) for a, b in shown}
    for call in calls:
        assert len(call.images) == 1
        assert not any(word in call.text for word in ("recap", "grpo", "sft", "yes"))

    standings = [(each.method, each.ranks["groundedness"], each.trust.value) for each in results.summary.standings]
    assert standings == [("org/recap-7b", 1, 3), ("grpo", 2, 2), ("sft", 3, 1)]
    assert {(bias.first.value, bias.consistent) for bias in results.judges[0].position_bias} == {(0.5, 1)}
    assert load_results(tmp_path / "out") == results == judge_chains(runs, [at(server)], tmp_path / "out")
    assert len(server.calls) == 1 + len(calls)
    assert (
        pickle.loads(pickle.dumps(results)) == results == type(results).model_validate_json(results.model_dump_json())
    )


def test_a_judge_that_always_picks_the_first_finds_no_winner(tmp_path, serve, runs):
    fair, biased = at(serve(compare_chains), "fair"), at(serve(says("A", "A", 5, 1)), "biased")
    results = judge_chains(runs, [fair, biased], tmp_path / "out")
    assert {(rate.rate.value, rate.p) for rate in results.judges[1].summary.win_rates} == {(0.5, 1)}
    assert {(bias.first.value, bias.consistent) for bias in results.judges[1].position_bias} == {(1, 0)}
    assert results.summary.win_rates[0].rate.value == 0.75
    assert (results.agreement[0].observed, results.agreement[0].alpha) == (0, pytest.approx(-5 / 6))


def test_a_pair_counts_only_with_both_orders(tmp_path, serve, runs):
    server = serve(
        lambda call: failure(500) if "twice at 0-0" in (quoted(call, "chain_a") or "") else compare_chains(call)
    )
    results = judge_chains(runs, [at(server)], tmp_path / "out")
    assert (results.errors, len(results.ratings), results.summary.win_rates[0].rate.n) == (1, 10, 5)
    server.script, before = compare_chains, len(server.calls)
    assert judge_chains(runs, [at(server)], tmp_path / "out").errors == 0
    assert len(server.calls) == before + 1


def test_a_local_judge_rates_by_likelihood(tmp_path, tiny, runs):
    results = judge_chains(runs, [str(tiny("qwen2_5_vl"))], tmp_path / "out", limit=1)
    assert (results.errors, len(results.ratings)) == (0, 2)
    with pytest.raises(InputError, match="text-only model"):
        judge_chains(runs, [str(tiny("llama"))], tmp_path / "out")


def test_chains_are_anonymous_and_differ(tmp_path):
    tuned = {"0-0": "<think>The base is red.</think><answer>yes</answer>", "0-1": "As Tuned-7B, no.", "1-0": "No  way"}
    base = {"0-0": "The base is blue.", "0-1": "我是lab/base模型", "1-0": "No way"}
    runs = write_runs(tmp_path, {"lab/tuned-7b": lambda id: tuned.get(id, ""), "lab/base": lambda id: base.get(id, "")})
    selection = select(runs, (), None, None, 0)
    assert [list(case.chains.values()) for case in selection.cases] == [
        ["The base is red.\n\nAnswer: yes", "The base is blue."],
        ["As [model], no.", "我是[model]模型"],
    ]
    assert selection.identical == 4


def test_a_smaller_draw_is_part_of_a_larger(runs):
    two, four = ({case.id for case in select(runs, (), None, limit, 3).cases} for limit in (2, 4))
    assert len(two) == 2
    assert two < four == {case.id for case in select(runs[::-1], (), None, 4, 3).cases}


def test_bad_input_is_refused_before_any_call(tmp_path, serve, runs):
    server, out = serve(compare_chains), tmp_path / "out"
    with pytest.raises(InputError, match="two or more models"):
        judge_chains([runs[0], runs[0]], [at(server)], out)
    with pytest.raises(InputError, match="named twice"):
        judge_chains(runs, [at(server), at(server)], out)
    with pytest.raises(InputError, match="share no items of pope"):
        judge_chains(runs, [at(server)], out, task="pope")
    (tmp_path / "own.jsonl").write_text((tmp_path / "own.jsonl").read_text().replace("Is it", "Was it"))
    with pytest.raises(InputError, match="not the same question"):
        judge_chains(runs, [at(server)], out)
    assert not server.calls


def test_the_judge_is_shown_only_the_images_that_the_models_saw(tmp_path, serve):
    server, task = serve(lambda call: call.body["model"]), write_task(tmp_path)
    run = recap_eval.evaluate(["a", "b"], task=task, base_url=server.url, out=tmp_path / "run")
    assert len(select(run, (), None, None, 0).cases) == 6
    (tmp_path / "0.png").write_bytes((tmp_path / "1.png").read_bytes())
    with pytest.raises(InputError, match="does not have the same images"):
        select(run, (), None, None, 0)
    (tmp_path / "0.png").unlink()
    with pytest.raises(InputError, match="say where they are"):
        select(run, (), None, None, 0)


def test_the_command_sends_each_key_to_its_own_server(tmp_path, serve, runs, monkeypatch):
    monkeypatch.setenv("FIRST_KEY", "made-up-key-0123456789")
    first, second = serve(compare_chains), serve(compare_chains)
    command = ["judge", "chains", *runs, "--out", tmp_path / "out", "--judge", "j1", "--judge", "j2"]
    command += ["--judge-base-url", first.url, "--judge-base-url", second.url, "--judge-api-key-env", "FIRST_KEY"]
    assert cli(*command).returncode == 2
    done = cli(*command, "--judge-api-key-env", "")
    assert (done.returncode, "Position bias" in done.stdout) == (0, True)
    assert "made-up-key" in first.calls[0].headers["authorization"]
    assert "made-up-key" not in json.dumps([call.headers for call in second.calls])
    assert "made-up-key" not in (tmp_path / "out/chains.json").read_text()
