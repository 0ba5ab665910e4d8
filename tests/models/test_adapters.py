"""A model spec that names an adapter's folder."""

import gc
import json
import weakref

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer
from typer.testing import CliRunner

from caredio_graph import CaredioError
from caredio_graph.cli.commands import app
from caredio_graph.models.local.chat import LocalChatModel
from caredio_graph.models.local.request import Request
from caredio_graph.models.providers import identity_of
from tests.models import tiny

VOTE = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": 5}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny.make(tmp_path_factory.mktemp("tiny"), dtype=torch.bfloat16)


def adapt(base, folder, seed=0):
    """Save a random adapter. Returns the model that PEFT itself makes of it."""
    torch.manual_seed(seed)
    config = LoraConfig(r=4, lora_alpha=16, target_modules="all-linear", init_lora_weights=False)
    model = get_peft_model(AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32), config)
    model.save_pretrained(folder)
    return model


def likeliest(model):
    [first] = model.invoke("Hi", **VOTE).response_metadata["logprobs"]["content"]
    return [entry["logprob"] for entry in first["top_logprobs"]]


@pytest.mark.parametrize(("full_precision", "error"), [(True, 1e-3), (False, 0.2)])
def test_an_adapter_answers_as_peft_does_and_leaves_its_base_alone(base, tmp_path, full_precision, error):
    plain = LocalChatModel(model=base, full_precision=full_precision)
    before = likeliest(plain)
    tokens = torch.tensor([AutoTokenizer.from_pretrained(base).encode("<|user|>Hi<|end|><|assistant|>")])
    logprobs = adapt(base, tmp_path)(tokens).logits[0, -1].log_softmax(-1)
    expected = pytest.approx(logprobs.topk(5).values.tolist(), abs=error)
    assert likeliest(LocalChatModel(model=str(tmp_path), full_precision=full_precision)) == expected != before
    assert likeliest(plain) == pytest.approx(before, abs=error)


def test_new_weights_in_the_same_folder_are_loaded_and_miss_the_journal(base, tmp_path):
    adapt(base, tmp_path)
    old, same = (LocalChatModel(model=str(tmp_path)) for _ in range(2))
    before = likeliest(old)
    adapt(base, tmp_path, seed=1)
    new = LocalChatModel(model=str(tmp_path))
    assert identity_of(old) == identity_of(same) != identity_of(new)
    assert likeliest(new) != before


def test_an_adapter_that_nothing_uses_is_freed(base, tmp_path):
    adapt(base, tmp_path, seed=2)
    model = LocalChatModel(model=str(tmp_path))
    likeliest(model)
    engine = model._loaded.engine
    weights = weakref.ref(engine._model)
    del model
    gc.collect()
    engine._thread.join(60)
    gc.collect()
    assert weights() is None


@pytest.mark.parametrize("file", ["adapter_config.json", "adapter_model.safetensors"])
def test_a_damaged_adapter_is_named(base, tmp_path, file):
    adapt(base, tmp_path)
    (tmp_path / file).write_text("{")
    with pytest.raises(CaredioError, match="damaged"):
        LocalChatModel(model=str(tmp_path)).invoke("Hi")


def test_ask_uses_the_adapter_under_its_own_system_prompt(base, tmp_path, remote, monkeypatch):
    adapt(base, folder := tmp_path / "adapter")
    (folder / "training.json").write_text(
        json.dumps({"system_prompts": {"Japan": "Be J.", "China": "Be C."}})
    )
    asked, make = [], Request.__init__

    def note(request, loaded, messages, options):
        asked.append((options["model"], messages[0].text[:5]))
        make(request, loaded, messages, options | {"max_tokens": 2})

    monkeypatch.setattr(Request, "__init__", note)
    monkeypatch.setenv("CAREDIO_WORKSPACE", str(remote["workspace"]))

    def ask(*options):
        return CliRunner().invoke(app, ["ask", "Tea?", "--adapter", *map(str, options)])

    assert [ask(folder, "--culture", "JP").exit_code, ask(folder).exit_code] == [0, 0]
    assert asked == [(str(folder), "Be J."), (str(folder), "Tea?")]
    assert "holds no adapter" in ask(tmp_path).output
    assert f"is for {base}" in ask(folder, "--model", "openai:other").output
