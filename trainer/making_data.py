"""`data generate` and `data sample`: training sets from drawn scenes, and from a model's own correct chains."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from recap_eval.errors import InputError, ItemError, at_least
from recap_eval.files import digest
from recap_eval.models.backends import open_model
from recap_eval.models.base import ModelOptions
from recap_eval.models.store import fulfil
from recap_eval.progress import progress_bar
from recap_eval.runs.drafting import lines_file, replies_beside
from recap_eval.runs.settings import PathName
from recap_eval.tasks import prompts
from recap_eval.tasks.synthetic.pairs import stream
from recap_eval.trainer.data import TrainingSet, require_answers, write_set
from recap_eval.types import Decoding, Reply, Request


def generate_data(out: PathName, *, pairs: int = 500, seed: int = 0) -> int:
    """Write drawn image pairs with their questions and worked replies. Returns the number of questions."""
    at_least(1, pairs=pairs)
    return write_set(lines_file(out), ((sample, sample.meta["solution"]) for sample in stream(pairs, seed)))


@dataclass(frozen=True)
class SampledChains:
    questions: int
    kept: int
    outcomes: Counter[str]
    """How many replies were `good`, `wrong`, `short`, `cut off` or `failed`."""


def sample_chains(
    model: str,
    data: PathName,
    out: PathName,
    *,
    samples: int = 8,
    keep: int = 1,
    min_tokens: int = 64,
    max_new_tokens: int = 2048,
    temperature: float = 1.0,
    prompt: PathName = "cot",
    seed: int = 0,
    progress: bool = True,
    **options: Any,
) -> SampledChains:
    """Ask each question `samples` times, and write its `keep` longest correct replies for `train sft`.

    `options` are the fields of `ModelOptions`. Replies are stored beside `out`, so repeating a call resumes it.
    """
    at_least(1, samples=samples, keep=keep, max_new_tokens=max_new_tokens)
    at_least(0, min_tokens=min_tokens, temperature=temperature)
    if (path := lines_file(out)).resolve() == Path(data).resolve():
        raise InputError("--out is the same file as --data.")
    task, style = TrainingSet(str(data)), prompts.resolve(str(prompt))
    questions = task.load().samples
    require_answers(questions, task.name)
    writer = open_model(model, ModelOptions(**options))
    if not writer.sees_images and any(sample.images for sample in questions):
        raise InputError(f"{data} has images, and {model} is a text-only model.")
    good: list[set[str]] = [set() for _ in questions]
    outcomes: Counter[str] = Counter()

    def deliver(index: int, reply: Reply, reused: bool) -> None:
        correct = not reply.error and task.grade(questions[index], reply).correct
        faults = {
            "failed": reply.error,
            "cut off": reply.cut_off,
            "wrong": not correct,
            "short": (reply.reply_tokens or len(reply.text.split())) < min_tokens,
        }
        outcomes[outcome := next((name for name, found in faults.items() if found), "good")] += 1
        if outcome == "good":
            good[index].add(_chain(reply))
        tick(reused)

    def jobs() -> Iterator[tuple[int, Request]]:
        for index, sample in enumerate(questions):
            try:
                request = task.request(sample, [source.load() for source in sample.images], style, Decoding())
            except ItemError as error:
                for _ in range(samples):
                    deliver(index, Reply(error=str(error)), False)
                continue
            for number in range(samples):
                own_seed = int(digest(seed, sample.id, number)[:7], 16)
                decoding = Decoding(max_new_tokens=max_new_tokens, temperature=temperature, seed=own_seed)
                yield index, replace(request, decoding=decoding)

    label, total = Path(model).name, samples * len(questions)
    with replies_beside(path) as store, progress_bar(label, total, show=progress) as tick, closing(writer):
        fulfil(writer, jobs(), store, deliver)
    worked = [
        (replace(sample, id=f"{sample.id}-{number}"), text)
        for sample, texts in zip(questions, good, strict=True)
        for number, text in enumerate(sorted(texts, key=lambda text: (-len(text), text))[:keep], 1)
    ]
    write_set(path, worked)
    return SampledChains(len(questions), len(worked), outcomes)


def _chain(reply: Reply) -> str:
    """A server may send the reasoning apart from the answer. It is what makes the chain long."""
    reasoning = str(reply.details.get("reasoning") or "").strip()
    return f"<think>\n{reasoning}\n</think>\n{reply.text.strip()}" if reasoning else reply.text.strip()
