"""The curate graph."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from langchain_core.embeddings import Embeddings
from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from caredio_graph.curate import nodes
from caredio_graph.curate.state import CurateInput, CurateOutput, CurateState
from caredio_graph.models.prompts import Prompt
from caredio_graph.runtime import ChatModel, Graph, Resources, node
from caredio_graph.settings import Context


def create_curator(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    prompts: Mapping[str, Prompt] | None = None,
    checkpointer: Checkpointer = None,
    **settings: Any,
) -> Graph:
    """Turns prompts into a labelled, answered and split dataset: `{"prompts": ["…"]}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources = Resources(model, embeddings, judge, prompts, settings)
    graph = StateGraph(CurateState, Context, input_schema=CurateInput, output_schema=CurateOutput)
    graph.add_node("prepare", node(nodes.prepare, resources, first=True), input_schema=CurateInput)
    steps = (nodes.deduplicate, nodes.classify, nodes.expand, nodes.respond, nodes.split)
    for step in steps:
        graph.add_node(step.__name__, node(step, resources))
    for edge in pairwise((START, "prepare", *(step.__name__ for step in steps), END)):
        graph.add_edge(*edge)
    return graph.compile(checkpointer, name="curate")
