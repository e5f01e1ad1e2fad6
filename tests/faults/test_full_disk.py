"""Writes that fail. `RECAP_SMALL_DISK` may name a folder on a file system of 20 MB, which is really filled."""

import os
import shutil
from pathlib import Path
from random import Random

import pytest

from support.faults import Fault, command
from support.jobs import MAIN, OTHERS, SEED, THOROUGH, contents, scratch_files

SMALL_DISK = os.environ.get("RECAP_SMALL_DISK")
WRITERS = {
    "board.json": ["leaderboard"],
    "report.html": ["report"],
    "records.csv": ["export", "--format=csv"],
    "sheets": ["export", "--format=vlmevalkit"],
}


def check_stopped(ended, folder):
    messages = [line for line in ended.stderr.splitlines() if line.startswith(("Stopped:", "Error:"))]
    assert ended.status == 1 and len(messages) == 1, ended.stderr
    assert any(cause in messages[0] for cause in ("No space left", "File too large", "disk full")), messages
    assert "[Errno" not in messages[0] and "Exception ignored" not in ended.stderr, ended.stderr
    assert not scratch_files(folder)


def sizes(job):
    return sorted({path.stat().st_size for path in job.after.rglob("*") if path.is_file()} - {0})


@pytest.mark.parametrize("name", MAIN + OTHERS if THOROUGH else ["sweep", "score", "judge chains", "train sft"])
def test_a_write_that_fails_halfway(jobs, name):
    job = jobs[name]
    # The largest file is written by another library than the next largest.
    for size in sizes(job) if THOROUGH else sizes(job)[-2:]:
        ended = job.run(folder := job.fresh(), Fault(largest_file=size * 3 // 4))
        check_stopped(ended, folder)
        job.check_whole(folder)
    job.check_resumes(folder)


@pytest.mark.parametrize("name", MAIN + OTHERS if THOROUGH else ["score"])
def test_no_room_for_one_more_file(jobs, name):
    job = jobs[name]
    moments = [number for number, moment in enumerate(job.unbroken.moments) if moment.startswith("open")]
    for moment in Random(SEED).sample(moments, min(len(moments), 6)):
        check_stopped(job.run(folder := job.fresh(), Fault(moment)), folder)
        job.check_resumes(folder)


@pytest.mark.skipif(not SMALL_DISK, reason="RECAP_SMALL_DISK is not set")
@pytest.mark.parametrize("name", MAIN + OTHERS if SMALL_DISK else ["run"])
def test_a_real_disk_that_fills_up(jobs, name):
    job, ballast, stops = jobs[name], Path(SMALL_DISK, "ballast"), 0
    blocks = sum(-(-path.stat().st_size // 4096) for path in job.after.rglob("*") if path.is_file())
    for room in (0, *Random(SEED).sample(range(1, blocks), min(4, blocks - 1))):
        folder = shutil.copytree(job.before, Path(SMALL_DISK, "work"))
        ballast.write_bytes(bytes(shutil.disk_usage(SMALL_DISK).free - room * 4096))
        try:
            if (ended := job.run(folder)).status:
                check_stopped(ended, folder)
                stops += 1
        finally:
            ballast.unlink()
            shutil.rmtree(moved := job.fresh())
            shutil.move(folder, moved)
        if ended.status:
            job.check_resumes(moved)
    assert stops


@pytest.mark.parametrize("out", WRITERS)
def test_a_report_that_cannot_be_written_leaves_the_earlier_one(jobs, tmp_path, out):
    arguments = [*WRITERS[out], jobs["score"].after / "out", "--out", out]
    assert command(tmp_path, arguments).status == 0
    earlier = contents(tmp_path)
    largest = max(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())
    for limit in (50, largest - 100):
        ended = command(tmp_path, arguments, Fault(largest_file=limit))
        check_stopped(ended, tmp_path)
        assert out in ended.stderr and contents(tmp_path) == earlier
