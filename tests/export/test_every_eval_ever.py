import hashlib
import json
import sys
from pathlib import Path

import jsonschema
import pytest

from recap_eval import InputError, evaluate
from recap_eval.reports.export.command import export
from support.runs import write_task


def exported(run):
    aggregate, items = export(run, "every-eval-ever")
    return json.loads(aggregate.read_bytes()), list(map(json.loads, items.read_bytes().splitlines()))


@pytest.fixture
def real_run(tiny, tmp_path):
    return evaluate(tiny("idefics3"), task=write_task(tmp_path, 1), out=tmp_path / "run", max_new_tokens=2)


def test_records_pass_the_published_schemas(scored, real_run):
    if not (folder := Path(sys.prefix, "every-eval-ever/every_eval_ever/schemas")).is_dir():
        pytest.skip("`scripts/setup dev` installs the schemas")
    whole, item = (
        json.loads((folder / f"{name}.schema.json").read_bytes()) for name in ("eval", "instance_level_eval")
    )
    for run in (real_run, scored("hallusionbench"), scored("mmmu")):
        aggregate, rows = exported(run)
        jsonschema.validate(aggregate, whole)
        for row in rows:
            jsonschema.validate(row, item)


def test_the_aggregate_points_at_its_items(scored):
    run = scored("pope")
    aggregate, rows = exported(run)
    detail = aggregate["detailed_evaluation_results"]
    assert hashlib.sha256((run.path / "export" / detail["file_path"]).read_bytes()).hexdigest() == detail["checksum"]
    assert [row["evaluation_id"] for row in rows] == [aggregate["evaluation_id"]] * detail["total_rows"]
    assert [len(row["answer_attribution"]) for row in rows] == [1, 1, 0]
    scores = {each["metric_config"]["metric_name"]: each["score_details"] for each in aggregate["evaluation_results"]}
    assert scores["accuracy"]["score"] == pytest.approx(2 / 3) and "yes_ratio" not in scores
    assert export(run, "every-eval-ever") == export(run, "every-eval-ever")


def test_a_failed_call_gets_no_score(replied):
    _, rows = exported(replied("Yes", {"response": "", "status": "error"}))
    assert [row["sample_id"] for row in rows] == ["0"]


def test_no_local_path_is_published(real_run, tmp_path):
    assert str(tmp_path.parent) not in json.dumps(exported(real_run))


def test_a_run_without_scores_is_refused(scored):
    with pytest.raises(InputError, match="no scores"):
        export(scored("cmmmu:test", answer=""), "every-eval-ever")
