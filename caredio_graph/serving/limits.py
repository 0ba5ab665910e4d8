"""The operator's ceilings on one run of a served graph."""

import re
import time
from collections.abc import Iterator
from itertools import chain
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from caredio_graph.build.state import BuildInput, BuildState, Plan, Progress, Question
from caredio_graph.cultures import Culture, Topic, builtin_topics
from caredio_graph.cultures.taxonomy import unesco
from caredio_graph.curate.expanding import WAVES
from caredio_graph.curate.state import CurateInput, CurateState
from caredio_graph.integrations.chat import ChatInput, ChatState
from caredio_graph.optimize.state import Assignment, Inquiry, Job, OptimizeState, Seed
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_BRIEF_CHARS,
    MAX_CONTRASTS,
    MAX_CULTURE_CHARS,
    MAX_QUESTION_CHARS,
    MAX_TOPIC_CHARS,
    Candidate,
    InputError,
    Round,
    Usage,
    explain,
)
from caredio_graph.score.state import Group, ScoreState
from caredio_graph.score.state import Job as ScoreJob
from caredio_graph.settings import Context

# No run makes a state past these, so only an edited or forged one meets them.
_TEXT_CHARS = 100_000
_LOOP_CHARS = 4_000_000
_CULTURE_CHARS = 20_000
_MEMBERS = 30
_CLOCK_SECONDS = 60
_FILE_NAME = re.compile(r"[\w-]{1,150}")
_BUILT_IN_DOMAINS = unesco().domains
_BUILT_IN_TOPICS = len(builtin_topics())
# The most characters or items in a field. Each one sizes a prompt, a number of calls or a matrix.
_LONGEST: dict[type[BaseModel], dict[str, int]] = {
    OptimizeState: {"culture": MAX_CULTURE_CHARS},
    Question: {"options": 10},
    Inquiry: {"question": MAX_QUESTION_CHARS, "rounds": 10},
    Seed: {"text": MAX_QUESTION_CHARS, "topic": MAX_TOPIC_CHARS, "approved": MAX_ANSWER_CHARS},
    Round: {"candidates": 10, "evidence": 10},
    Candidate: {"evidence": 10, "drafts": 10, "votes": _MEMBERS},
    Topic: {"name": MAX_TOPIC_CHARS, "hint": MAX_TOPIC_CHARS},
    Progress: {"brief": MAX_BRIEF_CHARS, "ballots": 1_000},
    Job: {"brief": MAX_BRIEF_CHARS},
    ScoreJob: {"brief": MAX_BRIEF_CHARS},
}

_UNITS = {
    "samples": "samples over all cultures",
    "questions": "questions in all",
    "rows": "items in one list",
    "characters": "characters of text",
    "rounds": "rounds",
    "candidates": "candidates in a round",
    "answer_words": "words in an answer",
}


class Limits(BaseSettings):
    """Each field is also a `CAREDIO_LIMIT_*` environment variable."""

    model_config = SettingsConfigDict(env_prefix="CAREDIO_LIMIT_", env_ignore_empty=True)

    samples: int = Field(default=200, ge=1)
    questions: int = Field(default=1_000, ge=1)
    rows: int = Field(default=1_000, ge=1)
    characters: int = Field(default=1_000_000, ge=1)
    rounds: int = Field(default=8, ge=1)
    candidates: int = Field(default=8, ge=1)
    answer_words: int = Field(default=500, ge=1)

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise InputError(f"Bad CAREDIO_LIMIT_* variable. {explain(error)}.") from None

    def check(self, state: object, context: object, *, request: bool) -> None:
        """Refuse what a node is about to work on, be it a request or a state, if it asks too much."""
        if not isinstance(state, BaseModel):
            raise InputError("A step takes the graph's state, and no input of its own.")
        choices = Context.model_validate(context or {}, from_attributes=True)
        asked = [(name, value) for name, value in choices if name in _UNITS and value]
        for name, amount in chain(asked, _demands(state), _bulk(state) if request else ()):
            if amount > (ceiling := getattr(self, name)):
                raise InputError(
                    f"This server takes at most {ceiling:,} {_UNITS[name]}, and the request has {amount:,}. "
                    f"Ask for less, or have its operator raise CAREDIO_LIMIT_{name.upper()}."
                )
        for part in () if request else _parts(_derived(state)):
            if flaw := _overlong(part) or _flaw(part):
                raise InputError(f"No run makes this state: it has {flaw}.")


def _parts(value: object) -> Iterator[Any]:
    """A value, and all that it holds."""
    todo = [value]
    while todo:
        yield (part := todo.pop())
        if isinstance(part, BaseModel):
            todo += (field for _, field in part)
            todo += part.model_extra or ()
        elif isinstance(part, dict):
            todo += (*part, *part.values())
        elif isinstance(part, list | tuple):
            todo += part


def _characters(*values: object) -> int:
    """Anything but a text counts as one, so that many empty things are not free."""
    return sum(max(len(part), 1) if isinstance(part, str) else 1 for part in _parts(values))


def _bulk(request: BaseModel) -> Iterator[tuple[str, int]]:
    """The size of any graph's request."""
    yield from (("rows", len(field)) for _, field in request if isinstance(field, list))
    if not isinstance(request, ChatInput):
        yield "characters", _characters(request)


def _demands(state: BaseModel) -> Iterator[tuple[str, int]]:
    """The work that a request or a state calls for. A state never counts for more than its request."""
    match state:
        case BuildInput(cultures=cultures):
            yield "samples", state.samples * len(cultures)
            yield "questions", (len(state.questions) or (state.pool or 0) + state.holdout) * len(cultures)
        case BuildState(plan=plan, progress=progress):
            yield "samples", max(plan.samples, 1) * len(progress)
            if len(plan.topics) > _BUILT_IN_TOPICS:  # which outnumber those of a brief
                yield "rows", len(plan.topics)
            yield "questions", plan.pool * len(progress)
            drawn = (max(len(p.asked), len(p.held), len(p.passed), len(p.picked)) for p in progress)
            yield "questions", sum(drawn)
            yield "characters", len(plan.brief) + sum(len(q.text + q.approved) for q in plan.questions)
            yield from (("characters", sum(len(q.approved) for q in p.asked)) for p in progress)
        case Assignment(job=job) | OptimizeState(job=job):
            seeds = [inquiry.seed for inquiry in state.inquiries]
            yield "characters", len(job.brief) + sum(len(s.text + s.topic + s.approved) for s in seeds)
            yield from (("candidates", len(i.current.candidates)) for i in state.inquiries if i.current)
        case ScoreState(job=scoring, groups=groups):
            yield "rows", max(len(scoring.pairs), sum(max(len(group.rows), 1) for group in groups))
            yield "characters", _characters([scoring.pairs[row] for group in groups for row in group.rows])
        case CurateInput(taxonomy=taxonomy):
            domains = taxonomy.domains if taxonomy else _BUILT_IN_DOMAINS
            yield "questions", (state.min_per_domain or 0) * len(domains)
        case CurateState(job=curating, items=items):
            given = [item.prompt for item in items if not item.generated]
            yield "rows", len(given)
            yield "characters", _characters([(p.question, p.answer) for p in given])
            yield "questions", curating.min_per_domain * len(curating.taxonomy.domains)
            yield "questions", (len(items) - len(given)) // WAVES
        case ChatInput(messages=messages):
            yield "characters", _characters([message.content for message in messages])
        case ChatState(messages=messages):
            yield "rows", len(messages)
            yield "characters", _characters([message.content for message in messages])


def _derived(state: BaseModel) -> object:
    """A state without the caller's own messages, prompts or pairs, which `characters` bounds."""
    match state:
        case ChatState():
            return state.model_copy(update={"messages": []})
        case CurateState():  # a prompt's fields of the caller's own reach no model
            return state.job, state.usage
        case ScoreState():
            return state.job.model_copy(update={"pairs": []}), state.groups, state.usage
    return state


def _overlong(part: object) -> str | None:
    if isinstance(part, BaseModel):
        for kind in type(part).__mro__:
            for name, most in _LONGEST.get(kind, {}).items():
                if len(field := getattr(part, name)) > most:
                    return f"over {most:,} {'characters' if isinstance(field, str) else 'items'} in `{name}`"
    return None


def _flaw(part: object) -> str | None:
    """What marks one part of a state as edited past what the nodes allow for."""
    match part:
        case str() if len(part) > _TEXT_CHARS:
            return f"a text of over {_TEXT_CHARS:,} characters"
        case Usage() if any((amount or 0) < 0 for _, amount in part):
            return "a negative usage"
        case Progress() if not _FILE_NAME.fullmatch(part.name):
            return "a name that is not a plain file's"
        case Progress(drawn=count) | Plan(pool=count) if count < 0:
            return "a negative count of questions"
        case Progress() if any(len(ballot) > _MEMBERS for ballot in part.ballots):
            return f"a panel of over {_MEMBERS} members"
        case Job() | Progress() | Group() if not 1 < len(part.cultures) <= 1 + MAX_CONTRASTS:
            return f"no contrast, or over {MAX_CONTRASTS}"
        case Culture() if _characters(part) > _CULTURE_CHARS:
            return f"a culture of over {_CULTURE_CHARS:,} characters"
        case Inquiry() if not part.question.strip():
            return "an empty question"
        case Inquiry() if _characters(part) > _LOOP_CHARS:
            return f"over {_LOOP_CHARS:,} characters in one question's rounds"
    # The store would keep what it read for such a moment, and miss what was added until then.
    if isinstance(part, Job | Progress | Group | ScoreJob):
        moment = max(getattr(part, "as_of", 0), getattr(part, "evidence_as_of", 0))
        if moment > time.time() + _CLOCK_SECONDS:
            return "a moment in the future (check the machines' clocks)"
    return None
