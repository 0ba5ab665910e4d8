"""Loads a transformers model once per process, on the best device there is."""

import threading
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from caredio_graph.models.local import attention, int8
from caredio_graph.models.local.engine import Engine
from caredio_graph.models.tasks import in_own_thread
from caredio_graph.records import ModelError

# Tokens cached, and sequences written at once. On a CPU, a larger batch overflows the processor's cache.
_CPU_SIZES, _GPU_SIZES = (12_288, 12), (16_384, 48)
_lock = threading.Lock()
_loaded: dict[tuple[str, bool], tuple[Any, Engine]] = {}


def load(name: str, full_precision: bool) -> tuple[Any, Engine]:
    """Return the model's tokenizer and its engine."""
    with _lock:
        if (name, full_precision) not in _loaded:
            _loaded[name, full_precision] = in_own_thread(lambda: _load(name, full_precision))
        return _loaded[name, full_precision]


def _load(name: str, full_precision: bool) -> tuple[Any, Engine]:
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    on_cpu = device.type == "cpu"
    small = on_cpu and int8.supported() and not full_precision
    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(name, clean_up_tokenization_spaces=False)
        model: Any = AutoModelForCausalLM.from_pretrained(
            name, dtype=torch.float32 if on_cpu and full_precision else "auto"
        )
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the local model {name!r}. Give a model's name on the Hugging Face hub, or a "
            f"folder. ({str(error).splitlines()[0]})"
        ) from error
    if not tokenizer.chat_template:
        raise ModelError(f"{name!r} has no chat template. Choose an instruction-tuned model.")
    layers = set(getattr(model.config.get_text_config(), "layer_types", None) or ())
    if not model._supports_attention_backend or layers - {"full_attention", "sliding_attention"}:
        raise ModelError(
            f"{name!r} has layers other than plain attention, which the local model cannot batch. Serve it "
            "with an OpenAI-compatible server, and use --model openai:NAME --base-url URL."
        )
    model.set_attn_implementation(attention.NAME)
    if small:
        int8.quantise(model)
    ends = model.generation_config.eos_token_id
    end_tokens = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
    slots, batch = _CPU_SIZES if on_cpu else _GPU_SIZES
    size = min(slots, model.config.get_text_config().max_position_embeddings)
    return tokenizer, Engine(model.to(device), end_tokens, size, batch)
