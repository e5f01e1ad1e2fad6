"""The replies being written together: adding prompts to them, and decoding them a few tokens further."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

import torch
from torch import Tensor

from recap_eval.errors import ItemError
from recap_eval.models.hf import kernels
from recap_eval.models.hf.cache import Cache, Segment, bucket
from recap_eval.models.hf.families import Images
from recap_eval.models.hf.graphs import Graphs
from recap_eval.models.hf.jobs import Job
from recap_eval.models.hf.network import Network
from recap_eval.models.hf.replay import measure
from recap_eval.models.hf.steering import Steering
from recap_eval.models.hf.tokens import Picker, Writing, likelihood
from recap_eval.models.hf.watching import make_watchers
from recap_eval.types import Reply

# Reading tokens back stalls a GPU, so it decodes this many first. Those past a reply's end are thrown away.
GPU_STEPS, CPU_STEPS = 8, 1
# Below this a step takes no less time, so one graph serves all smaller batches.
FEWEST_GRAPH_ROWS = 16


class Batch:
    """Row `i` of the cache belongs to `jobs[i]`."""

    def __init__(self, network: Network) -> None:
        self.jobs: list[Job] = []
        self._network = network
        self._cache = Cache(network)
        self._steps = CPU_STEPS if network.device.type == "cpu" else GPU_STEPS
        graphed = len(network.devices) == 1 and kernels.has_flash(network.device, network.dtype)
        self._graphs = Graphs(network.device) if graphed else None
        self._image_token = network.family.chat.image_token
        self._last_tokens = torch.empty(0, dtype=torch.long)
        self._last_images: Images | None = None

    def could_hold(self, more: Sequence[Job]) -> bool:
        """Whether memory would still suffice if every reply ran to its limit."""
        jobs = [*self.jobs, *more]
        return self._cache.could_hold(len(jobs), max(job.final_length for job in jobs) + self._steps)

    def add(self, jobs: Sequence[Job]) -> list[tuple[Job, Reply]]:
        """Compute the prompts in one pass. Returns the jobs that this finishes."""
        writers = [job for job in jobs if job.writing]
        if writers:
            self._reserve(len(self.jobs) + len(writers), max(len(job.passes[0].tokens) for job in self.jobs + writers))
        outputs = self._prefill(jobs)
        scored = [(job, self._score(job, outputs[job])) for job in jobs if not job.writing]
        # A steered job decodes its prompt's last token once more, so that its first token is steered too.
        if starters := [job for job in writers if not job.request.intervention]:
            logits = self._network.logits(torch.cat([outputs[job][0] for job in starters]))
            writings = _writings(starters)
            tokens = Picker(writings, 1, logits.device).pick(logits).tolist()
            for job, writing, token in zip(starters, writings, tokens, strict=True):
                writing.extend([token])
                writing.cma += job.watchers[0].cma() if job.watchers else []
        self.jobs += writers
        return scored + self._take_finished()

    def decode(self) -> list[tuple[Job, Reply]]:
        """Write the next tokens of every reply. Returns the jobs that this finishes."""
        network, writings, count = self._network, _writings(self.jobs), len(self.jobs)
        steps = min(self._steps, max(writing.limit - len(writing.tokens) for writing in writings))
        longest = max(job.length for job in self.jobs)
        steered = any(job.request.intervention for job in self.jobs)
        graphs = None if steered else self._graphs
        rows = max(bucket(count), FEWEST_GRAPH_ROWS) if graphs else count
        self._reserve(rows, longest + steps)
        state = [
            (job.last_token, job.length, job.next_position + len(writing.tokens) - 1)
            for job, writing in zip(self.jobs, writings, strict=True)
        ]
        tokens, lengths, positions = torch.tensor(state + [(0, 0, 0)] * (rows - count), device=network.device).T
        cos, sin = network.rotary(positions[:, None] + torch.arange(steps, device=network.device))

        def forward(tokens: Tensor, lengths: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
            attend = self._cache.step(lengths, longest + steps, steering)
            return network.logits(network.forward(network.embed(tokens[:, None]), (cos, sin), attend)[:, 0])

        picker, picked = Picker(writings, steps, network.device), []
        marks = self._cache.marks if any(job.request.trace for job in self.jobs) else None
        for step in range(steps):
            steering = Steering(network, self.jobs, step) if steered else None
            inputs = tokens, lengths + step, cos[:, step, None], sin[:, step, None]
            logits = graphs.run(forward, *inputs) if graphs else forward(*inputs)
            picked.append(picker.pick(logits[:count], step))
            tokens[:count] = picked[-1].clamp(min=0)
            if marks:
                marks.keep_step(self._cache.mask(inputs[1][:count], longest + steps, steering))
        masses = marks.cma().tolist() if marks else [[]] * count
        for job, writing, new, cma in zip(self.jobs, writings, torch.stack(picked, 1).tolist(), masses, strict=True):
            writing.extend(new)
            writing.cma += cma if job.request.trace else []
        return self._take_finished()

    def _reserve(self, rows: int, width: int) -> None:
        before = self._cache.shape
        self._cache.reserve(rows, max([width, *(job.length for job in self.jobs)]))
        if self._graphs and self._cache.shape != before:
            self._graphs.forget()

    def _prefill(self, jobs: Sequence[Job]) -> dict[Job, list[Tensor]]:
        """The last layer's output at the end of each of the jobs' passes, [outputs, hidden]."""
        network, free_row = self._network, len(self.jobs)
        groups = [list(alike) for _, alike in groupby(jobs, _prefill_key)]
        segments, embeddings, positions = [], [], []
        for job, *others in groups:
            rows = slice(free_row, free_row := free_row + 1 + len(others)) if job.writing else None
            self._watch(job, rows)
            for (tokens, outputs), watcher in zip_longest(job.passes, job.watchers):
                start = min(self._shared_with_last(tokens, job.images), len(tokens) - outputs)
                segments.append(Segment(start, len(tokens), rows, watcher))
                embeddings.append(self._embed(tokens, job.images, start))
                prompt_positions = network.family.positions(network.model, tokens, job.images)
                positions.append(prompt_positions[..., start:])
                job.next_position = int(prompt_positions.max()) + 1
                self._last_tokens, self._last_images = tokens, job.images
            for other in others:
                other.next_position, other.watchers = job.next_position, job.watchers
        rotary = network.rotary(torch.cat(positions, -1).unsqueeze(-2))
        hidden = network.forward(torch.cat(embeddings)[None], rotary, self._cache.prefill(segments))
        pieces = iter(hidden[0].split([len(each) for each in embeddings]))
        ends = [[next(pieces)[-outputs:] for _, outputs in group[0].passes] for group in groups]
        return {job: own for group, own in zip(groups, ends, strict=True) for job in group}

    def _watch(self, job: Job, rows: slice | None) -> None:
        """Get ready to read or change a job's attention on its images, if it asks for that."""
        request, network = job.request, self._network
        if not (request.trace or request.replay or request.intervention):
            return
        is_image = (job.passes[-1].tokens == self._image_token).to(network.device, non_blocking=True)
        if rows:
            if self._graphs and not self._cache.marks:
                self._graphs.forget()
            self._cache.mark(rows, is_image)
        if not (request.intervention or request.continuations):
            job.watchers = make_watchers(is_image, job.passes, len(network.decoder.layers), replay=bool(request.replay))

    def _shared_with_last(self, tokens: Tensor, images: Images | None) -> int:
        length = min(len(tokens), len(self._last_tokens))
        same = tokens[:length] == self._last_tokens[:length]
        if images is not self._last_images:
            same &= tokens[:length] != self._image_token
        return int(same.cumprod(0).sum())

    def _embed(self, tokens: Tensor, images: Images | None, start: int) -> Tensor:
        """The embeddings from `start` on, with image features in place of their placeholders."""
        network = self._network
        embeddings = network.embed(tokens[start:].abs().to(network.device, non_blocking=True))
        places = (tokens == self._image_token).nonzero()[:, 0]
        if images and len(new := places[places >= start]):
            if images.features is None:
                images.features = network.encode(images)
                del images.inputs["pixel_values"]
            if len(images.features) != len(places):
                raise ItemError(f"the processor made {len(places)} image tokens, the encoder {len(images.features)}")
            embeddings[(new - start).to(network.device, non_blocking=True)] = images.features[-len(new) :]
        return embeddings

    def _score(self, job: Job, outputs: list[Tensor]) -> Reply:
        if job.request.replay:
            return measure(self._network, job, outputs)
        logits = [self._network.logits(hidden) for hidden in outputs]
        try:
            scores = tuple(likelihood(logits[index][: len(tokens)], tokens) for index, tokens in job.targets)
        except ItemError as error:
            return Reply(error=str(error))
        return Reply(prompt=job.prompt, prompt_tokens=len(job.passes[0].tokens), likelihoods=scores)

    def _take_finished(self) -> list[tuple[Job, Reply]]:
        """The last row fills each gap, so that the rows in use are always the first."""
        finished = []
        for row, writing in reversed(list(enumerate(_writings(self.jobs)))):
            if writing.finish_reason:
                finished.append((self.jobs[row], writing.reply()))
                last = self.jobs.pop()
                if row < len(self.jobs):
                    self._cache.move(len(self.jobs), row, last.length)
                    self.jobs[row] = last
        if any(reply.error for _, reply in finished):
            self._cache.wipe()
        return finished


def _prefill_key(job: Job) -> object:
    """Equal for jobs that one prefill serves, such as a group's rollouts."""
    if not job.writing:
        return job
    return id(job.images), job.passes[0].tokens.numpy().tobytes(), job.request.trace, bool(job.request.intervention)


def _writings(jobs: Sequence[Job]) -> list[Writing]:
    return [job.writing for job in jobs if job.writing]
