import importlib.util
import json
from pathlib import Path

import pytest
import torch
from accelerate import Accelerator
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

from caredio_graph import CaredioError, Sample
from caredio_graph.files.examples import Example
from caredio_graph.models.local.chat import LocalChatModel
from caredio_graph.train import export_dataset, train_adapter
from caredio_graph.train.recipe import Recipe
from caredio_graph.train.training import divide
from tests.models import tiny

ROWS = [
    {
        "question": f"Drink {n}?",
        "chosen": "Tea.",
        "rejected": "Cola!",
        "split": "train" if n else "validation",
    }
    for n in range(7)
]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny.make(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def train(base, file_of):
    path = file_of(ROWS)
    usual = {"out": "adapter", "model": f"huggingface:{base}", "batch_size": 2, "learning_rate": 5e-3}
    return lambda **options: train_adapter(path, **usual | options)


def test_training_lowers_the_held_out_loss_on_the_answer_and_changes_the_reply(base, train):
    done = train(steps=20, batch_size=1)
    tokenizer, model = AutoTokenizer.from_pretrained(base), AutoModelForCausalLM.from_pretrained(base)
    tokens = torch.tensor([tokenizer.encode("<|user|>Drink 0?<|end|><|assistant|>Tea.<|end|>")])
    on_the_answer = torch.nn.functional.cross_entropy(model(tokens).logits[0, -6:-1], tokens[0, -5:])
    assert done.loss_before == pytest.approx(on_the_answer.item(), rel=0.02)
    assert done.loss_after < done.loss_before / 4
    assert (done.examples, done.held_out) == (6, 1)
    before, after = (LocalChatModel(model=name, temperature=0, max_tokens=8) for name in (base, "adapter"))
    assert after.invoke("Drink 0?").text == "Tea." != before.invoke("Drink 0?").text


@pytest.mark.parametrize("method", ["sft", "dpo"])
def test_a_cpu_that_has_bfloat16_learns_as_much_in_it(train, tmp_path, monkeypatch, method):
    model, done = f"huggingface:{tiny.make(tmp_path / 'base', dtype=torch.bfloat16)}", {}
    for has_it in (False, True):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda has_it=has_it: has_it)
        done[has_it] = train(model=model, method=method, out=str(has_it), steps=4, learning_rate=1e-3)
    gains = [each.loss_before - each.loss_after for each in done.values()]
    assert 0 < gains[0] != gains[1] == pytest.approx(gains[0], rel=0.2)


def test_dpo_from_the_command_line_records_its_system_prompt(base, caredio, file_of):
    options = f"--model huggingface:{base} --method dpo --steps 3 --batch-size 1 --learning-rate 1e-3"
    result = caredio("train", file_of(ROWS), *options.split(), "--role-play", "--culture", "JP")
    record = json.loads(Path("adapter/training.json").read_bytes())
    assert "step 3/3" in result.stderr and "0.693 before" in result.stderr and not result.stdout
    assert record["loss_after"] < 0.6 and "people in Japan" in record["system_prompts"]["Japan"]
    assert len(list(Path("adapter").iterdir())) == 3


def test_a_stopped_run_continues_to_the_same_weights_and_a_finished_one_is_kept(train):
    def stop(line):
        if line.startswith("step 3/"):
            raise KeyboardInterrupt

    whole, lines = train(steps=5, out="whole"), []
    with pytest.raises(KeyboardInterrupt):
        train(steps=5, progress=stop)
    Path("adapter/unfinished/checkpoint-3").mkdir()  # as a kill leaves one
    with pytest.raises(CaredioError, match="an unfinished run that differs in its rank"):
        train(steps=5, rank=2)
    continued = train(steps=5, progress=lines.append)
    assert [line[:8] for line in lines[1:]] == ["step 3/5", "step 4/5", "step 5/5"]
    assert continued.loss_before == pytest.approx(whole.loss_before)
    torch.testing.assert_close(
        *(load_file(f"{out}/adapter_model.safetensors") for out in ("whole", "adapter"))
    )
    assert train(steps=5, progress=lines.append) == continued and "already trained" in lines[-1]
    with pytest.raises(CaredioError, match="an adapter that differs in its data"):
        train(steps=5, system="Be brief.")


def test_the_model_is_first_prepared_for_training_or_processes_would_not_share_gradients(train, monkeypatch):
    modes, prepare = [], Accelerator.prepare_model

    def note(accelerator, model, **options):
        modes.append(options.get("evaluation_mode", False))
        return prepare(accelerator, model, **options)

    monkeypatch.setattr(Accelerator, "prepare_model", note)
    assert train(steps=1).loss_before and modes[0] is False


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(0, 9), min_size=1, max_size=30), st.floats(0, 0.5))
def test_no_question_is_on_both_sides_and_the_order_given_is_of_no_account(roots, share):
    blank = {"id": "", "culture": "", "language": "", "answer": "A"}
    examples = [
        Example(Sample(question=str(n), starting_question=str(r), **blank)) for n, r in enumerate(roots)
    ]
    recipe = Recipe.model_construct(seed=0, validation=share)
    parts = divide(examples, recipe)
    taught, held = ({example.sample.starting_question for example in part} for part in parts)
    assert taught and not taught & held and abs(len(held) - share * len(set(roots))) <= 0.5
    assert sum(map(len, parts)) == len(roots) and parts == divide(examples[::-1], recipe)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "openai:any"}, "Only a local model"),
        ({"method": "ppo"}, "method"),
        ({"epochs": 0}, "epochs"),
        ({"out": "."}, "not an empty folder"),
        ({"out": "pairs.jsonl"}, "not an empty folder"),
        ({"system": "x" * 5_000}, "the limit is 4,096"),
    ],
)
def test_a_mistake_is_named(train, options, message):
    with pytest.raises(CaredioError, match=message):
        train(**options)


def test_two_runs_do_not_share_a_folder(train):
    with FileLock("adapter/unfinished/lock"), pytest.raises(CaredioError, match="Another run"):
        train()


def test_a_missing_extra_is_named(train, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda *_: None)
    with pytest.raises(CaredioError, match=r"caredio-graph\[train\]"):
        train()
    with pytest.raises(CaredioError, match=r"caredio-graph\[parquet\]"):
        export_dataset("pairs.jsonl", out="d.parquet")
