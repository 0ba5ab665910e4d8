import json
from typing import Any, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from caredio_graph import Sample, create_builder
from caredio_graph.cultures import builtin_topics, is_written_in

SMALL = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 2, "pool": 4}
QUESTIONS = [
    "What do you bring when you visit a friend?",
    "How do you greet the people at work?",
    "Who pays for a meal with your colleagues?",
]


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("model", ["openai:stand-in", "openai:stand-in-no-logprobs"])
def test_a_build_delivers_its_best_claims_and_accounts_for_every_question(builder, remote, model):
    result = builder(model=model).invoke(SMALL | {"samples": 6, "pool": 18})
    dataset, [report] = result["dataset"], result["reports"]
    assert (len(dataset), report.delivered, report.questions, report.shortfall) == (6, 6, 18, None)
    assert sum(report.dropped.values()) == 12
    for sample in dataset:
        [claim] = sample.claims
        assert claim.shares["Japan"] > claim.shares["China"] and claim.panel > 50

    path = remote["workspace"] / report.dataset
    assert [Sample(**row) for row in read_lines(path)] == dataset
    assert len(read_lines(path.with_suffix(".rounds.jsonl"))) == 18


def test_the_writer_chooses_among_all_built_in_topics_but_covers_a_users(scripted, offline):
    def on_power(call):
        ids = [99, *(item["id"] for item in call.items if item["topic"] == "Power")]
        return {"questions": [{"topic": id_, "question": question} for id_ in ids for question in QUESTIONS]}

    model = scripted(questions=on_power)
    result = create_builder(model, **offline, rounds=1).invoke(SMALL | {"pool": 80})
    assert sorted(item["topic"] for item in model.items("questions")) == sorted(
        t.name for t in builtin_topics()
    )
    assert [sample.topic for sample in result["dataset"]] == ["Power"] * 2
    model = scripted("other")
    create_builder(model, **offline, rounds=1).invoke(SMALL | {"pool": 3, "topics": ["tips", "queues"]})
    assert sorted(item["most"] for item in model.items("questions")) == [1, 2]


def test_several_cultures_are_built_each_in_its_language(builder):
    result = builder(rounds=1).invoke({"cultures": ["Japan:ja", "Mexico:es", "DE", "Germany"], "samples": 1})
    assert [report.culture for report in result["reports"]] == ["Japan:ja", "Mexico:es", "Germany"]
    written = [(sample.culture, sample.language) for sample in result["dataset"]]
    assert written == [("Japan", "ja"), ("Mexico", "es"), ("Germany", "en")]
    for sample in result["dataset"]:
        assert is_written_in(sample.question, sample.language)
        assert is_written_in(sample.answer, sample.language)


def test_a_users_questions_are_used_once_each_and_none_are_written(builder, stand_in):
    questions = [*QUESTIONS, QUESTIONS[0], QUESTIONS[1].lower().replace("?", "")]
    result = builder().invoke(
        {"cultures": ["Japan"], "contrasts": ["China"], "samples": 5, "questions": questions}
    )
    [report] = result["reports"]
    assert (report.questions, report.dropped["duplicate question"]) == (3, 2)
    assert "Give more questions" in report.shortfall
    starts = [sample.starting_question for sample in result["dataset"]]
    assert 0 < len(starts) == len(set(starts) & set(QUESTIONS))
    assert "questions" not in stand_in.stats()["kinds"]


def test_questions_are_written_on_a_users_topics(builder):
    result = builder(rounds=1).invoke(SMALL | {"pool": 6, "topics": ["tipping", "queues"]})
    assert {sample.topic for sample in result["dataset"]} <= {"tipping", "queues"}
    assert len(result["dataset"]) == 2


def test_when_every_answer_is_rejected_the_build_ends_and_says_why(scripted, offline):
    model = scripted(check={"fault": "stereotyped or demeaning"})
    result = create_builder(model, **offline, rounds=1).invoke(SMALL)
    [report] = result["reports"]
    assert (result["dataset"], report.questions) == ([], 4)
    assert "Only 0 of 2" in report.shortfall and "--pool" in report.shortfall
    assert "4 stereotyped or demeaning" in report.shortfall


@pytest.mark.parametrize(
    ("question", "reason"),
    [(QUESTIONS[0], "3 duplicate question"), ("What do you eat in Japan?", "4 unusable question")],
)
def test_poor_questions_are_dropped_with_their_reason(scripted, offline, question, reason):
    model = scripted(questions={"questions": [{"topic": 1, "question": question}] * 9})
    [report] = create_builder(model, **offline, rounds=1).invoke(SMALL)["reports"]
    assert reason in report.shortfall


def test_near_duplicate_samples_do_not_pad_a_dataset(scripted, offline):
    answer = " ".join(f"We usually bring the gift{number} that they like." for number in range(8))
    graph = create_builder(scripted(answer={"answer": answer}), **offline, rounds=1, duplicate_similarity=0.6)
    [report] = graph.invoke(SMALL | {"pool": None, "questions": QUESTIONS})["reports"]
    assert (report.delivered, report.dropped) == (1, {"near-duplicate": 2})


async def test_it_streams_progress_as_a_subgraph(builder):
    class Parent(TypedDict, total=False):
        cultures: list[str]
        samples: int
        dataset: Any

    parent = StateGraph(Parent).add_node("build", builder(rounds=1)).add_edge(START, "build").compile()
    stream = parent.astream(
        {"cultures": ["Japan"], "samples": 1}, stream_mode=["custom", "values"], subgraphs=True
    )
    events = [event async for event in stream]
    assert len(events[-1][2]["dataset"]) == 1
    assert {"stage": "optimising", "done": 3, "total": 3} in [
        data for _, mode, data in events if mode == "custom"
    ]


def test_a_second_run_on_a_thread_inherits_nothing(builder, stand_in):
    graph, thread = builder(rounds=1, checkpointer=InMemorySaver()), {"configurable": {"thread_id": "1"}}
    graph.invoke(SMALL | {"questions": QUESTIONS}, thread)
    stand_in.reset()
    second = graph.invoke({"cultures": ["Mexico"], "samples": 1}, thread)
    [sample], [report] = second["dataset"], second["reports"]
    assert (sample.culture, report.culture) == ("Mexico", "Mexico")
    assert sample.starting_question not in QUESTIONS
    assert "China" not in sample.contrasts
    assert second["usage"].calls == stand_in.stats()["calls"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cultures": ["Japan", "Germny"]}, "Did you mean Germany"),
        ({"cultures": ["Japan", "China"]}, "China itself"),
        ({"cultures": []}, "cultures"),
        ({"samples": 0}, "samples"),
        ({"samples": 10**9}, "samples"),
        ({"samples": 5}, "a pool of 4 questions cannot give 5 samples"),
        ({"questions": ["Why?", " "]}, "questions"),
        ({"questions": QUESTIONS, "topics": ["gifts"]}, "not both"),
    ],
)
def test_bad_input_is_refused_before_any_call(builder, stand_in, change, message):
    with pytest.raises(ValueError, match=message):
        builder().invoke(SMALL | change)
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == 0
