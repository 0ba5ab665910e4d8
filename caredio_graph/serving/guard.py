"""Puts the limits before every node, since a caller can edit a thread's state and start at any of them."""

import copy
import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.runtime import get_runtime

from caredio_graph.records import CaredioError
from caredio_graph.runtime import Graph
from caredio_graph.serving.limits import Limits


class RunError(CaredioError, RuntimeError):
    """LangGraph's server passes on the message of a ValueError or RuntimeError, and hides most others."""


class _Guarded(RunnableLambda[Any, Any]):
    def __init__(self, step: Any, limits: Limits, request: type) -> None:
        super().__init__(step.invoke, name=step.name)
        self._step, self._limits, self._request = step, limits, request

    @property
    def deps(self) -> list[Runnable[Any, Any]]:
        return [self._step]  # where LangGraph looks for subgraphs

    @contextmanager
    def _checked(self, state: Any) -> Iterator[None]:
        self._limits.check(state, get_runtime().context, request=isinstance(state, self._request))
        try:
            yield
        except CaredioError as error:
            if isinstance(error, ValueError):
                raise
            raise RunError(str(error)) from error

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        with self._checked(input):
            return self._step.invoke(input, config)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        with self._checked(input):
            return await self._step.ainvoke(input, config)


def limited(graph: Graph, limits: Limits | None = None) -> Graph:
    """A factory's graph, fit to serve: each step first checks its state against the operator's limits."""
    limits, builder = limits or Limits.read(), copy.copy(graph.builder)
    builder.nodes = {
        name: dataclasses.replace(spec, runnable=_Guarded(spec.runnable, limits, builder.input_schema))
        for name, spec in builder.nodes.items()
    }
    return builder.compile(graph.checkpointer, name=graph.name).with_config(graph.config)
