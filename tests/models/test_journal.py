"""What makes a request the same one. Prompts, models and weights are tested with the scorer."""

import re

from langgraph.checkpoint.memory import InMemorySaver

from caredio_graph import create_builder, create_scorer
from caredio_graph.cultures import panel, resolve_culture
from caredio_graph.models.shapes import Shape
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace

PAIR = {"question": "What do you usually bring?", "answer": "We bring the tea that they like."}
REQUEST = {"culture": "Japan", "contrasts": ["China"], "pairs": [PAIR]}


def test_another_persona_misses(remote, stand_in, monkeypatch):
    create_scorer(**remote, panel_size=1).invoke(REQUEST)
    stand_in.reset()
    monkeypatch.setattr("caredio_graph.judges.panel.panel", lambda culture, _: panel(culture)[-1:])
    create_scorer(**remote, panel_size=1).invoke(REQUEST)
    assert list(stand_in.stats()["kinds"]) == ["panel"]


def test_another_parser_hits(remote, stand_in, monkeypatch):
    assert create_scorer(**remote, panel_size=1).invoke(REQUEST)["scored"][0].origin["Japan"] != 0.5
    stand_in.reset()
    read = Shape.read.__func__

    def evenly(shape, text):
        return read(shape, re.sub(r"\[\d+,\d+\]", "[50,50]", text))

    monkeypatch.setattr(Shape, "read", classmethod(evenly))
    [pair] = create_scorer(**remote, panel_size=1).invoke(REQUEST)["scored"]
    assert (stand_in.stats()["calls"], pair.origin) == (0, {"Japan": 0.5, "China": 0.5})


def test_any_step_of_a_build_can_run_twice(remote, stand_in):
    graph, thread = (
        create_builder(**remote, checkpointer=InMemorySaver()),
        {"configurable": {"thread_id": "1"}},
    )
    dataset = graph.invoke({"cultures": ["Japan"], "contrasts": ["China"], "samples": 2}, thread)["dataset"]
    stand_in.reset()
    steps = [state for state in graph.get_state_history(thread) if state.next]
    assert len(steps) > 2
    for state in steps:
        assert graph.invoke(None, state.config)["dataset"] == dataset
    store = Store(Workspace(remote["workspace"]), None, remote["embeddings"])
    assert len(store.exemplars.snapshot(resolve_culture("Japan"))) == len(dataset) == 2
    assert stand_in.stats()["calls"] == 0
