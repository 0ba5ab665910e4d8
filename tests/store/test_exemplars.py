"""What is stored in Chroma, as the graphs see it."""

import pytest

from caredio_graph import CaredioError, create_builder, create_optimizer, create_scorer
from caredio_graph.cultures import resolve_culture
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace

QUESTION = "What do you bring when you visit a friend?"
ANSWER = "We usually bring the wrapped sweets that they like, and bow at the door."
REQUEST = {"culture": "Japan", "question": QUESTION, "contrasts": ["India"]}


@pytest.fixture
def optimizer(scripted, offline):
    return create_optimizer(scripted(answer={"answer": ANSWER}), **offline, candidates=1, rounds=1)


@pytest.fixture
def stored(offline):
    """The ids of a culture's exemplars."""
    store = Store(Workspace(offline["workspace"]), None, type(offline["embeddings"]).__name__)
    return lambda culture: list(store.exemplars.snapshot(resolve_culture(culture)).rows)


def test_only_a_saved_sample_is_stored_and_only_once(optimizer, stored):
    optimizer.invoke(REQUEST)
    assert stored("Japan") == []
    first, again = (optimizer.invoke(REQUEST | {"save": True})["sample"] for _ in range(2))
    assert first == again
    assert stored("Japan") == [first.id]


def test_each_culture_and_language_has_its_own_exemplars(optimizer, stored):
    sample = optimizer.invoke(REQUEST | {"culture": "日本", "save": True})["sample"]
    assert stored("JP") == [sample.id]
    assert stored("Japan:ja") == stored("中国") == stored("Côte d'Ivoire") == stored("US") == []


def test_cultures_named_in_any_script_get_a_collection_each(scripted, offline, stored):
    def below_all_others_in_india(item, call):
        return {"shares": [[40 if "India" in people else 85 for people in call["populations"].split("; ")]]}

    model = scripted(answer={"answer": ANSWER}, shares=below_all_others_in_india)
    optimizer = create_optimizer(model, **offline, candidates=1, rounds=1)
    names = ["日本", "中国", "Côte d'Ivoire", "US"]
    samples = [optimizer.invoke(REQUEST | {"culture": name, "save": True})["sample"] for name in names]
    assert [stored(name) for name in names] == [[sample.id] for sample in samples]


def test_a_build_stores_what_it_delivers(scripted, offline, stored):
    graph = create_builder(scripted(answer={"answer": ANSWER}), **offline, candidates=1, rounds=1)
    questions = [QUESTION, "How do you greet the people at work?"]
    [sample] = graph.invoke({"cultures": ["Japan"], "samples": 1, "questions": questions})["dataset"]
    assert stored("Japan") == [sample.id]


def test_a_stored_sample_lowers_the_diversity_of_its_near_copies(optimizer, scripted, offline):
    assert optimizer.invoke(REQUEST | {"save": True})["sample"].scores.diversity == 1
    pairs = [
        {"question": QUESTION, "answer": ANSWER},
        {"question": QUESTION, "answer": ANSWER.replace("usually", "often")},
        {"question": "How do you greet the boss?", "answer": "We nod from the corridor."},
    ]
    scored = create_scorer(scripted(), **offline).invoke({"culture": "Japan", "pairs": pairs})["scored"]
    itself, copy, other = (pair.scores.diversity for pair in scored)
    assert itself == 1
    assert copy < 0.1
    assert other > 0.7


@pytest.mark.parametrize(
    ("factory", "request_"),
    [
        (create_optimizer, REQUEST),
        (create_builder, {"cultures": ["Japan"]}),
        (create_scorer, {"culture": "Japan", "pairs": [{"question": QUESTION, "answer": ANSWER}]}),
    ],
)
def test_a_changed_embedding_model_is_caught_before_any_call(scripted, remote, stand_in, factory, request_):
    create_optimizer(**remote | {"model": scripted()}, rounds=1).invoke(REQUEST | {"save": True})
    stand_in.reset()
    with pytest.raises(CaredioError, match=f"embedded with {remote['embeddings']}, not openai:same-size"):
        factory(**remote | {"embeddings": "openai:same-size"}).invoke(request_)
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == 0


def test_the_embedding_model_may_change_while_nothing_is_stored(scripted, remote):
    for embeddings, save in (("openai:first", False), ("openai:second", True)):
        graph = create_optimizer(**remote | {"model": scripted(), "embeddings": embeddings}, rounds=1)
        assert graph.invoke(REQUEST | {"save": save})["sample"]
