"""Data sets from the Hugging Face hub, which keeps them in its own cache."""

from pathlib import Path
from typing import Any

from caredio_graph.records import InputError


class Unavailable(InputError):
    """The hub cannot be reached, or does not serve the file."""


def _unavailable(name: str, error: Exception) -> Unavailable:
    cause = (str(error).strip() or type(error).__name__).splitlines()[0]
    return Unavailable(
        f"Cannot get {name} from the Hugging Face hub ({cause}). Download it, and give it with --data."
    )


def download(repository: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file, repo_type="dataset"))
    except Exception as error:
        raise _unavailable(f"{file} of {repository}", error) from error


def rows(repository: str, config: str, split: str) -> list[dict[str, Any]]:
    try:
        from datasets import load_dataset
    except ImportError:
        raise InputError(
            f"{repository} needs `pip install datasets`. Or give its file with --data."
        ) from None
    try:
        return list(load_dataset(repository, config, split=split))
    except Exception as error:
        raise _unavailable(repository, error) from error
