"""Loads a transformers model once per process, on the best device there is."""

import gc
import importlib.util
import threading
import weakref
from dataclasses import dataclass
from typing import Any, Self

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from caredio_graph.models.local import attention, int8
from caredio_graph.models.local.adapters import Adapter
from caredio_graph.models.local.engine import Engine
from caredio_graph.models.local.hub import cache_first
from caredio_graph.models.local.schema import Constraints
from caredio_graph.models.tasks import in_own_thread
from caredio_graph.records import ModelError

# Tokens cached, and sequences written at once. On a CPU, a larger batch overflows the processor's cache.
_CPU_SIZES, _GPU_SIZES = (12_288, 12), (16_384, 48)
_OPTIONAL_FILES = ("tokenizer_config.json", "tokenizer.json", "generation_config.json")


@dataclass(eq=False)
class Loaded:
    tokenizer: Any
    engine: Engine
    constraints: Constraints

    def __deepcopy__(self, _: Any) -> Self:
        return self


_lock = threading.Lock()
_loaded = weakref.WeakValueDictionary[tuple[str, bool], Loaded]()
_kept: list[Loaded] = []


def load(name: str, full_precision: bool, adapter: Adapter | None = None) -> Loaded:
    """A plain model stays for the whole process. One with an adapter stays while the result is held."""
    key = (adapter.fingerprint if adapter else name, full_precision)
    with _lock:
        if (loaded := _loaded.get(key)) is None:
            gc.collect()  # frees any adapter that only a finished graph holds
            loaded = _loaded[key] = in_own_thread(lambda: _load(name, full_precision, adapter))
            weakref.finalize(loaded, loaded.engine.close)
            if not adapter:
                _kept.append(loaded)
        return loaded


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def pretrained(name: str, dtype: torch.dtype | str) -> tuple[Any, Any]:
    """A chat model's tokenizer and weights, on the CPU."""

    def both(source: str) -> tuple[Any, Any]:
        return (
            AutoTokenizer.from_pretrained(source, clean_up_tokenization_spaces=False),
            AutoModelForCausalLM.from_pretrained(source, dtype=dtype),
        )

    try:
        tokenizer, model = cache_first(name, _OPTIONAL_FILES, both)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the local model {name!r}. Give a model's name on the Hugging Face hub, or a "
            f"folder. ({str(error).splitlines()[0]})"
        ) from error
    if not tokenizer.chat_template:
        raise ModelError(f"{name!r} has no chat template. Choose an instruction-tuned model.")
    # An adapter records this as its base, so it must not be a folder of this machine's cache.
    tokenizer.name_or_path = model.name_or_path = model.config.name_or_path = name
    return tokenizer, model


def _attach(adapter: Adapter, model: Any) -> None:
    """Wrap the model's layers. Only `int8` merges them, since 16-bit weights would round the change away."""
    if not importlib.util.find_spec("peft"):
        raise ModelError("An adapter needs the 'train' extra: pip install 'caredio-graph[train]'.")
    from peft import PeftModel
    from safetensors import SafetensorError

    try:
        PeftModel.from_pretrained(model, str(adapter.folder), torch_device="cpu")
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"The adapter in {adapter.folder} is damaged, or is not for {adapter.base}. Train it again. "
            f"({str(error).splitlines()[0]})"
        ) from error


def _load(name: str, full_precision: bool, adapter: Adapter | None) -> Loaded:
    device = best_device()
    on_cpu = device.type == "cpu"
    small = on_cpu and int8.supported() and not full_precision
    name = adapter.base if adapter else name
    tokenizer, model = pretrained(name, torch.float32 if on_cpu and full_precision else "auto")
    layers = set(getattr(model.config.get_text_config(), "layer_types", None) or ())
    if not model._supports_attention_backend or layers - {"full_attention", "sliding_attention"}:
        raise ModelError(
            f"{name!r} has layers other than plain attention, which the local model cannot batch. Serve it "
            "with an OpenAI-compatible server, and use --model openai:NAME --base-url URL."
        )
    model.set_attn_implementation(attention.NAME)
    if adapter:
        _attach(adapter, model)
    if small:
        int8.quantise(model)
    ends = model.generation_config.eos_token_id
    end_tokens = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
    slots, batch = _CPU_SIZES if on_cpu else _GPU_SIZES
    size = min(slots, model.config.get_text_config().max_position_embeddings)
    engine = Engine(model.to(device), end_tokens, size, batch)
    return Loaded(tokenizer, engine, Constraints(tokenizer, end_tokens))
