import json
import re

import pytest
from langchain.agents import create_agent

from caredio_graph import CultureMiddleware, CultureStore, export_dataset
from caredio_graph.evaluate import create_evaluator
from caredio_graph.evaluate.prompts import PLAIN

SHOES = {"question": "Do guests leave shoes outside?", "answer": "Guests leave shoes at the door."}
TIPS = {"question": "Should diners tip waiters?", "answer": "Diners tip waiters nothing."}
JAPAN = {"cultures": ["Japan"]}


def reading(call):
    """Picks an option that its guidance mentions, or else the first."""
    options = re.findall(r"^([A-Z])\. (.+)$", call["options"], re.MULTILINE)
    return next((letter for letter, text in options if f" {text}." in call["guidance"]), "A")


def stock(offline, *rows):
    """The earlier a row, the better its score."""
    scored = [row | {"model": "a model", "scores": {"total": 1 / place}} for place, row in enumerate(rows, 1)]
    CultureStore(**offline).add(scored, "Japan")


def test_conditions_are_compared_on_the_same_items(scripted, offline, easy):
    stock(offline, SHOES, TIPS)
    result = create_evaluator("culturalbench", scripted(pick_option=reading), data=easy, **offline).invoke(
        JAPAN
    )
    found = result["evaluation"]
    assert [(c.name, c.score, c.gain, c.gain_over_role_play) for c in found.conditions] == [
        ("none", 0.25, None, None),
        ("role-play", 0.25, 0, None),
        ("exemplars", 0.75, 0.5, 0.5),
    ]
    assert (found.score, found.conditions[2].gain_interval) == (0.75, (0, 0.75))
    assert "The store had material for 2 of 3 items." in found.notes
    assert json.loads((offline["workspace"] / result["file"]).read_bytes()) == found.model_dump(mode="json")


def test_exemplars_are_shown_exactly_as_the_middleware_shows_them(scripted, offline, easy):
    stock(offline, SHOES, TIPS)
    model, question = scripted(pick_option="A", unknown="Yes"), "Where do guests leave shoes?"
    create_evaluator("culturalbench", model, data=easy, **offline).invoke(JAPAN | {"align": ["exemplars"]})
    [guidance] = {call["guidance"] for call in model.asked("pick_option") if call["question"] == question}
    agent = create_agent(model, system_prompt=PLAIN, middleware=[CultureMiddleware("Japan", **offline)])
    agent.invoke({"messages": [("user", question)]})
    assert model.calls[-1].text == f"{guidance}\n{question}"
    assert SHOES["answer"] in guidance


def test_a_stored_copy_of_an_item_is_withheld_and_no_item_is_stored(scripted, offline, easy):
    CultureStore(**offline).add([SHOES | {"question": "where do guests leave  shoes?"}], "Japan")
    graph = create_evaluator("culturalbench", scripted(pick_option=reading), data=easy, **offline)
    found = graph.invoke(JAPAN)["evaluation"]
    assert found.score == 0.25
    assert any("holds 1 of the questions" in note for note in found.notes)
    files = [path for path in offline["workspace"].rglob("*") if path.is_file()]
    assert {path.parent.name for path in files if b"winter baths" in path.read_bytes()} == {"evaluations"}


def test_the_curve_takes_the_best_exemplars_even_behind_nearer_ones(scripted, offline, easy):
    nearer = [
        {"question": f"Where do guests leave shoes {n}?", "answer": "Where guests do."} for n in range(4)
    ]
    stock(offline, SHOES, TIPS, *nearer)
    graph = create_evaluator("culturalbench", scripted(pick_option=reading), data=easy, **offline)
    curve = graph.invoke(JAPAN | {"curve": [2, 0, 1, 99]})["evaluation"].curve
    assert [(point.samples, point.score) for point in curve] == [(0, 0.25), (1, 0.5), (2, 0.75), (6, 0.5)]


def test_confusion_has_a_row_for_each_alignment_and_a_column_for_each_cultures_items(scripted, offline, easy):
    def korean(call):
        known = re.search(r"^([A-Z])\. (seaweed|door)$", call["options"], re.MULTILINE)
        return known[1] if known and "South Korea" in call["guidance"] else "A"

    graph = create_evaluator("culturalbench", scripted(pick_option=korean), data=easy, **offline)
    assert graph.invoke({"confusion": True})["evaluation"].confusion == {
        "Japan": {"Japan": 0.25, "South Korea": 0.25},
        "South Korea": {"Japan": 0.5, "South Korea": 1},
    }


@pytest.mark.parametrize(
    ("trained", "chosen", "adapter"),
    [("assistant", None, False), ("member", "member", False), ("member", None, True)],
)
def test_role_play_is_worded_as_in_training(
    scripted, offline, easy, document, tmp_path, monkeypatch, trained, chosen, adapter
):
    pairs = document("pairs.jsonl", SHOES | {"culture": "Japan", "voice": trained})
    [row] = export_dataset(pairs, role_play=True, workspace=offline["workspace"]).rows
    system, model = row["messages"][0]["content"], scripted(pick_option="A")
    document("adapter_config.json", {"peft_type": "LORA", "base_model_name_or_path": "some/base"})
    document("adapter_model.safetensors")
    document("training.json", {"system_prompts": {"Japan": system}})
    monkeypatch.setattr("caredio_graph.models.providers.chat_model", lambda *_: model)
    graph = create_evaluator(
        "culturalbench", data=easy, adapters=[tmp_path] * adapter, voice=chosen, **offline
    )
    graph.invoke(JAPAN | {"align": ["role-play"]})
    assert {call["guidance"] for call in model.asked("pick_option")} == {system}


def test_adapters_are_compared_with_their_base_under_their_own_system_prompt(
    scripted, offline, easy, tmp_path, monkeypatch
):
    for name in ("ours", "plain"):
        (tmp_path / name).mkdir()
        config = {"peft_type": "LORA", "base_model_name_or_path": "some/base"}
        (tmp_path / name / "adapter_config.json").write_text(json.dumps(config))
        (tmp_path / name / "adapter_model.safetensors").write_text(name)
    (tmp_path / "ours/training.json").write_text(json.dumps({"system_prompts": {"Japan": "Mind the door."}}))
    loaded = []

    def chat_model(spec, _):
        loaded.append(spec)
        return scripted(spec, pick_option=reading)

    monkeypatch.setattr("caredio_graph.models.providers.chat_model", chat_model)
    monkeypatch.chdir(tmp_path)
    graph = create_evaluator("culturalbench", data=easy, adapters=["plain", "ours"], **offline)
    found = graph.invoke(JAPAN | {"align": ["none"]})["evaluation"]
    assert loaded == ["huggingface:some/base", "huggingface:plain", "huggingface:ours"]
    assert {c.name: c.score for c in found.conditions} == {
        "none": 0.25,
        "adapter plain": 0.25,
        "adapter ours": 0.5,
    }
    with pytest.raises(ValueError, match="is for some/base"):
        create_evaluator("culturalbench", "huggingface:another", adapters=["ours"], **offline)


def test_the_command_stops_at_its_cap_continues_and_then_replays(caredio, easy, stand_in):
    command = ("eval", "culturalbench", "--data", easy)
    stopped = caredio(*command, "--max-tokens", 1_000)
    assert (stopped.exit_code, stopped.stdout) == (1, "")
    assert "--max-tokens 1000" in stopped.stderr
    found = json.loads(caredio(*command, "--json").stdout)
    assert (found["n"], [c["name"] for c in found["conditions"]]) == (4, ["none", "role-play"])
    assert stand_in.stats()["calls"] == 1 + 4 * 4 * 2
    again = caredio(*command, "--confusion")
    for expected in (f"{found['score']:.3f}", "any fixed letter", "Unreadable replies: none 0", "Aligned to"):
        assert expected in again.stdout
    assert "\n16 model calls" in again.stderr
