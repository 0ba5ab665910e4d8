"""Models in the hub's cache load without the hub."""

import shutil

import pytest
from huggingface_hub import constants, get_session
from peft import LoraConfig, get_peft_model
from sentence_transformers import SentenceTransformer
from transformers.utils import logging

from caredio_graph import Settings
from caredio_graph.models.local.loading import pretrained
from caredio_graph.models.providers import embedding_model
from tests.models import tiny

NAME, COMMIT = "sentence-transformers/tiny", "a" * 40
LOADERS = {
    "chat": lambda: pretrained(NAME, "auto")[1].num_parameters(),
    "embeddings": lambda: len(embedding_model(f"huggingface:{NAME}", Settings.read()).embed_query("Tea")),
    "short name": lambda: len(embedding_model("huggingface:tiny", Settings.read()).embed_query("Tea")),
}


class HubAsked(BaseException):
    """No library catches this, so none retries."""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """One folder that is both a chat model and an embedding model."""
    folder = tmp_path_factory.mktemp("tiny")
    embedder = SentenceTransformer(tiny.make(folder))
    embedder.tokenizer.pad_token = "<|end|>"
    embedder.save(str(both := folder / "both"), create_model_card=False)
    for name in ("config.json", "generation_config.json", "model.safetensors"):
        shutil.copy(folder / name, both)
    return both


@pytest.fixture
def snapshot(files, tmp_path, monkeypatch, clean_environment):
    def send(*_, **__):
        raise HubAsked

    monkeypatch.setattr(type(get_session()), "send", send)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    cached = tmp_path / f"models--{NAME.replace('/', '--')}"
    (cached / "refs").mkdir(parents=True)
    (cached / "refs/main").write_text(COMMIT)
    return shutil.copytree(files, cached / "snapshots" / COMMIT)


@pytest.mark.parametrize("kind", LOADERS)
def test_a_cached_model_asks_nothing_of_the_hub(snapshot, kind):
    assert LOADERS[kind]() > 0


def test_a_cached_model_keeps_the_name_that_an_adapter_records(snapshot):
    _, model = pretrained(NAME, "auto")
    assert get_peft_model(model, LoraConfig()).peft_config["default"].base_model_name_or_path == NAME


@pytest.mark.parametrize(
    ("kind", "missing"),
    [
        ("chat", "model.safetensors"),
        ("chat", "generation_config.json"),
        ("chat", "tokenizer.json"),
        ("embeddings", "modules.json"),
        ("embeddings", "1_Pooling/config.json"),
    ],
)
def test_an_interrupted_download_goes_on(snapshot, kind, missing):
    (snapshot / missing).unlink()
    with pytest.raises(HubAsked):
        LOADERS[kind]()


@pytest.mark.parametrize(("verbosity", "shown"), [(logging.WARNING, True), (logging.ERROR, False)])
def test_the_bar_for_loading_goes_with_the_warnings(snapshot, capsys, monkeypatch, verbosity, shown):
    monkeypatch.setattr(logging, "_tqdm_hook", None)
    monkeypatch.setattr(logging, "_tqdm_active", True)
    monkeypatch.setattr(logging, "get_verbosity", lambda: verbosity)
    LOADERS["chat"]()
    assert ("Loading weights" in capsys.readouterr().err) == shown
