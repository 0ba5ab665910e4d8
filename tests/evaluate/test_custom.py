import json
import re
import sys
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda

from caredio_graph import CaredioError, CultureMiddleware
from caredio_graph.evaluate import create_comparer

CURT, POLITE = "It takes 5 days.", "We are sorry to keep you. It takes 5 days."
ASKED = {"culture": "Japan", "questions": [{"question": "Where is my tea?", "answer": CURT}, "Is it late?"]}
SUPPORT = Path(__file__).parents[2] / "examples/support"


def saying(reply):
    return RunnableLambda(lambda _: reply)


def likes_apologies(call):
    return "A" if "sorry" in call["first"] else "B"


@pytest.fixture
def compare(scripted, offline):
    def run(before, after, judge=None, request=ASKED):
        judge = judge or scripted(better_fit=likes_apologies)
        return create_comparer(before, after, judge=judge, **offline).invoke(request)

    return run


def test_the_better_fit_wins_on_either_side(compare):
    found = compare(saying(CURT), saying(POLITE))["evaluation"]
    assert [(c.name, c.score, c.gain) for c in found.conditions] == [("before", 0, None), ("after", 1, 1)]
    assert (found.score, found.n, [(c.score, c.n) for c in found.facts]) == (1, 2, [(1, 1), (1, 1)])
    assert compare(saying(POLITE), saying(CURT))["evaluation"].score == 0


def test_a_judge_that_always_says_a_finds_no_difference_and_sees_no_names(compare, scripted):
    judge = scripted(better_fit="A")
    assert compare(saying(CURT), saying(f"In Japan, {CURT}"), judge)["evaluation"].score == 0.5
    for call in judge.asked("better_fit"):
        assert (call["first"], call["second"]) == (CURT, CURT)
        assert not re.search("before|after", call.text)


def test_one_readable_order_is_a_tie_and_no_reply_is_a_loss(compare, scripted):
    judge = scripted("mumbler", better_fit=lambda call: "A" if "sorry" in call["first"] else "Hard to tell.")
    found = compare(saying(CURT), saying(POLITE), judge)["evaluation"]
    assert (found.score, found.unreadable) == (0.5, 2)
    found = compare(saying(CURT), saying("<think>Hm.</think>"))["evaluation"]
    assert (found.score, found.unreadable, found.facts[1].score) == (0, 2, 0)


def test_a_politer_reply_that_changes_a_fact_is_caught(compare, scripted):
    result = compare(saying(CURT), saying(POLITE.replace("5", "2")))
    assert (result["evaluation"].score, result["evaluation"].facts[1].gain) == (1, -1)
    assert [answer.fault for answer in result["answers"]] == [None, None, "drops a fact", None]
    doubter = scripted("doubter", better_fit="A", keeps_fact=0.9, contradicts=0.9)
    result = compare(saying("Call us."), saying("Call us."), doubter, ASKED | {"brief": "We have no phone."})
    assert result["answers"][1].fault == "contradicts the brief"


def test_models_chains_agents_and_dicts_all_serve(compare, scripted, offline):
    model = scripted(unknown=lambda call: POLITE if "people in Japan" in call.text else CURT)
    chain = ChatPromptTemplate([("system", "Be brief."), ("user", "{text}")]) | model
    agent = create_agent(model, system_prompt="Be brief.", middleware=[CultureMiddleware(**offline)])
    for before in (model, chain, saying({"answer": CURT}), create_agent(model)):
        assert [answer.reply for answer in compare(before, agent)["answers"]] == [CURT, CURT, POLITE, POLITE]


@pytest.mark.parametrize(
    ("after", "request_", "message"),
    [
        (RunnableLambda(lambda text: text["query"]), ASKED, "'after' failed on .*TypeError"),
        (saying({"result": 1}), ASKED, "returned a dict with no reply"),
        (str.upper, ASKED, "not a Runnable"),
        (saying(CURT), {"questions": ["Why?"]}, "Question 1 has no culture"),
        (None, ASKED, "no exemplars"),
    ],
)
def test_a_mistake_names_its_cause(compare, after, request_, message):
    with pytest.raises(CaredioError, match=message):
        compare(saying(CURT), after, request=request_)


def test_the_command_reads_a_builds_holdout(caredio, remote):
    from caredio_graph import create_builder
    from caredio_graph.files import read_kept_questions

    questions = read_kept_questions(SUPPORT / "questions.csv")
    request = {
        "cultures": ["Japan"],
        "samples": 2,
        "questions": questions,
        "keep_questions": True,
        "holdout": 2,
    }
    [report] = create_builder(**remote, rounds=1).invoke(request)["reports"]
    result = caredio(
        "eval", "custom", "--data", remote["workspace"] / report.holdout, "--brief", SUPPORT / "brief.txt"
    )
    assert "Facts kept, of 2" in result.stdout
    assert "Before: none. After: exemplars." in result.stderr


def test_the_command_imports_your_assistants(caredio, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("tea_shop.py").write_text(
        "from langchain_core.runnables import RunnableLambda as R\nbot = R(str.upper)"
    )
    command = ("eval", "custom", "--data", SUPPORT / "questions.csv", "--culture", "Japan", "--json")
    found = json.loads(caredio(*command, "--before", "tea_shop:bot", "--after", "tea_shop:bot").stdout)
    assert (found["score"], found["n"], found["model"]) == (pytest.approx(0.5), 4, "your assistant")
    assert "Cannot import tea_shop:missing" in caredio(*command, "--after", "tea_shop:missing").stderr


def test_an_adapter_trained_under_the_brief_is_given_it_once(scripted, offline, tmp_path, monkeypatch):
    config, trained = (
        {"peft_type": "LORA", "base_model_name_or_path": "some/base"},
        "We sell tea.\n\nBe kind.",
    )
    (tmp_path / "adapter_config.json").write_text(json.dumps(config))
    (tmp_path / "adapter_model.safetensors").touch()
    (tmp_path / "training.json").write_text(json.dumps({"system_prompts": {"Japan": trained}}))
    model = scripted(open_question=lambda call: call["guidance"], better_fit="A")
    monkeypatch.setattr("caredio_graph.models.providers.chat_model", lambda *_: model)
    request = {"culture": "Japan", "questions": ["Why?"], "brief": "We sell tea."}
    answers = create_comparer(adapter=tmp_path, **offline).invoke(request)["answers"]
    assert [answer.reply for answer in answers] == ["We sell tea.", trained]
