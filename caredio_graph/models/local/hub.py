"""Loading from the Hugging Face hub's cache, without asking the hub."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from logging import ERROR
from pathlib import Path
from typing import TypeVar

from huggingface_hub import try_to_load_from_cache
from transformers.utils import logging

T = TypeVar("T")


def cache_first(name: str, optional: Sequence[str], load: Callable[[str], T], repository: str = "") -> T:
    """Load from the model's folder in the cache if that is whole, or else by its name.

    Given a name, a loader waits minutes for a hub that is out of reach, even with `local_files_only`. It
    goes on without its `optional` files, and makes another model, so the cache must hold each of them, or
    a note that the hub has none.
    """
    if logging.get_verbosity() >= ERROR:  # the bars of downloads are not transformers' own
        logging.set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))
    if not Path(name).exists():
        config, *others = (try_to_load_from_cache(repository or name, f) for f in ("config.json", *optional))
        if isinstance(config, str) and all(others):
            with suppress(Exception):  # after an interrupted download, each missing file fails in its own way
                return load(str(Path(config).parent))
    return load(name)
