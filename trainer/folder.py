"""A training run's folder: its settings, its metrics, its checkpoints and, once it is finished, the model."""

import filecmp
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from recap_eval.errors import InputError, RunStopped
from recap_eval.files import duplicate, json_line, json_text, sync, write_text, writing
from recap_eval.models.checkpoint import ADAPTER_CONFIG
from recap_eval.runs.differences import differences
from recap_eval.runs.launcher import Team

SETTINGS = "training.json"
METRICS = "metrics.jsonl"
STATE = "state"
# In the settings file: the step whose model the folder holds. It lags while a finished run is trained further.
MODEL_STEP = "model_step"
# A folder is a model only when it has one of these, so they are the first to go and the last to come.
CONFIGS = ("config.json", ADAPTER_CONFIG)
# These may change when a run is resumed.
FREE = {"out", "model", "data", "steps", "epochs", "device", "batch_size", "server_url", "server_key_env"}
FREE |= {"prompts_per_pass", "gradient_checkpointing", "save_every", "keep_checkpoints", "trackers", "evaluation"}
FREE |= {MODEL_STEP}


class Folder:
    def __init__(self, path: Path, team: Team) -> None:
        self.path, self._team = path, team
        self._partial = self.checkpoint(0).with_name(".partial")
        self._model_step: int | None = None

    def checkpoint(self, step: int) -> Path:
        return self.path / "checkpoints" / f"step-{step}"

    def saved_steps(self) -> list[int]:
        names = (path.name.removeprefix("step-") for path in self.checkpoint(0).parent.glob("step-*"))
        return sorted(int(name) for name in names if name.isdecimal())

    def check(self, settings: dict[str, Any]) -> int:
        """The step to go on from. Nothing that another command made is ever written over."""
        done = max(self.saved_steps(), default=0)
        if done or any((self.path / name).exists() for name in CONFIGS):
            try:
                earlier = json.loads((self.path / SETTINGS).read_bytes())
            except (OSError, ValueError) as error:
                raise InputError(f"{self.path} already holds a model. Choose another --out.") from error
            changed = [name for name in differences([earlier, settings]) if name.partition(".")[0] not in FREE]
            if changed:
                raise InputError(
                    f"{self.path} holds a run with other settings ({', '.join(changed[:8])}). Choose another --out."
                )
            self._model_step = earlier.get(MODEL_STEP)
            if not done:
                # The model is there, and its checkpoints were deleted to free the disk.
                done = self._model_step or 0
                if done < settings["steps"]:
                    raise InputError(f"{self.path} has no checkpoint left to go on from. Choose another --out.")
        if done > settings["steps"]:
            raise InputError(f"{self.path} is already at step {done}, past the {settings['steps']} asked for.")
        return done

    def begin(self, settings: dict[str, Any], done: int) -> None:
        """Forget the steps that were lost, and finish the tidying that was cut short."""
        if self._team.leads:
            self._prune(settings["keep_checkpoints"])
            lines = [*self.metrics(), *_read_metrics(self.checkpoint(done) / STATE / METRICS)]
            kept = {line["step"]: line for line in lines if done and line["step"] <= done}
            write_text(self.path / SETTINGS, json_text(settings | {MODEL_STEP: self._model_step}))
            write_text(self.path / METRICS, (json_line(kept[step]) for step in sorted(kept)))

    def metrics(self) -> list[dict[str, Any]]:
        return _read_metrics(self.path / METRICS)

    def log(self, metrics: dict[str, Any]) -> None:
        if self._team.leads:
            with writing(path := self.path / METRICS), path.open("a", encoding="utf-8") as lines:
                lines.write(json_line(metrics))

    def save(self, step: int, write: Callable[[Path], None], keep: int) -> None:
        """The checkpoint gets its name only when every process has its part on the disk."""
        try:
            self._write(step, write)
            if self._team.leads:
                self._prune(keep)
        except BaseException:
            if self._team.leads:
                shutil.rmtree(self._partial, ignore_errors=True)
            raise

    def publish(self, settings: dict[str, Any]) -> None:
        """Make the folder itself load as the last step's model."""
        if not self._team.leads:
            return
        last = self.checkpoint(settings["steps"])
        files = sorted(filter(Path.is_file, last.glob("*")), key=lambda path: path.name in CONFIGS)
        if not all(_same(file, self.path / file.name) for file in files):
            for name in CONFIGS:
                (self.path / name).unlink(missing_ok=True)
        for file in files:
            duplicate(file, self.path / file.name)
        write_text(self.path / SETTINGS, json_text(settings | {MODEL_STEP: settings["steps"]}))

    def _write(self, step: int, write: Callable[[Path], None]) -> None:
        state = self._partial / STATE
        if self._team.leads:
            state.mkdir(parents=True)
            # A copy of its own, so that a resumed run's metrics are whole whatever befell the folder's.
            write_text(state / METRICS, map(json_line, self.metrics()))
        self._team.gather(None)
        try:
            write(self._partial)
        except Exception as error:
            # torch, safetensors and tokenizers each report a failed write in their own way, and torch gives no cause.
            reason = getattr(error, "strerror", None) or " ".join(str(error).split())
            raise RunStopped(f"cannot write {self.checkpoint(step)}. Is the disk full? ({reason})") from error
        self._team.gather(None)
        if self._team.leads:
            with writing(self.checkpoint(step)):
                for file in filter(Path.is_file, self._partial.rglob("*")):
                    sync(file)
            self._partial.rename(self.checkpoint(step))

    def _prune(self, keep: int) -> None:
        """A checkpoint loses its name before it loses a file."""
        shutil.rmtree(self._partial, ignore_errors=True)
        for old in self.saved_steps()[:-keep]:
            shutil.rmtree(self.checkpoint(old).rename(self._partial))


def _read_metrics(path: Path) -> list[dict[str, Any]]:
    steps = []
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError):  # It was cut short.
            steps.append(json.loads(line))
    return steps


def _same(file: Path, other: Path) -> bool:
    return other.exists() and (file.samefile(other) or filecmp.cmp(file, other, shallow=False))
