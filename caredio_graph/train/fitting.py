"""One run of TRL's trainer, on the best device there is."""

import math
import os
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

import datasets
import huggingface_hub.constants
import psutil
import torch
from peft import LoraConfig
from transformers import PrinterCallback, TrainerCallback
from trl.trainer.dpo_config import DPOConfig
from trl.trainer.dpo_trainer import DPOTrainer
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from caredio_graph.files.examples import Example, reply
from caredio_graph.models.local.loading import best_device, pretrained
from caredio_graph.models.local.request import as_text
from caredio_graph.records import InputError, ModelError
from caredio_graph.train.folder import Folder
from caredio_graph.train.recipe import Recipe

MAX_EXAMPLE_TOKENS = 4_096
# Tokens that a GPU takes at once. A CPU gains nothing from a batch, and takes one example at a time.
_GPU_TOKENS = 2_048
# Past this many tokens at once, activations are computed twice rather than kept.
_KEPT_TOKENS = 400
# Memory on a CPU as a multiple of the weights', with the activations and the optimiser.
_CPU_MEMORY = 1.25
_CHECKPOINTS = 20
_TRAINERS: dict[str, tuple[Any, Any]] = {"sft": (SFTConfig, SFTTrainer), "dpo": (DPOConfig, DPOTrainer)}


class _Watcher(TrainerCallback):
    """Reports each step, marks each checkpoint, and keeps the held-out loss from before the first step."""

    def __init__(self, progress: Callable[[str], object], folder: Folder) -> None:
        self._progress, self._folder, checkpoint = progress, folder, folder.checkpoint()
        self.first = checkpoint.step if checkpoint else 0
        self.loss_before = checkpoint.loss_before if checkpoint else None
        self._started = 0.0

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: Any = None, **_: Any) -> None:
        if state.global_step == 0:
            self.loss_before = metrics["eval_loss"]

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._started = self._started or time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if "loss" not in logs:
            return
        if not math.isfinite(logs["loss"] + logs.get("grad_norm", 0)):
            raise ModelError("Training diverged. Lower --learning-rate, and give --out a new folder.")
        done, total = state.global_step, state.max_steps
        each = (time.monotonic() - self._started) / (done - self.first)
        left = timedelta(seconds=round(each * (total - done)))
        self._progress(f"step {done}/{total}, loss {logs['loss']:.3f}, {each:.1f} s a step, {left} left")

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if torch.distributed.is_initialized():
            torch.distributed.barrier()
        if state.global_step < state.max_steps:  # a continued run always takes a step
            self._folder.mark(state.global_step, self.loss_before)


def _rows(examples: Sequence[Example], tokenizer: Any, limit: int) -> tuple[list[dict[str, Any]], int]:
    """As prompts and completions, so that the loss is on the answer only; and the longest one's tokens."""
    plain, rows, longest = as_text(tokenizer), [], 0
    for example in examples:
        prompt = [{**turn, "content": plain(turn["content"])} for turn in example.prompt]
        answer, worse = reply(plain(example.sample.answer)), reply(plain(example.worse))
        replies = {"chosen": answer, "rejected": worse} if example.worse else {"completion": answer}
        sizes = [len(tokenizer.apply_chat_template(prompt + r, return_dict=False)) for r in replies.values()]
        if max(sizes) > limit:
            raise InputError(
                f"The example that asks {example.sample.question[:60]!r} has {max(sizes):,} tokens, and the "
                f"limit is {limit:,}. Shorten or remove it."
            )
        longest = max(longest, max(sizes) * len(sizes))
        rows.append({"prompt": prompt, **replies, "chat_template_kwargs": {"enable_thinking": False}})
    return rows, longest


def _arguments(recipe: Recipe, device: str, bf16: bool, longest: int, examples: int) -> dict[str, Any]:
    processes = int(os.environ.get("WORLD_SIZE", 1))
    share, left_over = divmod(recipe.batch_size, processes)
    if left_over:
        raise InputError(f"Make --batch-size a multiple of the {processes} processes.")
    room = 1 if device == "cpu" else max(1, _GPU_TOKENS // longest)
    at_once = max(size for size in range(1, room + 1) if share % size == 0)
    steps = recipe.steps or math.ceil(recipe.epochs * math.ceil(examples / recipe.batch_size))
    return {
        "max_steps": steps,
        "learning_rate": recipe.learning_rate,
        "warmup_steps": steps // 20,
        "seed": recipe.seed,
        "per_device_train_batch_size": at_once,
        "per_device_eval_batch_size": 1,  # so that the held-out loss is the same mean on any device
        "gradient_accumulation_steps": share // at_once,
        "activation_checkpointing": at_once * longest > _KEPT_TOKENS,
        "use_cpu": device == "cpu",
        "bf16": bf16,
        "max_length": None,
        "pad_to_multiple_of": None,
        "ddp_find_unused_parameters": False,
        "dataloader_pin_memory": False,
        "save_steps": max(1, steps // _CHECKPOINTS),
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "disable_tqdm": True,
        "report_to": "none",
    }


def _precision(device: str, stored: torch.dtype) -> torch.dtype:
    """bfloat16 where the device computes in it. A CPU that only emulates it is slower than in 32 bits."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and stored == torch.bfloat16 and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def _trainer(recipe: Recipe, taught: Sequence[Example], held_out: Sequence[Example], folder: Folder) -> Any:
    device = best_device().type
    tokenizer, model = pretrained(recipe.base, "auto")
    dtype = _precision(device, model.dtype)
    bf16, needed = dtype == torch.bfloat16, _CPU_MEMORY * dtype.itemsize * model.num_parameters()
    if device == "cpu" and needed > psutil.virtual_memory().total:
        raise ModelError(
            f"Training {recipe.base} on a CPU takes over {needed / 1e9:.0f} GB, which this machine does not "
            "have. Use a smaller --model, or a GPU."
        )
    limit = min(MAX_EXAMPLE_TOKENS, model.config.get_text_config().max_position_embeddings)
    rows, longest = _rows([*taught, *held_out], tokenizer, limit)
    config, trainer = _TRAINERS[recipe.method]
    arguments = config(str(folder.unfinished), **_arguments(recipe, device, bf16, longest, len(taught)))
    arguments._n_gpu = min(arguments.n_gpu, 1)  # several GPUs take a process each, never torch's DataParallel
    return trainer(
        model=model.to(dtype),
        args=arguments,
        processing_class=tokenizer,
        train_dataset=datasets.Dataset.from_list(rows[: len(taught)]),
        eval_dataset=datasets.Dataset.from_list(rows[len(taught) :]) if held_out else None,
        peft_config=LoraConfig(
            task_type="CAUSAL_LM", r=recipe.rank, lora_alpha=2 * recipe.rank, target_modules="all-linear"
        ),
    )


def fit(
    recipe: Recipe,
    taught: Sequence[Example],
    held_out: Sequence[Example],
    folder: Folder,
    progress: Callable[[str], object],
) -> tuple[Any, dict[str, Any]]:
    """Return the trained model, and what the run found, as fields of its record."""
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # TRL reports each trainer that is made
    watcher = _Watcher(progress, folder)
    try:
        trainer = _trainer(recipe, taught, held_out, folder)
        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(watcher)
        # Not by `evaluate` before `train`, after which processes would no longer share their gradients.
        trainer.args.eval_on_start = bool(held_out) and not watcher.first
        device, steps = trainer.args.device.type, trainer.args.max_steps
        start = f"Continuing from step {watcher.first}" if watcher.first else "Training"
        progress(f"{start} on {len(taught):,} examples, with {len(held_out):,} held out, on {device}.")
        trainer.train(str(folder.files_at(watcher.first)) if watcher.first else None)
        after = trainer.evaluate()["eval_loss"] if held_out else None
    except torch.OutOfMemoryError:
        raise ModelError("The GPU ran out of memory. Use a smaller --batch-size or --model.") from None
    outcome = {"steps": steps, "loss_before": watcher.loss_before, "loss_after": after, "device": device}
    return trainer.model, outcome | {"processes": trainer.args.world_size}
