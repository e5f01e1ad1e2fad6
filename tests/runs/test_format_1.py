"""`format_1/` is a real run folder of the first release: a traced sweep of a tiny random-weight model.

Every later release must open it as it is.
"""

import json
import shutil
from pathlib import Path

import pytest

import recap_eval
from recap_eval.models.store import ReplyStore
from support.runs import stored


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")


def test_it_opens_whole(folder):
    run = recap_eval.open_run(folder)
    lines = [json.loads(line) for line in (folder / "samples.jsonl").read_bytes().splitlines()]
    assert [(each.condition, each.counts.items) for each in run.results] == [("clean", 6), ("jpeg=25", 6)]
    assert [each.family for each in run.robustness] == ["jpeg"]
    for record, line in zip(run.records(), lines, strict=True):
        assert line.items() <= record.model_dump(mode="json").items()
    entries = [json.loads(line) for file in (folder / "replies").iterdir() for line in file.read_bytes().splitlines()]
    store = ReplyStore(folder / "replies")
    assert [store.get(entry["key"]).text for entry in entries] == [entry["reply"]["text"] for entry in entries] != []


def test_it_is_ranked_reported_and_graded_again(folder, tmp_path):
    replies = [record.response for record in recap_eval.open_run(folder).records()]
    assert [entry.model for board in recap_eval.leaderboard(folder).boards for entry in board.entries] == ["tiny"]
    assert recap_eval.report(folder, tmp_path / "report.html").stat().st_size
    assert [record.response for record in recap_eval.score(folder).records()] == replies


def test_it_is_ranked_with_new_scores_once_it_is_graded_by_the_same_rules(folder, tmp_path):
    new = recap_eval.score(folder, out=tmp_path / "new")
    assert [len(board.entries) for board in recap_eval.leaderboard([folder, new]).boards] == [1, 1]
    recap_eval.score(folder)
    assert [len(board.entries) for board in recap_eval.leaderboard([folder, new]).boards] == [2]


def test_every_other_command_reads_it(folder, tmp_path):
    twin = shutil.copytree(folder, tmp_path / "twin")
    assert [each.condition for each in recap_eval.compare([folder, twin]).contrasts] == ["clean", "jpeg=25"]
    for format in ("csv", "vlmevalkit", "every-eval-ever"):
        assert all(path.stat().st_size for path in recap_eval.export(folder, format))


def test_its_command_can_be_repeated_in_it(folder, tiny):
    """The saved replies serve again where the model's identity is the same, and are kept in any case."""
    before, (store,) = recap_eval.open_run(folder), (folder / "replies").iterdir()
    saved, model = store.read_bytes(), before.manifest["models"]["tiny"]
    settings = {name: before.manifest["settings"][name] for name in ("limit", "max_new_tokens", "perturb", "trace")}
    run = recap_eval.sweep(tiny("qwen2_5_vl"), suite="demo", out=folder, max_pixels=5000, device="cpu", **settings)
    (now,) = run.manifest["models"].values()
    same = all(now[name] == model[name] for name in ("weights", "transformers"))
    same &= run.manifest["tasks"] == before.manifest["tasks"]
    assert (store.read_bytes(), stored(folder)) == (saved, 12 if same else 24)
    assert [recap_eval.open_run(each).results for each in folder.glob("earlier/*")] == [before.results]
