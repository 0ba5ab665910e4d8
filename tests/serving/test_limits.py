import time

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, Send
from pydantic import ValidationError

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
JOB = {"cultures": [JAPAN, PERU], "as_of": 1}
ROUND = {"question": "Who pays?"}
INQUIRY = {"seed": {"text": "Who pays?"}, "question": "Who pays?"}
NOTE = {"id": "1", "text": "The host pays."}
VOTE = {"member": 0, "persona": "", "judge": "", "probability": 1, "source": "stated"}
DRAFT = {"answer": "Noodles.", "rejected": "unhelpful"}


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
    [report] = served["reports"]
    assert report.questions + sum(n for why, n in report.dropped.items() if why.endswith(" question")) == 10
    assert builder.invoke({"cultures": ["Japan"], "samples": 201, "dry_run": True})["estimate"].calls


@pytest.mark.parametrize(
    ("factory", "request_", "step", "edit", "refusal"),
    [
        (create_optimizer, DINNER, "generate", {"current": ROUND | {"candidates": [PAIR] * 5}}, "CANDIDATES"),
        (create_optimizer, DINNER, "generate", {"job": JOB | {"brief": "x" * 301}}, "CHARACTERS"),
        (create_optimizer, DINNER, "generate", {"question": "x" * 301}, "CHARACTERS"),
        (create_optimizer, DINNER, "generate", {"question": " "}, "an empty question"),
        (create_optimizer, DINNER, "generate", {"culture": "x" * 201}, "in `culture`"),
        (create_optimizer, DINNER, "panel_vote", {"question": "x" * 4_001}, "in `question`"),
        (create_optimizer, DINNER, "finish", {"rounds": [{"question": "x" * 100_001}]}, "a text of over"),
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


@pytest.mark.parametrize(
    ("plan", "progress", "refusal"),
    [
        ({"pool": -1}, {}, "a negative count"),
        ({"topics": [{"name": "Tea"}] * 500}, {}, "ROWS"),
        ({"topics": [{"name": "Tea", "hint": "x" * 501}]}, {}, "in `hint`"),
        ({}, {"asked": [{"text": "Who?"}] * 11}, "QUESTIONS"),
        ({}, {"asked": [{"text": "x" * 4_001}]}, "in `text`"),
        ({}, {"asked": [{"text": "Who?", "approved": "x" * 301}]}, "CHARACTERS"),
        (
            {},
            {"asked": [{"text": "Who?", "options": [{"question": "?", "claim": "!", "total": 0}] * 11}]},
            "in `options`",
        ),
        ({}, {"brief": "x" * 8_001}, "in `brief`"),
        ({}, {"ballots": [[1] * 31]}, "a panel of over"),
        ({}, {"ballots": [[1]] * 1_001}, "in `ballots`"),
    ],
)
def test_an_edited_build_is_bounded(scripted, offline, plan, progress, refusal):
    model = scripted()
    graph = limited(create_builder(model, **offline, checkpointer=InMemorySaver()), SMALL)
    graph.invoke({"cultures": ["Japan"], "samples": 1}, THREAD, interrupt_before=["write_questions"])
    state, calls = graph.get_state(THREAD).values, len(model.calls)
    edit = {"plan": dict(state["plan"]) | plan, "progress": [dict(state["progress"][0]) | progress]}
    with pytest.raises(InputError, match=refusal):
        graph.invoke(Command(update=edit), THREAD)
    assert len(model.calls) == calls


def test_no_step_refuses_a_run_with_the_most_of_everything(scripted, offline):
    """Every round is played, the whole panel votes on every claim, and every answer is turned down."""
    model = scripted(check={"fault": "unhelpful"})
    settings = offline | {"panel_size": 30, "exhaustive": True, "tolerance": 0}
    request = {"culture": "Japan", "question": "Who pays? " * 400, "topic": "x" * 500}
    choices = {"rounds": 8, "candidates": 8, "answer_words": 500}
    result = limited(create_optimizer(model, **settings), Limits()).invoke(request, context=choices)
    first = result["rounds"][0].candidates
    assert (len(result["rounds"]), len(first), len(first[0].votes)) == (8, 8, 30)
    assert result["reason"] == "unhelpful"


def test_no_step_refuses_a_build_of_the_longest_texts(scripted, offline):
    question = {"question": "Who pays? " * 400, "answer": "We pay. " * 2_500, "topic": "x" * 500}
    request = {"cultures": ["Japan"], "samples": 1, "questions": [question], "keep_questions": True}
    graph = limited(
        create_builder(scripted(), **offline, panel_size=30), Limits(samples=1, questions=1, rows=1)
    )
    [report] = graph.invoke(request | {"brief": "Be kind " * 1_000})["reports"]
    assert report.questions == 1


def test_a_step_cannot_be_sent_an_input_of_its_own(remote):
    graph = limited(create_optimizer(**remote, checkpointer=InMemorySaver()), SMALL)
    graph.invoke(DINNER, THREAD, context={"rounds": 1})
    with pytest.raises(InputError, match="no input of its own"):
        graph.invoke(Command(goto=Send("generate", {"job": JOB})), THREAD)


def holding(candidate):
    return {"rounds": [ROUND | {"candidates": [PAIR | candidate]}]}


def order(job, inquiries):
    setup = Setup(settings={}, hashes={}, probe=[])
    return {"setup": setup, "assignment": {"job": JOB | job, "inquiries": inquiries}}


@pytest.mark.parametrize(
    ("job", "last", "refusal"),
    [
        ({"brief": "x" * 301}, {}, "CHARACTERS"),
        ({"cultures": [JAPAN] * 10}, {}, "contrast"),
        ({"cultures": [JAPAN.model_copy(update={"aliases": ("x",) * 20_001}), PERU]}, {}, "a culture of"),
        ({"as_of": time.time() + 10**6}, {}, "future"),
        ({"save": True}, {}, "stores nothing"),
        ({}, {"seed": {"text": "x" * 250}}, "CHARACTERS"),
        ({}, {"question": "x" * 4_001}, "in `question`"),
        ({}, {"current": ROUND | {"candidates": [PAIR] * 5}}, "CANDIDATES"),
        ({}, {"current": ROUND | {"evidence": [NOTE] * 11}}, "in `evidence`"),
        ({}, {"rounds": [ROUND] * 11}, "in `rounds`"),
        ({}, {"rounds": [ROUND | {"candidates": [PAIR] * 11}]}, "in `candidates`"),
        ({}, holding({"evidence": [NOTE] * 11}), "in `evidence`"),
        ({}, holding({"votes": [VOTE] * 31}), "in `votes`"),
        ({}, holding({"drafts": [DRAFT] * 11}), "in `drafts`"),
        ({}, holding({"shares": {f"{n}{'x' * 90_000}": 1 for n in range(50)}}), "one question's rounds"),
        ({}, {}, "must agree"),
    ],
)
def test_a_workers_order_is_bounded_and_checked(remote, stand_in, job, last, refusal):
    worker = create_worker(**remote, limits=SMALL)
    assert refusal in worker.invoke(order(job, [*[INQUIRY] * 7, INQUIRY | last]))["outcome"].problem
    assert stand_in.stats()["calls"] == 0


def test_an_order_holds_one_group(remote):
    with pytest.raises(ValidationError, match="at most 8 items"):
        create_worker(**remote).invoke(order({}, [INQUIRY] * 9))


def test_a_bad_limit_is_named(monkeypatch):
    monkeypatch.setenv("CAREDIO_LIMIT_ROWS", "many")
    with pytest.raises(InputError, match=r"CAREDIO_LIMIT_.* rows"):
        Limits.read()
