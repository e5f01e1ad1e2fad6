"""Each command at its usual size and at ten times that: the CPU time and peak memory of the whole process.

python benchmarks/scale.py [--only PATTERN] [--shrink N] [--keep FOLDER]

The model is a local server that answers at once, or has tiny random weights, so that what shows is our own work.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measure import python, row, table

MADE_UP = Path(__file__).with_name("made_up.py")


class Size(NamedTuple):
    items: int = 1000
    megapixels: float = 0.02
    tokens: int = 400
    traced: bool = False
    runs: int = 2


SERVED = "--base-url {url} --out {out}"
JUDGE = "--judge judge --judge-base-url {url} --out {out}"
RUN = f"run --model {{tokens}} --task {{task}} --max-pixels 1003520 {SERVED}"
SWEEP = f"sweep {RUN.removeprefix('run')} --perturb noise=0.1,jpeg=25,patch-dropout=0.25"
TINY = "--model {tiny} --max-pixels 12544 --max-new-tokens 8 --out {out}"
LOCAL = f"run --task {{task}} --backend transformers --device cpu {TINY}"
TRAIN = f"--data {{task}} --steps 1 --prompts-per-step 2 --set device=cpu {TINY}"
ANALYSES = ("trace", "predict", "mask", "inject", "heads")
STUDY = "study create {runs} --out {out}"
# The last command of each is measured. Those before it prepare what it needs.
COMMANDS = {
    "run": [RUN],
    "run, resumed": [RUN, RUN],
    "run, tiny model": [LOCAL],
    "sweep": [SWEEP],
    "score": ["score --task {task} --predictions {data}/predictions.jsonl --out {out}"],
    "score RUN": ["score {data}/runs/0 --out {out}"],
    "judge answers": [f"judge answers {{data}}/runs/0 {JUDGE}"],
    "judge chains": [f"judge chains {{runs}} {JUDGE}"],
    "study create": [STUDY],
    "study analyze": [STUDY, "write_ratings {out}", "study analyze {out}"],
    "compare": ["compare {runs}"],
    "leaderboard": ["leaderboard {runs} --out {out}/leaderboard.json"],
    "report": ["report {runs} --out {out}/report.html"],
    **{
        f"export {name}": [f"export {{data}}/runs/0 --format {name} --out {{out}}"]
        for name in ("csv", "vlmevalkit", "every-eval-ever")
    },
    "data generate": ["data generate --pairs {pairs} --out {out}/set.jsonl"],
    "data sample": [f"data sample --model {{tokens}} --data {{task}} --samples 1 {SERVED}/set.jsonl"],
    "data reformulate": [f"data reformulate --model reworder --task {{task}} {SERVED}/rewordings.jsonl"],
    "data translate": [f"data translate --model translator --data {{data}} {SERVED}/chinese.jsonl"],
    **{f"train {name}, one step": [f"train {name} {TRAIN}"] for name in ("sft", "rl")},
    **{f"revisit {name}": [LOCAL, f"revisit {name} {{out}} --device cpu"] for name in ANALYSES},
}
PY_RUN = "tokens, task=task, max_pixels=1003520, base_url=url, out=out"
PY_TINY = "device='cpu', max_pixels=12544, max_new_tokens=8, out=out"
FUNCTIONS = {
    "evaluate()": [f"evaluate({PY_RUN})"],
    "evaluate(), tiny model": [f"evaluate(tiny, task=task, backend='transformers', {PY_TINY})"],
    "sweep()": [f"sweep({PY_RUN}, perturb='noise=0.1,jpeg=25,patch-dropout=0.25')"],
    "score()": ["score(task=task, predictions=data + '/predictions.jsonl', out=out)"],
    "judge_chains()": ["judge_chains(runs, [recap_eval.JudgeOptions(model='judge', base_url=url)], out)"],
    "create_study()": ["create_study(runs, out)"],
    "analyze_study()": [STUDY, "write_ratings {out}", "analyze_study(out)"],
    "compare()": ["compare(runs)"],
    "leaderboard()": ["leaderboard(runs, out + '/leaderboard.json')"],
    "report()": ["report(runs, out + '/report.html')"],
    "export()": ["export(runs[0], 'csv', out)"],
    "generate_data()": ["generate_data(out + '/set.jsonl', pairs=int(pairs))"],
    "sample_chains()": ["sample_chains(tokens, task, out + '/set.jsonl', samples=1, base_url=url)"],
    "reformulate()": ["reformulate('reworder', task=task, base_url=url, out=out + '/rewordings.jsonl')"],
    "translate()": ["translate('translator', data=data, base_url=url, out=out + '/chinese.jsonl')"],
    **{
        f"train_{name}()": [f"train_{name}(model=tiny, data=task, steps=1, prompts_per_step=2, {PY_TINY})"]
        for name in ("sft", "rl")
    },
    **{f"{name}()": [LOCAL, f"{name}(out, device='cpu')"] for name in ANALYSES},
}
JOBS = COMMANDS | FUNCTIONS
# What grows, the usual size, and the commands that it bears on.
AXES = [
    ("items", Size(), JOBS),
    ("megapixels", Size(items=12, megapixels=2.4), ("run", "run, tiny model", "sweep", "study create", "report")),
    ("tokens", Size(), ("run", "score", "judge answers")),
    ("tokens", Size(traced=True), ("score RUN", "leaderboard", "report", "export csv")),
    ("items", Size(traced=True), ("score RUN", "report")),
    ("runs", Size(runs=10), ("compare", "leaderboard", "report")),
]


def tenfold(size, axis):
    return size._replace(**{axis: 4096 if axis == "tokens" else getattr(size, axis) * 10})


def made(folder, function, *arguments):
    """A folder that `made_up.py` fills once."""
    if not (folder / "done").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        python(MADE_UP, function, json.dumps([str(folder), *arguments]))
        (folder / "done").touch()
    return folder


@contextmanager
def server():
    with subprocess.Popen([sys.executable, MADE_UP, "serve", "[]"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def measure(name, size, folder, url):
    data = made(folder / "-".join(map(str, size)), "write_inputs", *size)
    with tempfile.TemporaryDirectory(dir=folder) as out:
        names = {"data": data, "task": data / "task.jsonl", "out": out, "url": url, "tiny": folder / "tiny"}
        names |= {"tokens": size.tokens, "pairs": size.items // 2}
        runs = [str(data / f"runs/{n}") for n in range(size.runs)]
        names = {key: str(value) for key, value in names.items()}
        if any("tiny" in each for each in JOBS[name]):
            made(folder / "tiny", "write_model")
        given = "".join(f"{key} = {value!r}; " for key, value in (names | {"runs": runs}).items())
        quoted = {key: shlex.quote(value) for key, value in names.items()} | {"runs": shlex.join(runs)}
        for step in JOBS[name]:
            first, *others = shlex.split(step.format(**quoted))
            if step.endswith(")"):
                cost = python("-c", f"import recap_eval; {given}recap_eval.{step}", OMP_NUM_THREADS="1")
            elif first == "write_ratings":
                python(MADE_UP, first, json.dumps(others))
            else:
                cost = python("-m", "recap_eval", first, *others, OMP_NUM_THREADS="1")
    return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for rows, such as 'report.*runs'")
    parser.add_argument("--shrink", type=int, default=1, help="divide the numbers of items by this")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next call")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, server() as url:
        folder, rows = (given.keep or Path(scratch)).absolute(), []
        for command in ("--help", "list"):
            cost = python("-m", "recap_eval", command)
            row(command, cost.cpu, note=f"CPU time; {cost.megabytes:.0f} MB")
        for axis, usual, names in AXES:
            small = usual._replace(items=max(6, usual.items // given.shrink))
            large = tenfold(small, axis)
            grows = f"{getattr(small, axis):,g} to {getattr(large, axis):,g} {axis}{', traced' * small.traced}"
            for name in names:
                if re.search(given.only, job := f"{name}: {grows}"):
                    a, b = (measure(name, size, folder, url) for size in (small, large))
                    seconds = f"{a.cpu:.1f}", f"{b.cpu:.1f}", f"{b.cpu / a.cpu:.1f}"
                    memory = f"{a.megabytes:.0f}", f"{b.megabytes:.0f}", f"{b.megabytes / a.megabytes:.2f}"
                    rows.append((name, grows, *seconds, *memory))
                    note = f"CPU time; {memory[0]} to {memory[1]} MB, {memory[2]} times"
                    row(job, b.cpu, "ten times the smaller job", 10 * a.cpu, note=note)
    print("\n" + table(("Command", "From and to", "Seconds", "Tenfold", "Times", "MB", "Tenfold", "Times"), rows))


if __name__ == "__main__":
    main()
