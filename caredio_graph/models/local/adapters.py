"""What an adapter's folder says about itself. Nothing here needs torch."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from caredio_graph.records import InputError, ModelError, digest

CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"
RECORD = "training.json"


@dataclass(frozen=True)
class Adapter:
    folder: Path
    base: str
    """The model that it was trained on."""
    fingerprint: str
    """A hash of its settings and weights."""
    system_prompts: dict[str, str]
    """The system prompt that it was trained under, by culture's name; "" for data that named none."""

    @property
    def spec(self) -> str:
        return f"huggingface:{self.folder}"

    def system_prompt(self, culture: str | None) -> str | None:
        """The culture's. For no culture in particular, the one that all of them share."""
        if culture:
            return self.system_prompts.get(culture, self.system_prompts.get(""))
        shared = set(self.system_prompts.values())
        return shared.pop() if len(shared) == 1 else None


def find_adapter(name: str | Path) -> Adapter | None:
    """The LoRA adapter in a folder; None if the name is not of a folder that has one."""
    folder = Path(name).expanduser()
    if not (folder / CONFIG).is_file():
        return None
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        kind, base = config["peft_type"], config["base_model_name_or_path"]
        with (folder / WEIGHTS).open("rb") as file:
            weights = hashlib.file_digest(file, "sha256").hexdigest()
        record = json.loads((folder / RECORD).read_bytes()) if (folder / RECORD).exists() else {}
        prompts = dict(dict(record).get("system_prompts", {}))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(
            f"The adapter in {folder} is incomplete or damaged ({error}). Copy or train it again."
        ) from error
    if kind != "LORA" or not base:
        raise ModelError(f"{folder / CONFIG} must be of a LoRA adapter, and name its base model.")
    return Adapter(folder, str(base), digest(config, weights), prompts)


def adapter_in(folder: Path, model: str | None = None) -> Adapter:
    """The adapter that a user named, which must be for the model that they named, if any."""
    if not (adapter := find_adapter(folder)):
        raise InputError(
            f"{folder} holds no adapter: it has no {CONFIG}. Give a folder from `caredio train`."
        )
    name = (model or adapter.base).removeprefix("huggingface:")
    if adapter.base not in (name, str(Path(name).resolve())):
        raise InputError(f"The adapter in {folder} is for {adapter.base}, not {model}. Leave out --model.")
    return adapter
