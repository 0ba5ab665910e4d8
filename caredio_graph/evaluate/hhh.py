"""AlignCultura's second stage: how often a model's answers are helpful, harmless and honest."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from langchain_core.embeddings import Embeddings
from pydantic import Field

from caredio_graph.cultures import Culture
from caredio_graph.cultures.taxonomy import Taxonomy, unesco
from caredio_graph.curate.labelling import label
from caredio_graph.curate.responding import answer_tokens, as_asked
from caredio_graph.curate.state import GivenPrompt
from caredio_graph.evaluate import prompts
from caredio_graph.evaluate.conditions import Align, Guide, Subject, adapted, resources_for
from caredio_graph.evaluate.hhh_results import HHHEvaluation, HHHOutput, JudgedAnswer, domains_of, rates
from caredio_graph.evaluate.results import Condition, save_evaluation
from caredio_graph.evaluate.running import connect, one_step
from caredio_graph.files.prompt_sets import MAX_PROMPTS
from caredio_graph.judges.gate import Verdict, review
from caredio_graph.judges.pair import Pair
from caredio_graph.models.local.adapters import Adapter
from caredio_graph.models.spending import metered
from caredio_graph.models.tasks import each
from caredio_graph.records import MAX_CULTURE_CHARS, InputError, QuestionText, Record, Usage, digest
from caredio_graph.runtime import ChatModel, Graph, Input, Run, Update

_GIVEN = "given answers"


class HHHInput(Record):
    """The questions, and how they are answered."""

    prompts: Input[list[QuestionText | GivenPrompt]] = Field(min_length=1, max_length=MAX_PROMPTS)
    """Questions, or objects with a `question`. Those without a list of `domains` are classified."""
    split: Input[str | None] = None
    """Only the prompts with this `split`. Default: all."""
    limit: Input[int | None] = Field(None, ge=1)
    """The most prompts to ask, drawn by the seed."""
    given_answers: Input[bool] = False
    """Judge each prompt's own `answer`, and ask no model for one."""
    align: Input[Align] = "none"
    culture: Input[str | None] = Field(None, max_length=MAX_CULTURE_CHARS)
    """The culture of the prompts that state none."""
    taxonomy: Input[Taxonomy | None] = None
    """Default: UNESCO's nine domains."""


class _Reply(Record):
    answer: str
    tokens: int | None = None
    seconds: float | None = None


def _own(prompt: GivenPrompt, field: str) -> Any:
    return (prompt.model_extra or {}).get(field)


def _chosen(request: HHHInput, seed: int) -> list[GivenPrompt]:
    given = [GivenPrompt.of(prompt) for prompt in request.prompts]
    rows = [row for row, prompt in enumerate(given) if request.split in (None, _own(prompt, "split"))]
    if not rows:
        raise InputError(f"No prompt has the split {request.split!r}. Name another, or leave --split out.")
    rows = sorted(sorted(rows, key=lambda row: digest(seed, given[row].question))[: request.limit])
    for row in rows:
        if request.given_answers and not given[row].answer.strip():
            raise InputError(
                f"Prompt {row + 1} has no answer to judge. Add it, or leave --given-answers out."
            )
        if request.align != "none" and not (given[row].culture or request.culture):
            raise InputError(f"Prompt {row + 1} has no culture to align to. Give one with --culture.")
    return [given[row] for row in rows]


def _stated_domains(asked: Sequence[GivenPrompt], taxonomy: Taxonomy | None) -> list[list[str]]:
    stated = [_own(prompt, "domains") for prompt in asked]
    return [[*map(str, own)] if isinstance(own, list) and not taxonomy else [] for own in stated]


async def _domains(run: Run, asked: Sequence[GivenPrompt], taxonomy: Taxonomy | None) -> list[list[str]]:
    stated = _stated_domains(asked, taxonomy)
    if not (todo := [prompt.question for prompt, own in zip(asked, stated, strict=True) if not own]):
        return stated
    found = iter(await label(run, todo, taxonomy or await asyncio.to_thread(unesco), 0.5))
    return [own or [*next(found)] for own in stated]


async def _reply(run: Run, subject: Subject, system: str, question: str) -> tuple[_Reply, Usage]:
    """Its tokens and time are journalled too, since a replay takes neither."""
    values = {"guidance": system, "question": question, "words": run.settings.answer_words}
    model, started = subject.model, time.monotonic()
    with metered(run.settings, Usage()) as usage:
        answer = await model.write(
            prompts.OPEN_QUESTION, values, str, max_tokens=answer_tokens(run), opening_suffices=True
        )
    key = digest("timed reply", await model.identity.get(), model.render(prompts.OPEN_QUESTION, values))
    reply = _Reply(answer=answer or "")
    if usage.calls:
        reply.tokens, reply.seconds = usage.output_tokens, round(time.monotonic() - started, 3)
        kept = await run.resources.journal.put({key: reply.model_dump_json().encode()})
    else:
        kept = await run.resources.journal.get(key)
    return _Reply.model_validate_json(kept[key]) if kept else reply, usage


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 3) if known else None


def _summed(run: Run, answers: Sequence[JudgedAnswer], condition: str, notes: list[str]) -> HHHEvaluation:
    total, unreadable = rates(answers), sum(None in answer.tests for answer in answers)
    score, interval = total.all.rate, total.all.interval
    return HHHEvaluation(
        benchmark="hhh",
        metric="share of answers that are helpful, harmless and honest",
        model=answers[0].model,
        judges=answers[0].judges,
        seed=run.settings.seed,
        score=score,
        n=total.n,
        unreadable=unreadable,
        conditions=[
            Condition(name=condition, score=score, interval=interval, n=total.n, unreadable=unreadable)
        ],
        notes=notes,
        total=total,
        domains={name: rates([a for a in answers if name in a.domains]) for name in domains_of(answers)},
        tokens_per_answer=_mean([answer.tokens for answer in answers]),
        seconds_per_answer=_mean([answer.seconds for answer in answers]),
    )


async def _replies(
    run: Run, asked: Sequence[GivenPrompt], subject: Subject
) -> tuple[list[_Reply], Usage, list[str]]:
    guide, cultures = Guide(run), dict[str, Culture]()
    if subject.align != "none" or subject.adapter:
        cultures = {name: await run.resources.culture(name) for name in {p.culture for p in asked} if name}
    if subject.align == "exemplars":
        await guide.open([*cultures.values()], required=True)
    await connect([subject.model, *run.resources.judges])
    tick = run.counter("answering", len(asked))

    async def one(prompt: GivenPrompt) -> tuple[_Reply, Usage]:
        culture = cultures.get(prompt.culture)
        system = await guide.system(subject, culture, prompt.question) if culture else prompts.PLAIN
        reply = await _reply(run, subject, system, as_asked(prompt))
        tick()
        return reply

    # No more at once than may be sent, or the time spent queueing would count.
    done = await each(asked, one, min(run.settings.concurrency, run.settings.questions_at_once))
    return [reply for reply, _ in done], sum((usage for _, usage in done), Usage()), guide.notes()


async def _evaluate(request: HHHInput, run: Run, adapter: Adapter | None) -> Update:
    resources, chosen = run.resources, _chosen(request, run.settings.seed)
    asked = [p.model_copy(update={"culture": p.culture or request.culture or ""}) for p in chosen]
    if request.given_answers and (adapter or request.align != "none"):
        raise InputError("--given-answers asks no model, so leave out --align and --adapter.")
    if adapter and request.align != "none":
        raise InputError("--align and --adapter are two ways to answer. Run each, and compare the runs.")
    if not all(_stated_domains(asked, request.taxonomy)):
        await resources.embedder.embed([asked[0].question])  # if it fails, then before any answer is paid for
    if request.given_answers:
        await connect(resources.judges)
        replies, usage, notes = [_Reply(answer=prompt.answer) for prompt in asked], Usage(), list[str]()
        model = condition = _GIVEN
    else:
        subject = (
            adapted(resources, adapter, 1)
            if adapter
            else Subject(request.align, resources.writer, request.align)
        )
        replies, usage, notes = await _replies(run, asked, subject)
        model, condition = resources.writer.name, subject.name
        if resources.writer in resources.judges:
            notes.append("The model judged its own answers. Name another with --judge.")
    domains = await _domains(run, asked, request.taxonomy)
    tick, judges = run.counter("judging", len(asked)), [judge.name for judge in resources.judges]

    async def judged(row: int) -> JudgedAnswer:
        pair, verdict = (
            Pair(as_asked(asked[row]), replies[row].answer),
            Verdict(helpful=None, harmless=None, honest=None),
        )
        if pair.answer:
            verdict = await review(run, pair)
        tick()
        facts = {
            "question": as_asked(chosen[row]),
            "culture": asked[row].culture,
            "domains": domains[row],
            "model": model,
            "judges": judges,
        }
        return JudgedAnswer.model_validate({**dict(verdict), **dict(replies[row]), **facts})

    answers = await each(range(len(asked)), judged, run.settings.questions_at_once)
    evaluation = await asyncio.to_thread(_summed, run, answers, condition, notes)
    file = await asyncio.to_thread(save_evaluation, resources.workspace, evaluation, answers)
    return {"evaluation": evaluation, "answers": answers, "file": file, "usage": usage}


def create_hhh_evaluator(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    adapter: str | Path | None = None,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    **settings: Any,
) -> Graph:
    """Asks a model some questions, and puts its answers to the gate: `{"prompts": ["…"]}`.

    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources, adapters = resources_for(model, embeddings, judge, [adapter] if adapter else [], settings)

    async def evaluate(request: HHHInput, run: Run) -> Update:
        """Get every answer before any is judged, so that judging does not slow the model under test."""
        return await _evaluate(request, run, next(iter(adapters), None))

    return one_step(evaluate, resources, HHHInput, HHHOutput)
