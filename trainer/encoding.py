"""From samples to tokens. A prompt's images are processed and encoded once, for the sampler and every pass."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.attention import sdpa_kernel

from recap_eval.errors import RunStopped
from recap_eval.images import Picture
from recap_eval.lookahead import in_threads
from recap_eval.models.chat import Chat
from recap_eval.models.hf.engine import ATTENTION_KERNELS
from recap_eval.models.hf.families import Family, Images
from recap_eval.models.hf.jobs import Job, make_jobs
from recap_eval.models.hf.network import Network
from recap_eval.tasks.base import Task
from recap_eval.trainer.recipe import Vppo
from recap_eval.types import Decoding, Request, Sample

# A frozen tower's features are kept for later epochs until they fill this much.
KEPT_FEATURE_BYTES = 2**29


@dataclass(frozen=True)
class Prompt:
    request: Request
    tokens: Tensor
    positions: Tensor
    images: Images | None


def request_for(task: Task, sample: Sample, style: str) -> Request:
    return task.request(sample, [source.load() for source in sample.images], style, Decoding())


def requests_for(task: Task, samples: Sequence[Sample], style: str) -> list[Request]:
    return list(in_threads(lambda sample: request_for(task, sample, style), samples))


class Encoder:
    def __init__(self, network: Network, frozen_tower: bool) -> None:
        self._network, self._frozen = network, frozen_tower
        self._kept: dict[tuple[str, ...], Images] = {}
        self._room = KEPT_FEATURE_BYTES if frozen_tower else 0

    def prompts(self, requests: Sequence[Request], *, keep: bool = True) -> list[Prompt]:
        """`keep` says that these images may come again."""
        network, ready, prompts = self._network, dict(self._kept), []
        for job in make_jobs(knowing(network.family, self._kept), requests):
            if not isinstance(job, Job):
                raise RunStopped(f"an item has changed since training began: {job[1].error}")
            images, key, tokens = job.images, _key(job.request), job.passes[0].tokens
            if images and self._frozen:
                if key not in ready:
                    ready[key] = self._encoded(images, key, keep)
                images = ready[key]
            positions = network.family.positions(network.model, tokens, images)
            prompts.append(Prompt(job.request, tokens, positions, images))
        return prompts

    @torch.no_grad()
    @sdpa_kernel(ATTENTION_KERNELS)
    def _encoded(self, images: Images, key: tuple[str, ...], keep: bool) -> Images:
        features = self._network.encode(images)
        sizes = {name: value for name, value in images.inputs.items() if not name.startswith("pixel_")}
        encoded = replace(images, inputs=sizes, features=features)
        if keep and features.nbytes <= self._room:
            self._kept[key], self._room = encoded, self._room - features.nbytes
        return encoded


def _key(request: Request) -> tuple[str, ...]:
    return tuple(picture.digest for picture in request.pictures)


def images_by_content(prompts: Sequence[Prompt]) -> dict[tuple[str, ...], Images]:
    return {_key(prompt.request): prompt.images for prompt in prompts if prompt.images}


def knowing(family: Family, ready: dict[tuple[str, ...], Images]) -> Family:
    """The same family, but it takes these images as they are."""

    def prepare(images: list[Image.Image]) -> Images:
        found = ready.get(tuple(Picture(image).digest for image in images))
        # The engine drops the pixels of what it encodes, so it gets a copy.
        return replace(found, inputs=dict(found.inputs)) if found else family.prepare(images)

    known = copy(family)
    known.prepare = prepare  # type: ignore[method-assign]
    return known


def blackened(request: Request, settings: Vppo, seed: Sequence[int]) -> Request:
    """VPPO's view of a request: each patch of its images is black by chance."""
    random = np.random.default_rng(seed)

    def blacken(image: Image.Image) -> Picture:
        rows, columns = (np.arange(side) // settings.patch for side in (image.height, image.width))
        shown = random.random((rows[-1] + 1, columns[-1] + 1)) >= settings.blackened
        return Picture(Image.fromarray(np.asarray(image) * shown[rows[:, None], columns, None]))

    parts = tuple(part if isinstance(part, str) else blacken(part.image) for part in request.parts)
    return replace(request, parts=parts)


def placeholder_tokens(chat: Chat) -> list[int]:
    """The tokens that stand for an image or a video. A reply that held one could not be scored."""
    named = (getattr(chat.config, f"{kind}_token_id", None) for kind in ("image", "video"))
    return [token for token in named if token is not None and token < chat.config.get_text_config().vocab_size]


class ReplyEncoder:
    """A reply's tokens as the chat template would write the assistant's turn, up to the token that ends it."""

    def __init__(self, chat: Chat) -> None:
        self._tokenizer, mark = chat.tokenizer, "REPLY"
        turns = [
            {"role": role, "content": [{"type": "text", "text": text}] if chat.sees_images else text}
            for role, text in (("user", "?"), ("assistant", mark))
        ]
        asked = chat.processor.apply_chat_template(turns[:1], add_generation_prompt=True, tokenize=False)
        before, _, after = chat.processor.apply_chat_template(turns, tokenize=False).partition(mark)
        lead = before.removeprefix(asked)
        self._lead = lead if lead.isspace() else ""
        closing = self._tokenizer.encode(after, add_special_tokens=False)
        self._end = next((token for token in closing if token in chat.end_tokens), self._tokenizer.eos_token_id)

    def __call__(self, text: str) -> Tensor:
        tokens = self._tokenizer.encode(self._lead + text, add_special_tokens=False, split_special_tokens=True)
        return torch.tensor([*tokens, self._end])
