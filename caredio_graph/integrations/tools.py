"""LangChain tools over the store and the graphs."""

import functools
import json
from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Annotated, Any

from langchain_core.embeddings import Embeddings
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import Field

from caredio_graph.integrations import guidance
from caredio_graph.integrations.guidance import EXEMPLARS_SHOWN
from caredio_graph.judges.norms import norms_for
from caredio_graph.models.prompts import Prompt
from caredio_graph.models.spending import metered
from caredio_graph.models.tasks import gather, run_sync
from caredio_graph.optimize.graph import optimizer_on
from caredio_graph.optimize.method import OwnParts
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_CONTRASTS,
    MAX_CULTURE_CHARS,
    MAX_QUESTION_CHARS,
    InputError,
    Usage,
    explain,
)
from caredio_graph.runtime import ChatModel, Resources, Run
from caredio_graph.score.graph import scorer_on

_Culture = Annotated[str, Field(max_length=MAX_CULTURE_CHARS, description="A country's name, such as Japan.")]
_Cultures = Annotated[list[_Culture], Field(min_length=2, max_length=MAX_CONTRASTS, description="Countries.")]
_Question = Annotated[
    str, Field(pattern=r"\S", max_length=MAX_QUESTION_CHARS, description="A question about life or values.")
]
_Answer = Annotated[
    str, Field(pattern=r"\S", max_length=MAX_ANSWER_CHARS, description="The answer to score.")
]


def _tool(work: Callable[..., Coroutine[Any, Any, str]], resources: Resources) -> BaseTool:
    """A mistake in the arguments goes back to the agent. A failing model or a spent budget stops the run."""

    @functools.wraps(work)
    async def call(**arguments: Any) -> str:
        try:
            with metered(resources.settings, Usage()):
                return await work(**arguments)
        except InputError as error:
            raise ToolException(str(error)) from error

    return StructuredTool.from_function(
        functools.wraps(work)(lambda **arguments: run_sync(call(**arguments))),
        call,
        handle_tool_error=True,
        handle_validation_error=explain,
    )


def create_tools(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    prompts: Mapping[str, Prompt] | None = None,
    **settings: Any,
) -> list[BaseTool]:
    """`look_up_exemplars`, `score_answer`, `compare_cultures` and `optimize_question`. None stores anything.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources = Resources(model, embeddings, judge, prompts, settings)
    scorer, optimizer = scorer_on(resources, False), optimizer_on(resources, False, OwnParts())

    async def look_up_exemplars(culture: _Culture, question: _Question) -> str:
        """Look up how people of a culture commonly answer a question. Quick, and calls no model."""
        material = await guidance.look_up(
            resources, await resources.culture(culture), question, EXEMPLARS_SHOWN
        )
        return guidance.describe(material) or material.notice or "Nothing stored bears on this question."

    async def score_answer(culture: _Culture, question: _Question, answer: _Answer) -> str:
        """Score how typical of a culture an answer is, and how well it tells it from its neighbours.

        Each score is at most 1, and good above 0.
        """
        output = await scorer.ainvoke(
            {"culture": culture, "pairs": [{"question": question, "answer": answer}]}
        )
        [pair] = output["scored"]
        scores = pair.scores.model_dump(include={"representativeness", "distinctiveness"})
        claims = [claim.model_dump(include={"text", "shares"}) for claim in pair.claims]
        verdict = pair.rejected or "representative and distinctive"
        return json.dumps(
            {**scores, "verdict": verdict, "origin": pair.origin, "claims": claims}, ensure_ascii=False
        )

    async def view(name: str, question: str) -> str:
        culture = await resources.culture(name)
        text = guidance.describe(await guidance.look_up(resources, culture, question, EXEMPLARS_SHOWN))
        if not text:
            norms = await norms_for(Run(resources, resources.settings), [culture], question)
            text = f"Nothing stored bears on it. A model's belief, unchecked: {norms[culture.name] or 'none'}"
        return f"## {culture.name}\n{text}"

    async def compare_cultures(cultures: _Cultures, question: _Question) -> str:
        """Set side by side how people of several cultures commonly answer one question."""
        return "\n\n".join(await gather(view(name, question) for name in cultures))

    async def optimize_question(culture: _Culture, question: _Question) -> str:
        """Refine a question, and write a typical and distinctive answer for a culture. Slow."""
        output = await optimizer.ainvoke({"culture": culture, "question": question})
        if not output["sample"]:
            return f"No answer was good enough: {output['reason']}."
        return str(output["sample"].model_dump_json(include={"question", "answer", "scores", "contested"}))

    return [
        _tool(each, resources)
        for each in (look_up_exemplars, score_answer, compare_cultures, optimize_question)
    ]
