"""The one interface that every back end offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recap_eval.errors import at_least
from recap_eval.images import MIN_SIDE
from recap_eval.types import Reply, Request


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """How a model is opened. None leaves the choice to the back end."""

    backend: str | None = None
    batch_size: int | None = None
    max_pixels: int | None = None
    device: str | None = None
    dtype: str | None = None
    trust_remote_code: bool = False
    base_url: str | None = None
    api_key_env: str | None = None
    """The name of the environment variable that holds the key for `base_url`."""
    backend_option: Sequence[str] = ()
    """Further settings of vLLM or an endpoint, each as `NAME=VALUE`."""

    def __post_init__(self) -> None:
        at_least(1, batch_size=self.batch_size)
        at_least(MIN_SIDE**2, max_pixels=self.max_pixels)


class Model(ABC):
    """Opening a model only checks it. Its weights load when the first request arrives."""

    name: str
    identity: dict[str, Any]
    """All that can change a reply, as JSON: stored replies are keyed on it, and the manifest shows it."""
    origin: dict[str, Any]
    """What the manifest adds, such as where the weights came from. Never a secret."""
    sees_images = True
    gives_likelihoods = True
    can_trace = False
    """Whether it follows a request's `trace`, `replay`, `intervention` and `relook`."""

    def identify(self, store: Path, *, offline: bool = False) -> None:  # noqa: B027
        """Complete `identity` and `origin` before replies are looked up in the folder `store`.

        If `offline`, nothing is called or written.
        """

    @abstractmethod
    def answer(self, requests: Iterable[Request]) -> Iterator[tuple[Request, Reply]]:
        """Yield each request with its reply as soon as that is finished, in any order.

        Requests are drawn as they are needed, in the caller's thread. Those that share their images or the
        start of their text should follow one another. A request that fails gets a reply with an `error`.
        """

    def close(self) -> None:  # noqa: B027
        """Free the weights or the connections. A later request takes them up again."""
