"""Turning scenes into samples: the fixed evaluation set, and any number of pairs for training."""

from collections.abc import Iterator
from random import Random

from recap_eval.images import ImageSource
from recap_eval.tasks.synthetic import charts, counting, illusions, words
from recap_eval.tasks.synthetic.scene import Canvas, Scene
from recap_eval.types import Sample

KINDS = {"illusion": illusions, "counting": counting, "chart": charts, "words": words}


def evaluation_set() -> list[Sample]:
    return [
        sample
        for kind, scenes in KINDS.items()
        for number, scene in enumerate(scenes.EVALUATION, 1)
        for sample in _pair(f"{kind}-{number}", kind, scene, "white")
    ]


def generate(pairs: int, seed: int = 0) -> list[Sample]:
    """Pairs for training, six questions each, with the kinds in turn. Fewer pairs are a prefix of more.

    No picture, saying or chart topic is one of the evaluation set's.
    """
    return list(stream(pairs, seed))


def stream(pairs: int, seed: int) -> Iterator[Sample]:
    """What `generate` gives, one at a time."""
    for number in range(pairs):
        kind = list(KINDS)[number % len(KINDS)]
        name = f"train-{seed}-{number}"
        rng = Random(f"scene of {name}")
        # Never the evaluation set's pure white, so that no picture can be in both by chance.
        paper = "#" + bytes(rng.randint(244, 254) for _ in "rgb").hex()
        yield from _pair(name, kind, rng.choice(KINDS[kind].TRAINING), paper)


def _pair(name: str, kind: str, scene: Scene, paper: str) -> Iterator[Sample]:
    for version in ("original", "edited"):
        canvas = Canvas(paper)
        questions = scene(Random(name), canvas, version == "edited")
        image = ImageSource(f"synthetic/{name}-{version}", canvas.render)
        for number, question in enumerate(questions, 1):
            yield Sample(
                id=f"{name}-{version}-{number}",
                question=question.text,
                answer=question.answer,
                type=question.type,
                images=(image,),
                choices=question.choices,
                group=name,
                stratum=kind,
                meta={
                    "version": version,
                    "question": number,
                    "solution": f"{question.reasoning}\nAnswer: {question.answer}",
                },
            )
