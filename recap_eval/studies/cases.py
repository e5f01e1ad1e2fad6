"""The items on which runs' chains are compared, with nothing in them that names a method."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from recap_eval.errors import InputError, ItemError, at_least
from recap_eval.files import digest
from recap_eval.images import ImageSource
from recap_eval.judges.results import Case
from recap_eval.reports.sources import RunLike, Source, open_runs, sources
from recap_eval.runs.results import CLEAN, Record
from recap_eval.runs.score import reload_parts
from recap_eval.runs.settings import Names, PathName, listed
from recap_eval.spool import Spool, Spooled
from recap_eval.tasks import prompts
from recap_eval.types import Sample

HIDDEN = "[model]"
# Tags that only some training recipes teach would give the method away.
_THINKING = re.compile(r"</?(?:think|thinking|reasoning|summary|caption)>|</(?:answer|conclusion)>", re.IGNORECASE)
_ANSWER = re.compile(r"<(?:answer|conclusion)>\s*(?:answer:\s*)?", re.IGNORECASE)


class Selection(NamedTuple):
    methods: dict[str, str]
    """Each method's run folder."""
    cases: list[Case]
    images: list[tuple[ImageSource, ...]]
    """For each case."""
    identical: int


def select(
    runs: RunLike | Iterable[RunLike], task: Names, data: PathName | None, limit: int | None, seed: int
) -> Selection:
    """The clean items that every model answered, each with another chain.

    The same runs and seed give the same items, and those of a lower limit are among those of a higher.
    """
    at_least(1, limit=limit)
    found = sources(open_runs(runs))
    if len(found) < 2:
        raise InputError("chains are compared between two or more models. Name another run.")
    spool = Spool()
    records = {source.label: Spooled.of(_records(source), spool) for source in found}
    shared = _shared(list(records.values()), listed(task))
    chains = {label: Spooled.of(((key, _chain(own[key])) for key in shared), spool) for label, own in records.items()}
    hide = _names(found, chains)
    hidden = ((key, {label: hide.sub(HIDDEN, own[key]) for label, own in chains.items()}) for key in shared)
    shown = Spooled.of(hidden, spool)
    differing = [key for key in shared if len({" ".join(text.split()) for text in shown[key].values()}) == len(found)]
    if not differing:
        raise InputError("there is nothing to compare: on every shared item, two of the runs have the same chain.")
    drawn = set(sorted(differing, key=lambda key: digest(seed, key))[:limit])

    _, parts = reload_parts(found[0].run, data)
    samples = {(part.task.name, sample.id): sample for part in parts for sample in part.samples}
    pixels = cache(_pixels)
    cases, images = [], []
    for key in filter(drawn.__contains__, shared):
        sample = _same_item(samples.get(key), [each[key] for each in records.values()], pixels)
        question = prompts.render(sample, "raw")
        own = Spooled.of(shown[key].items(), spool)
        # Validating would read the chains into memory.
        cases.append(Case.model_construct(task=key[0], id=key[1], group=sample.cluster, question=question, chains=own))
        images.append(sample.images)
    methods = {source.label: str(source.run.path) for source in found}
    return Selection(methods, cases, images, len(shared) - len(differing))


def _records(source: Source) -> Iterator[tuple[tuple[str, str], Record]]:
    return (
        ((record.task, record.id), record)
        for record in source.run.records()
        if (record.model, record.condition, record.error) == (source.model, CLEAN, None) and not record.likelihoods
    )


def _shared(records: Sequence[Mapping[tuple[str, str], Record]], tasks: Sequence[str]) -> list[tuple[str, str]]:
    shared = [key for key in records[0] if all(key in others for others in records)]
    if not shared:
        raise InputError("the runs have no item in common that all of them answered.")
    known = list(dict.fromkeys(name for name, _ in shared))
    if unknown := [name for name in tasks if name not in known]:
        raise InputError(f"the runs share no items of {unknown[0]}. They share {', '.join(known)}.")
    return [key for key in shared if not tasks or key[0] in tasks]


def _chain(record: Record) -> str:
    text = f"{record.backend.get('reasoning', '')}\n{record.response}"
    return re.sub(r"\n\s*\n", "\n\n", _ANSWER.sub("\nAnswer: ", _THINKING.sub("\n", text))).strip()


def _names(found: Sequence[Source], chains: Mapping[str, Mapping[tuple[str, str], str]]) -> re.Pattern[str]:
    """Matches the models' and the runs' names. A plain word that other methods use too, like `base`, tells nothing."""
    names = set()
    for source in found:
        others = [own.values() for label, own in chains.items() if label != source.label]
        for name in {source.model, Path(source.model).name, source.run.path.resolve().name}:
            is_ordinary = name.isalpha() and any(map(_whole([name]).search, chain(*others)))
            if len(name) > 2 and not name.replace(".", "").isdigit() and not is_ordinary:
                names.add(name)
    return _whole(names)


def _whole(names: Iterable[str]) -> re.Pattern[str]:
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![a-z0-9])(?:{either})(?![a-z0-9])", re.IGNORECASE)


def _same_item(sample: Sample | None, records: Sequence[Record], pixels: Callable[[ImageSource], str]) -> Sample:
    where = f"item {records[0].id} of {records[0].task}"
    if sample is None or any(record.question != sample.question for record in records):
        raise InputError(f"{where} is not the same question in the data and in every run.")
    shown = set(map(pixels, sample.images))
    # A run that was scored from a file of predictions does not know what its model was shown.
    if any(record.pixels and set(record.pixels) != shown for record in records):
        raise InputError(f"{where} does not have the same images in the data and in every run.")
    return sample


def _pixels(source: ImageSource) -> str:
    try:
        return source.load().digest
    except ItemError as error:
        raise InputError(f"{error}. Chains are rated against their images: say where they are with --data.") from error
