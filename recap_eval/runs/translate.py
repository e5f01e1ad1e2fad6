"""`data translate`: have a model put MathVista into Chinese, for the task `mathvista-cn`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from recap_eval.errors import InputError, ItemError, at_least
from recap_eval.files import json_line, replacing, write_text
from recap_eval.models.base import ModelOptions
from recap_eval.models.drafts import Authors, Draft, Drafts
from recap_eval.runs.drafting import lines_file, open_authors
from recap_eval.runs.plan import load_parts
from recap_eval.runs.settings import PathName, make_settings
from recap_eval.spool import on_disk
from recap_eval.tasks import translation
from recap_eval.tasks.mathvista_rows import authors_fields
from recap_eval.tasks.translation import Piece
from recap_eval.types import Decoding, Request, Sample

DEFAULT_FILE = Path("data/mathvista-cn/mathvista-cn.jsonl")
STATUSES = ("original", "good", "weak", "untranslated", "failed")
"""From best to worst. An item has the worst of its question's and its options'."""


@dataclass(frozen=True)
class Translation:
    """What `translate` wrote."""

    path: Path
    ids: dict[str, list[str]]
    """The items of each status."""
    faults: Counter[str]
    """What is still wrong, and in how many items."""


class Version(NamedTuple):
    """What the file holds for a piece."""

    text: str
    status: str
    fidelity: int | None = None
    fault: str | None = None


def translate(
    model: PathName,
    *,
    out: PathName = DEFAULT_FILE,
    data: PathName | None = None,
    limit: int | None = None,
    seed: int = 0,
    checker: PathName | None = None,
    attempts: int = 3,
    max_new_tokens: int = 2048,
    progress: bool = True,
    **model_options: Any,
) -> Translation:
    """Write MathVista's testmini in Chinese to the JSON Lines file `out`. Repeating a call resumes it.

    `checker` is the model that rates fidelity, by default the translator. `model_options` are the fields of
    `ModelOptions`, and hold for both.
    """
    at_least(1, attempts=attempts, max_new_tokens=max_new_tokens)
    path = lines_file(out)
    (part,), _ = load_parts(make_settings(task="mathvista", data=data, limit=limit, seed=seed))
    decoding = Decoding(max_new_tokens=max_new_tokens)

    def request(piece: Piece, earlier: Sequence[Draft[Piece]]) -> Request:
        return Request((translation.write_prompt(piece, [str(draft.fault) for draft in earlier]),), decoding)

    with open_authors(path, model, checker, ModelOptions(**model_options), progress) as authors:
        images = {sample.id: _copy_image(sample, path) for sample in part.samples}
        every = dict.fromkeys(piece for sample in part.samples for piece in translation.pieces(sample))
        check = _Checker(authors, decoding)
        drafts = authors.write(list(filter(translation.has_words, every)), request, check, attempts)
        versions = _versions(list(every), drafts, check.rated)
        makers = {"model": authors.writer.name, "checker": authors.checker.name}
        rows = on_disk(_row(sample, images[sample.id], versions, makers) for sample in part.samples)
        write_text(path, map(json_line, rows), keep_earlier=True)
    written = Translation(path, {name: [] for name in STATUSES}, Counter())
    for row in rows:
        written.ids[row["translation"]["status"]].append(row["pid"])
        written.faults.update(row["translation"]["faults"])
    return written


@dataclass
class _Checker:
    """The rules first, and then a model's rating of the drafts that pass them."""

    authors: Authors
    decoding: Decoding
    rated: dict[Piece, list[Version]] = field(default_factory=lambda: defaultdict(list))
    options: dict[tuple[str, str], Piece] = field(default_factory=dict)
    """Whose each translated option is, by its question and its text."""

    def __call__(self, drafts: list[Draft[Piece]]) -> list[str | None]:
        texts = {draft.item: translation.read_draft(draft.text) for draft in drafts}
        faults = {piece: translation.fault(piece, text) or self._clash(piece, text) for piece, text in texts.items()}
        passed = [piece for piece, fault in faults.items() if not fault]
        for piece, rating in zip(passed, self._rate({piece: texts[piece] for piece in passed}), strict=True):
            if rating is None or rating < translation.GOOD:
                faults[piece] = f"the checker rates it {rating} of 5" if rating else "the checker gives no rating"
            self.rated[piece].append(Version(texts[piece], "weak" if faults[piece] else "good", rating, faults[piece]))
        return list(faults.values())

    def _clash(self, piece: Piece, text: str) -> str | None:
        """Two options that came to read the same would both be right."""
        if piece.option is not None and self.options.setdefault((piece.question, text.casefold()), piece) != piece:
            return "it reads the same as another option"
        return None

    def _rate(self, texts: dict[Piece, str]) -> list[int | None]:
        def request(piece: Piece, text: str) -> Request:
            return Request((translation.rate_prompt(piece, text),), self.decoding)

        return list(map(translation.read_rating, self.authors.ask_checker(request, texts.items())))


def _versions(pieces: list[Piece], drafts: Drafts[Piece], rated: dict[Piece, list[Version]]) -> dict[Piece, Version]:
    """The best draft that passed the rules. Without one, the original stays."""
    last_faults = {draft.item: draft.fault for draft in drafts.rejected}

    def version(piece: Piece) -> Version:
        if piece in drafts.failed:
            return Version(piece.text, "failed", fault=f"the call failed: {drafts.failed[piece]}")
        if piece in rated:
            return max(rated[piece], key=lambda each: each.fidelity or 0)
        return Version(piece.text, "untranslated" if piece in last_faults else "original", fault=last_faults.get(piece))

    return {piece: version(piece) for piece in pieces}


def _row(sample: Sample, image: str, versions: dict[Piece, Version], makers: dict[str, str]) -> dict[str, Any]:
    question, *options = parts = [versions[piece] for piece in translation.pieces(sample)]
    if len({option.text for option in options}) < len(set(sample.choices)):
        options = [Version(text, "untranslated", fault="two options read the same") for text in sample.choices]
        parts = [question, *options]
    status = max((part.status for part in parts), key=STATUSES.index)
    made = {
        "machine_translated": any(part.status in ("good", "weak") for part in parts),
        **makers,
        "status": status,
        "fidelity": min((part.fidelity for part in parts if part.fidelity), default=None),
        "faults": sorted({part.fault for part in parts if part.fault}),
        "original": {"question": sample.question, "choices": list(sample.choices) or None},
    }
    translated = replace(sample, question=question.text, choices=tuple(option.text for option in options))
    letter = sample.answer if options else None
    return authors_fields(translated) | {"answer_option": letter, "image": image, "translation": made}


def _copy_image(sample: Sample, path: Path) -> str:
    """Put the image beside the file byte for byte, so that the folder stands alone, and return its name there."""
    try:
        # Loaded first, so that a data file cannot have a file that is no image copied.
        sample.images[0].load()
        content = sample.images[0].read()
        assert isinstance(content, Path | bytes), "MathVista's images are files"
        content = content.read_bytes() if isinstance(content, Path) else content
    except (OSError, ItemError) as error:
        raise InputError(f"cannot read the image of item {sample.id}: {error}") from error
    name = f"{path.stem}-images/{quote(sample.id, safe='')}.{'png' if content.startswith(b'PNG', 1) else 'jpg'}"
    with replacing(path.parent / name) as scratch:
        scratch.write_bytes(content)
    return name
