"""Middleware that aligns any `create_agent` model with the user's culture."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.embeddings import Embeddings
from langchain_core.messages import AIMessage
from langgraph.channels import UntrackedValue

from caredio_graph.integrations import guidance
from caredio_graph.integrations.guidance import EXEMPLARS_SHOWN, Material
from caredio_graph.models.prompts import Prompt
from caredio_graph.models.tasks import run_sync
from caredio_graph.runtime import Resources

_log = logging.getLogger("caredio_graph")


class CultureState(AgentState[Any]):
    # Not checkpointed, so that one request's culture never reaches the next.
    culture: NotRequired[Annotated[str | None, UntrackedValue]]


class CultureMiddleware(AgentMiddleware[CultureState, Any]):
    """Adds the relevant exemplars and evidence of a request's culture to the system message.

    The culture is the input's `culture`, or else the context's, or else the one given here. A request with
    none passes through untouched. Other keywords are fields of `Settings`.
    """

    state_schema = CultureState

    def __init__(
        self,
        culture: str | None = None,
        *,
        k: int = EXEMPLARS_SHOWN,
        embeddings: str | Embeddings | None = None,
        prompts: Mapping[str, Prompt] | None = None,
        **settings: Any,
    ) -> None:
        self._culture, self._k = culture, k
        self._resources = Resources(None, embeddings, None, prompts, settings)
        self._noticed: set[str] = set()

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        aligned, material = run_sync(self._align(request))
        return _citing(handler(aligned), material)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        aligned, material = await self._align(request)
        return _citing(await handler(aligned), material)

    async def _align(self, request: ModelRequest[Any]) -> tuple[ModelRequest[Any], Material | None]:
        context = getattr(request.runtime, "context", None)
        given = context.get("culture") if isinstance(context, Mapping) else getattr(context, "culture", None)
        if not (name := request.state.get("culture") or given or self._culture):
            return request, None
        culture, question = await self._resources.culture(str(name)), guidance.last_question(request.messages)
        material = await guidance.look_up(self._resources, culture, question, self._k)
        if material.notice and material.notice not in self._noticed:
            self._noticed.add(material.notice)
            _log.warning(material.notice)
        system = guidance.system_message(self._resources, culture, material, request.system_message)
        return request.override(system_message=system), material


def _citing(response: ModelResponse[Any], material: Material | None) -> ModelResponse[Any]:
    for message in response.result:
        if material and isinstance(message, AIMessage):
            message.response_metadata["caredio"] = {
                "exemplars": [each.id for each in material.exemplars],
                "evidence": [each.id for each in material.evidence],
            }
    return response
