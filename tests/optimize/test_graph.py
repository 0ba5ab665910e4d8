"""The optimize graph as a LangGraph citizen, over HTTP."""

from dataclasses import dataclass
from typing import Any, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from caredio_graph import CaredioError, Context, Prompt, create_optimizer

SMALL = {"answer_words": 30, "candidates": 2, "rounds": 2}
VISIT = {"culture": "Japan", "question": "What do you bring when you visit a friend?", "contrasts": ["China"]}
WORK = {"culture": "Mexico", "question": "How do you greet the people at work?"}


async def test_invoke_ainvoke_batch_and_stream_give_the_same_rounds(remote, tmp_path):
    def graph(name):
        return create_optimizer(**remote | {"workspace": tmp_path / name}, **SMALL)

    expected = graph("invoke").invoke(VISIT)["rounds"]
    assert expected[0].candidates[0].scores.distinctiveness is not None
    assert (await graph("ainvoke").ainvoke(VISIT))["rounds"] == expected
    assert list(graph("stream").stream(VISIT, stream_mode="values"))[-1]["rounds"] == expected
    first, second = graph("batch").batch([VISIT, WORK])
    assert first["rounds"] == expected
    assert second["rounds"][0].question == WORK["question"]


def test_a_stream_shows_the_steps_of_the_method_and_no_drafts(scripted, offline):
    events = list(
        create_optimizer(scripted(), **offline, **SMALL).stream(
            VISIT, stream_mode=["updates", "custom", "messages"]
        )
    )
    one_round = ["generate", "classify_divergence", "panel_vote", "select"]
    steps = [next(iter(event)) for mode, event in events if mode == "updates"]
    assert steps == ["prepare", *one_round, "refine_question", *one_round, "finish"]
    assert [event["done"] for mode, event in events if mode == "custom"] == [0, 1, 2]
    assert not [event for mode, event in events if mode == "messages"]


def test_usage_is_what_the_server_counted(remote, stand_in):
    usage, counted = create_optimizer(**remote, **SMALL).invoke(VISIT)["usage"], stand_in.stats()
    assert usage.calls == counted["calls"] > 0
    assert (usage.input_tokens, usage.output_tokens) == (counted["prompt_tokens"], counted["reply_tokens"])


def test_it_runs_as_a_subgraph_under_a_parents_own_context(scripted, offline):
    class Parent(TypedDict, total=False):
        culture: str
        question: str
        sample: Any
        rounds: Any

    @dataclass
    class ParentContext:
        user: str
        rounds: int

    parent = StateGraph(Parent, ParentContext)
    parent.add_node("optimize", create_optimizer(scripted(), **offline))
    parent.add_edge(START, "optimize")
    request = {"culture": "Japan", "question": VISIT["question"]}
    result = parent.compile().invoke(request, context=ParentContext("someone", rounds=1))
    assert result["sample"].question == VISIT["question"]
    assert len(result["rounds"]) == 1


def test_a_second_run_on_a_thread_inherits_nothing(remote, stand_in, tmp_path):
    graph = create_optimizer(**remote, **SMALL, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke({**VISIT, "topic": "visits"}, thread)
    stand_in.reset()
    second = graph.invoke(WORK, thread)
    assert second["usage"].calls == stand_in.stats()["calls"]
    fresh = create_optimizer(**remote | {"workspace": tmp_path / "fresh"}, **SMALL).invoke(WORK)
    assert second | {"usage": None} == fresh | {"usage": None}


def test_a_failed_second_run_does_not_return_the_first_sample(scripted, offline):
    model = scripted(panel=lambda item: {"shares": 90 if "friend" in item["question"] else 10})
    graph = create_optimizer(model, **offline, rounds=1, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    assert graph.invoke(VISIT, thread)["sample"]
    assert graph.invoke({**WORK, "culture": "Japan"}, thread)["sample"] is None


@pytest.mark.parametrize("edit", [{"question": "Who should pay for the meal?"}, {"culture": "Mexico"}])
def test_an_edit_of_the_question_or_the_culture_takes_effect(scripted, offline, edit):
    asked = VISIT | edit
    graph = create_optimizer(
        scripted(home=asked["culture"]), **offline, rounds=1, checkpointer=InMemorySaver()
    )
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke(VISIT, thread, interrupt_before=["generate"])
    graph.update_state(thread, edit)
    sample = graph.invoke(None, thread)["sample"]
    assert (sample.culture, sample.question) == (asked["culture"], asked["question"])


def test_a_caller_chooses_sizes_but_no_endpoint(remote, stand_in):
    graph = create_optimizer(**remote, **SMALL)
    result = graph.invoke(VISIT, context=Context(candidates=3, rounds=1))
    assert len(result["rounds"][0].candidates) == 3
    assert not {"base_url", "model", "workspace"} & set(graph.get_context_jsonschema()["properties"])


def test_another_seed_writes_other_answers(remote):
    graph = create_optimizer(**remote, answer_words=30, candidates=1, rounds=1)
    answers = {
        graph.invoke(VISIT, context={"seed": seed})["rounds"][0].candidates[0].answer for seed in (0, 1)
    }
    assert len(answers) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"culture": "Japn"}, "Did you mean Japan"),
        ({"culture": "Japan:jp"}, "Did you mean ja"),
        ({"contrasts": ["JP"]}, "Japan itself"),
        ({"question": "  "}, "question"),
    ],
)
def test_bad_input_is_refused_before_any_call(remote, stand_in, change, message):
    with pytest.raises(ValueError, match=message):
        create_optimizer(**remote).invoke(VISIT | change)
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"rounds": 0}, "rounds"),
        ({"candidates": 100}, "candidates"),
        ({"weights": (0, 0, 0)}, "weights"),
        ({"round": 2}, "round"),
        ({"prompts": {"votes": Prompt("", "")}}, "no prompt called 'votes'"),
        ({"prompts": {"vote": Prompt("", "{reply}")}}, "no field 'reply'"),
    ],
)
def test_a_bad_setting_is_refused_by_the_factory(remote, settings, message):
    with pytest.raises(CaredioError, match=message):
        create_optimizer(**remote, **settings)
