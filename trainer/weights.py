"""The model as it is trained: which weights learn, in which dtype, and the copies that do not."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from recap_eval.errors import InputError
from recap_eval.models.chat import Chat
from recap_eval.models.checkpoint import Checkpoint
from recap_eval.models.hf.weights import DTYPES, load_weights
from recap_eval.trainer.heads import TokenHead
from recap_eval.trainer.parallel import Place
from recap_eval.trainer.policy import language_parts
from recap_eval.trainer.recipe import Recipe

TRAINED, REFERENCE = "default", "reference"


class Weights:
    """Weights that learn are float32, as 16 bits would round their updates away. The others have the run's dtype."""

    def __init__(self, checkpoint: Checkpoint, chat: Chat, recipe: Recipe, place: Place) -> None:
        self._place, self._chat, self._adapted = place, chat, None
        # What will be sharded waits in main memory.
        device = place.device if place.sharding == "none" else torch.device("cpu")
        torch.manual_seed(recipe.seed)
        if recipe.lora_rank:
            self.model = load_weights(replace(checkpoint, adapter=None), chat, device, place.dtype, False)
            self._adapted = _add_lora(self.model, checkpoint, recipe)
        else:
            self.model = load_weights(checkpoint, chat, device, "float32", False).requires_grad_(True)
        self.model.eval().set_output_embeddings(TokenHead(self.model.get_output_embeddings()))
        language = set(nn.ModuleList(language_parts(self.model)).parameters())
        self._frozen_tower = set() if recipe.train_vision else set(self.model.parameters()) - language
        for weight in self.model.parameters():
            weight.requires_grad &= weight not in self._frozen_tower
            weight.data = weight.data.to(torch.float32 if weight.requires_grad else DTYPES[place.dtype])
        for tensor in chain(self._frozen_tower, self.model.buffers()):
            tensor.data = tensor.data.to(place.device)
        self._lora_layers = [module for module in self.model.modules() if hasattr(module, "lora_A")]
        self._start = [REFERENCE] if checkpoint.adapter else []

    def copy(self) -> Any:
        """A whole, frozen model in the run's dtype. Made before sharding, it shares what will stay as it is."""
        device, dtype, sharded = self._place.device, DTYPES[self._place.dtype], self._place.sharding != "none"
        copies = {
            id(weight): nn.Parameter(weight.detach().to(device, dtype, copy=True), requires_grad=False)
            if weight.requires_grad or (sharded and weight not in self._frozen_tower)
            else weight
            for weight in self.model.parameters()
        }
        return deepcopy(self.model, copies)

    @contextmanager
    def as_at_the_start(self) -> Iterator[None]:
        """For LoRA. peft's own switches also change `requires_grad`, which a sharded model cannot follow."""
        for layer in self._lora_layers:
            layer._active_adapter = self._start
        try:
            yield
        finally:
            for layer in self._lora_layers:
                layer._active_adapter = [TRAINED]

    def save(self, folder: Path, trained: Mapping[Tensor, Tensor]) -> None:
        """`trained` has the whole value of each weight that learns."""
        held = self.model.state_dict(keep_vars=True)
        if self._adapted:
            state = {f"base_model.model.{name}": trained.get(each, each.detach()) for name, each in held.items()}
            self._adapted.save_pretrained(
                str(folder), state_dict=state, selected_adapters=[TRAINED], save_embedding_layers=False
            )
            (folder / "README.md").unlink(missing_ok=True)
        else:
            values = {each: trained.get(each, each.detach()).to(DTYPES[self._place.dtype]) for each in held.values()}
            self.model.save_pretrained(folder, state_dict={name: values[each] for name, each in held.items()})
            # transformers has noted the dtype of the weights in memory.
            config = deepcopy(self.model.config)
            for each in (config, *(getattr(config, name) for name in config.sub_configs)):
                each.dtype = self._place.dtype
            config.save_pretrained(folder)
        self._chat.processor.save_pretrained(folder)


def check_adapter(checkpoint: Checkpoint, recipe: Recipe) -> None:
    """A LoRA run that starts from an adapter goes on training that adapter."""
    if checkpoint.adapter and recipe.lora_rank:
        from peft import PeftConfig

        rank = getattr(PeftConfig.from_pretrained(str(checkpoint.adapter)), "r", None)
        if rank != recipe.lora_rank:
            raise InputError(
                f"{recipe.model} is an adapter of rank {rank}. Go on training it with --lora-rank {rank}, "
                "or leave --lora-rank out to merge it and train every weight."
            )


def _add_lora(model: Any, checkpoint: Checkpoint, recipe: Recipe) -> Any:
    from peft import LoraConfig, PeftModel

    if checkpoint.adapter:
        config: Any = LoraConfig.from_pretrained(str(checkpoint.adapter))
        config.inference_mode, config.lora_dropout = False, recipe.lora_dropout
        adapted = PeftModel(model, config)
        for name in (REFERENCE, TRAINED):
            loading = adapted.load_adapter(str(checkpoint.adapter), name, True, "cpu", strict_adapter_check="ignore")
            if unmatched := [*loading.unexpected_keys, *loading.missing_keys]:
                raise InputError(f"the adapter {checkpoint.adapter} does not fit its base model, at {unmatched[0]}.")
        adapted.set_adapter(TRAINED)
        return adapted

    layers = model.get_decoder().layers
    linear = {name.rpartition(".")[2] for name, module in layers.named_modules() if isinstance(module, nn.Linear)}
    if not recipe.lora_targets or set(recipe.lora_targets) - linear:
        raise InputError(f"lora_targets must be among {', '.join(sorted(linear))}.")
    path = next(name for name, module in model.named_modules() if module is layers)
    origin = checkpoint.origin
    config = LoraConfig(
        r=recipe.lora_rank or 0,
        lora_alpha=recipe.lora_alpha or recipe.lora_rank or 0,
        lora_dropout=recipe.lora_dropout,
        # The vision tower has layers of the same names.
        target_modules=rf"{path}\.\d+\.\w+\.({'|'.join(recipe.lora_targets)})",
        base_model_name_or_path=origin["source"],
        revision=origin.get("revision"),
    )
    return PeftModel(model, config)
