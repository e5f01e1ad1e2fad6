"""Finding a model's files, from a hub id, a checkpoint folder or a LoRA folder, and hashing them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from recap_eval.errors import InputError, RunStopped
from recap_eval.files import digest, file_digest
from recap_eval.hub import fetch

ADAPTER_CONFIG = "adapter_config.json"
SETTINGS = ("*.json", "*.jinja", "*.txt", "*.model", "*.tiktoken", "*.py")
WEIGHTS = ("*.safetensors", "pytorch_model*.bin", "adapter_model.bin")
# What the trainer, or a run, writes beside the weights is no part of the model.
NOT_SETTINGS = ("training.json", "results.json")
HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?(@[\w./-]+)?")


@dataclass(frozen=True)
class Checkpoint:
    weights: Path
    adapter: Path | None
    origin: dict[str, Any]
    _found: dict[Path, tuple[int, int]] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_found", self._sizes_and_times())

    @property
    def processor(self) -> Path:
        """An adapter's own tokenizer and processor go before the base model's, if it saved them whole."""
        if self.adapter and (self.adapter / "tokenizer_config.json").exists():
            pattern = "*processor_config.json"
            if any(self.adapter.glob(pattern)) or not any(self.weights.glob(pattern)):
                return self.adapter
        return self.weights

    def fingerprint(self) -> str:
        """A hash of the weights, the adapter, the tokenizer, the chat template and every setting file."""
        with ThreadPoolExecutor() as pool:
            return digest([path.name for path in self._found], list(pool.map(file_digest, self._found)))

    def check_unchanged(self) -> None:
        """Weights load long after they were hashed, and a trainer may have written others in between."""
        if self._sizes_and_times() != self._found:
            raise RunStopped(f"the files of {self.origin['source']} changed after this command began.")

    def _sizes_and_times(self) -> dict[Path, tuple[int, int]]:
        folders = filter(None, (self.weights, self.adapter))
        return {path: each for folder in folders for path, each in sizes_and_times(folder, SETTINGS + WEIGHTS).items()}


def sizes_and_times(folder: Path, patterns: tuple[str, ...]) -> dict[Path, tuple[int, int]]:
    found = {path: path.stat() for path in _files(folder, patterns)}
    return {path: (each.st_size, each.st_mtime_ns) for path, each in found.items()}


def find_checkpoint(name: str) -> Checkpoint:
    folder, origin = _locate(name)
    if not (folder / ADAPTER_CONFIG).is_file():
        return Checkpoint(_whole(folder, name, "config.json"), None, origin)
    try:
        config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
        base_name = str(config["base_model_name_or_path"] or "")
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{folder / ADAPTER_CONFIG} is not valid JSON, or names no base model: {error}") from error
    # The hub's newest weights may not be those that the adapter was trained on.
    if config.get("revision") and not Path(base_name).expanduser().is_dir():
        base_name += f"@{config['revision']}"
    try:
        base, base_origin = _locate(base_name)
    except InputError as error:
        raise InputError(
            f"{name} is an adapter, and its base model ({ADAPTER_CONFIG}, base_model_name_or_path) is missing: {error}"
        ) from error
    return Checkpoint(
        _whole(base, base_name, "config.json"), _whole(folder, name, ADAPTER_CONFIG), origin | {"base": base_origin}
    )


def _files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    found = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return sorted(path for path in found if path.name not in NOT_SETTINGS and not path.name.startswith("."))


def _whole(folder: Path, name: str, config: str) -> Path:
    if not (folder / config).is_file():
        advice = " Its training has not finished: repeat the command." if (folder / "training.json").exists() else ""
        raise InputError(f"{name} is not a model: it has no {config}.{advice}")
    if not _files(folder, WEIGHTS):
        raise InputError(f"{name} has no weights ({', '.join(WEIGHTS)}).")
    return folder


def _locate(name: str) -> tuple[Path, dict[str, Any]]:
    path = Path(name).expanduser()
    if name and path.is_dir():
        return path, {"source": str(path.resolve())}
    if path.is_file() or not HUB_ID.fullmatch(name):
        raise InputError(f"there is no model folder {name!r}.")
    repo, _, revision = name.partition("@")
    download = partial(fetch, repo, revision=revision or None, ignore_patterns="*/*")
    try:
        folder = download(allow_patterns=[*SETTINGS, WEIGHTS[0]])
        if not _files(folder, WEIGHTS):
            download(allow_patterns=list(WEIGHTS))
    except InputError as error:
        raise InputError(f"{error} There is no folder {name!r} either.") from error
    return folder, {"source": repo, "revision": folder.name}
