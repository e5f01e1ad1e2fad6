"""Another checkpoint behind the same URL and name."""

import os
import random

import pytest

from recap_eval import InputError, evaluate, judging_cost, open_run, score
from support.judging import says
from support.runs import responses, write_rows
from support.servers import HANG_UP, Response, failure

KEY = "sk-test-0123456789abcdef"


def load(server, root, name="served"):
    """As after a restart with other weights, which reply with their own name."""
    cards = [{"id": "other", "root": "/elsewhere"}, {"id": name, "root": root and str(root)}]
    server.listing, server.script = Response(200, {"data": cards}), lambda call: f"I am {root}"


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def run(server, tmp_path):
    rows = [{"question": f"Is it {number}?", "answer": "yes"} for number in range(4)]
    options = {"task": write_rows(tmp_path / "own.jsonl", rows), "out": tmp_path / "run", "base_url": server.url}
    return lambda **more: evaluate("served", backend_option=["retries=0"], progress=False, **options | more)


def weights(run):
    return run.manifest["models"]["served"].get("served_weights", "")


def said(run):
    return set(responses(run).values())


def test_each_checkpoint_is_asked_once_and_keeps_its_own_replies(server, run):
    order = random.Random(0).sample(["/ckpt/100", "/ckpt/200", "org/model", None] * 3, k=12)
    for count, root in enumerate(order, 1):
        load(server, root)
        done = run()
        assert said(done) == {f"I am {root}"} and weights(done) == (root or "")
        assert len(server.calls) == 4 * len(set(order[:count]))
    assert [call.path for call in server.listings] == ["/v1/models"] * len(order)


def test_the_other_checkpoints_results_are_kept(server, run):
    for root in ("/ckpt/100", "/ckpt/200"):
        load(server, root)
        done = run()
    (kept,) = (done.path / "earlier").iterdir()
    assert said(open_run(kept)) == {"I am /ckpt/100"}


def test_a_folder_that_was_trained_over_is_another_checkpoint(server, run, tmp_path):
    (folder := tmp_path / "model").mkdir()
    (file := folder / "model.safetensors").write_bytes(b"before")
    load(server, folder)
    run()
    (folder / "log.txt").write_text("not weights")
    run()
    assert len(server.calls) == 4
    file.write_bytes(b"after!")
    os.utime(file, (1, 1))
    run()
    assert len(server.calls) == 8


@pytest.mark.parametrize(
    "listing",
    [
        HANG_UP,
        failure(503),
        Response(200, b"<html>"),
        Response(200, {"data": 1}),
        Response(200, {"data": [{"id": "j"}]}),
    ],
)
def test_without_a_listing_the_last_checkpoint_stands_and_is_named(server, run, listing, caplog):
    for root in ("/ckpt/100", "/ckpt/200"):
        load(server, root)
        before = run()
    server.listing = listing
    assert run().stamp == before.stamp and len(server.calls) == 8
    assert caplog.text.count("Its stored replies are those of /ckpt/200") == 1


def test_an_unfinished_checkpoint_is_never_completed_by_another(server, run):
    load(server, "/ckpt/100")
    run()
    load(server, "/ckpt/200")
    run(limit=2)
    server.listing, server.script = failure(503), lambda call: failure(503)
    done = run()
    assert done.errors == 2 and said(done) == {"I am /ckpt/200", ""}


def test_replies_stored_before_any_listing_are_the_first_listed_checkpoints(server, run):
    run()
    load(server, "/ckpt/100")
    assert said(run()) == {"Yes"}
    load(server, "/ckpt/200")
    assert said(run()) == {"I am /ckpt/200"}


@pytest.mark.parametrize("root", ["x" * 5000, "a\0b", "", "[*"])
def test_a_root_need_not_be_a_path(server, run, root):
    load(server, root)
    assert weights(run()) == root


def test_another_judge_behind_the_name_is_asked_afresh(serve, server, run):
    load(server, "/ckpt/100")
    done, judge = run(), serve()
    options = {"judge": "served", "judge_base_url": judge.url}
    for root, answer in [("/judge/a", "yes"), ("/judge/b", "no"), ("/judge/a", "yes")]:
        load(judge, root)
        judge.script = says(answer)
        judged = score(done.path, progress=False, **options)
        assert {record.answer for record in judged.records()} == {answer}
        assert judged.manifest["judge"]["served_weights"] == root
        asked = len(judge.listings)
        assert judging_cost(done.path, **options).calls == 0 and len(judge.listings) == asked


def test_the_listing_gets_only_its_own_key_and_cannot_repeat_it(server, run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-alone")
    monkeypatch.setenv("MY_KEY", KEY)
    load(server, f"s3://bucket/model?token={KEY}")
    done = run(api_key_env="MY_KEY")
    assert server.listings[0].headers["authorization"] == f"Bearer {KEY}"
    assert not any(KEY.encode() in path.read_bytes() for path in done.path.rglob("*") if path.is_file())


def test_a_damaged_note_is_not_guessed_at(server, run):
    load(server, "/ckpt/100")
    (note,) = (run().path / "replies").glob("served-*.json")
    note.write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        run()
