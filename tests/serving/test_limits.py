import time

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, Send

from caredio_graph import create_builder, create_chat, create_optimizer, create_reviewer, create_scorer
from caredio_graph.build.handover import Setup
from caredio_graph.cultures import resolve_culture
from caredio_graph.curate.graph import create_curator
from caredio_graph.records import InputError
from caredio_graph.serving import Limits, create_worker, limited

SMALL = Limits(samples=4, questions=10, rows=5, characters=300, rounds=3, candidates=4, answer_words=150)
PAIR = {"question": "Breakfast?", "answer": "Rice."}
DINNER = {"culture": "Japan", "question": "Who pays at dinner?"}
THREAD = {"configurable": {"thread_id": "1"}}
JAPAN, PERU = resolve_culture("Japan"), resolve_culture("Peru")
JOB = {"cultures": [JAPAN, PERU], "question": "Who pays?", "topic": "", "as_of": 1}
ROUND = {"question": "Who pays?", "subject": "", "norms": {}, "candidates": []}


@pytest.mark.parametrize(
    ("factory", "request_", "choices", "limit"),
    [
        (create_builder, {"cultures": ["Japan", "Peru"], "samples": 3}, None, "SAMPLES"),
        (create_builder, {"cultures": ["Japan", "Peru"], "samples": 1, "pool": 6}, None, "QUESTIONS"),
        (create_builder, {"cultures": ["Japan"], "topics": list("abcdef")}, None, "ROWS"),
        (create_builder, {"cultures": ["Japan"], "brief": "x" * 301}, None, "CHARACTERS"),
        (create_optimizer, DINNER, {"rounds": 4}, "ROUNDS"),
        (create_optimizer, DINNER, {"candidates": 5}, "CANDIDATES"),
        (create_optimizer, DINNER, {"answer_words": 151}, "ANSWER_WORDS"),
        (create_scorer, {"culture": "Japan", "pairs": [PAIR | {"own": ["x" * 301]}]}, None, "CHARACTERS"),
        (create_curator, {"prompts": list("abcdef")}, None, "ROWS"),
        (create_curator, {"prompts": ["Who pays?"], "min_per_domain": 2}, None, "QUESTIONS"),
        (create_chat, {"messages": [("user", "x" * 301)]}, None, "CHARACTERS"),
        (create_reviewer, {"culture": "Japan", "verdicts": ["accept"] * 6}, None, "ROWS"),
    ],
)
def test_a_request_past_a_limit_costs_nothing(remote, stand_in, factory, request_, choices, limit):
    if factory is create_reviewer:
        del remote["model"]
    with pytest.raises(InputError, match=f"CAREDIO_LIMIT_{limit}"):
        limited(factory(**remote), SMALL).invoke(request_, context=choices)
    assert stand_in.stats()["calls"] == 0
    assert not remote["workspace"].exists()


def test_a_request_at_the_limits_runs_and_python_keeps_its_own(remote):
    builder = create_builder(**remote)
    served = limited(builder, SMALL).invoke(
        {"cultures": ["Japan"], "samples": 4, "pool": 10}, context={"rounds": 1}
    )
    assert served["reports"][0].questions >= 10
    assert builder.invoke({"cultures": ["Japan"], "samples": 201, "dry_run": True})["estimate"].calls


@pytest.mark.parametrize(
    ("factory", "request_", "step", "edit", "refusal"),
    [
        (create_optimizer, DINNER, "generate", {"job": JOB | {"candidates": 99}}, "CANDIDATES"),
        (create_optimizer, DINNER, "generate", {"job": JOB | {"brief": "x" * 301}}, "CHARACTERS"),
        (create_optimizer, DINNER, "generate", {"next_question": "x" * 100_001}, "a text of over"),
        (create_optimizer, DINNER, "generate", {"usage": {"input_tokens": -(10**9)}}, "negative usage"),
        (
            create_scorer,
            {"culture": "Japan", "pairs": [PAIR]},
            "judge",
            {"groups": [{"cultures": [JAPAN, PERU], "rows": [0] * 6}]},
            "ROWS",
        ),
        (create_curator, {"prompts": ["Who?"]}, "classify", {"items": [{"prompt": PAIR}] * 6}, "ROWS"),
        (create_chat, {"messages": ["Hello"]}, "answer", {"messages": ["x" * 301]}, "CHARACTERS"),
    ],
)
def test_an_edited_state_is_refused_where_the_work_is(
    remote, stand_in, factory, request_, step, edit, refusal
):
    graph = limited(factory(**remote, checkpointer=InMemorySaver()), SMALL)
    graph.invoke(request_, THREAD, interrupt_before=[step])
    stand_in.reset()
    with pytest.raises(InputError, match=refusal):
        graph.invoke(Command(update=edit), THREAD)
    assert stand_in.stats()["calls"] == 0


def test_a_step_cannot_be_sent_an_input_of_its_own(remote):
    graph = limited(create_optimizer(**remote, checkpointer=InMemorySaver()), SMALL)
    graph.invoke(DINNER, THREAD, context={"rounds": 1})
    with pytest.raises(InputError, match="no input of its own"):
        graph.invoke(Command(goto=Send("generate", {"job": JOB})), THREAD)


@pytest.mark.parametrize(
    ("job", "rounds", "refusal"),
    [
        ({"question": "x" * 301}, [], "CHARACTERS"),
        ({"candidates": 5}, [], "CANDIDATES"),
        ({"candidates": -1}, [], "number of candidates"),
        ({"cultures": [JAPAN] * 10}, [], "contrast"),
        ({"cultures": [JAPAN.model_copy(update={"aliases": ("x",) * 20_001}), PERU]}, [], "a culture of"),
        ({"as_of": time.time() + 10**6}, [], "future"),
        ({"save": True}, [], "stores nothing"),
        ({}, [ROUND] * 11, "rounds"),
        ({}, [ROUND | {"candidates": [PAIR] * 11}], "candidates in a round"),
        ({}, [ROUND | {"norms": {str(n): "x" * 90_000 for n in range(50)}}], "characters"),
        ({}, [], "must agree"),
    ],
)
def test_a_workers_order_is_bounded_and_checked(remote, stand_in, job, rounds, refusal):
    order = {
        "setup": Setup(settings={}, hashes={}, probe=[]),
        "assignment": {"job": JOB | job, "rounds": rounds},
    }
    assert refusal in create_worker(**remote, limits=SMALL).invoke(order)["outcome"].problem
    assert stand_in.stats()["calls"] == 0


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("CAREDIO_LIMIT_ROWS", "many")
    with pytest.raises(InputError, match=r"CAREDIO_LIMIT_.* rows"):
        Limits.read()
