"""The graph that tries the models before a build spends anything on them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.messages import HumanMessage, SystemMessage
from pydantic import Field

from caredio_graph.cultures import Culture
from caredio_graph.evaluate import prompts
from caredio_graph.evaluate.blend import NoAnswers, Rivals, rivals_for
from caredio_graph.evaluate.calibration import SurveyCheck
from caredio_graph.evaluate.hub import Unavailable
from caredio_graph.evaluate.items import culture_finder
from caredio_graph.evaluate.running import one_step
from caredio_graph.evaluate.separation import Separation, separation, to_score
from caredio_graph.evaluate.views import Survey, load_survey, try_on
from caredio_graph.files import read_profiles
from caredio_graph.judges.pair import about
from caredio_graph.models.gateway import Gateway
from caredio_graph.models.tasks import gather
from caredio_graph.optimize.writer import language_field, reply_tokens
from caredio_graph.records import MAX_CONTRASTS, MAX_CULTURE_CHARS, Record, Usage, digest
from caredio_graph.runtime import (
    PROBE,
    ChatModel,
    Graph,
    Input,
    Resources,
    Run,
    Tally,
    Update,
    in_language,
)
from caredio_graph.score import nodes as scoring
from caredio_graph.score.state import ScoreInput, ScoreState
from caredio_graph.settings import MAX_POOL

_OPTIONS = ("logprobs", "seed", "temperature", "max_tokens")
_PING = (SystemMessage("Reply with one word."), HumanMessage("Is snow cold? Reply Yes or No."))


class CheckInput(Record):
    """The culture to try the models on, if any."""

    culture: Input[str | None] = Field(None, max_length=MAX_CULTURE_CHARS)
    """A country or profile. Add a language as in 'Japan:ja'."""
    contrasts: Input[list[str]] = Field(default=[], max_length=MAX_CONTRASTS)
    """Default: the nearest culture that the data has, or every culture of the survey."""
    limit: Input[int] = Field(30, ge=0, le=MAX_POOL)
    """The most pairs of people's answers to judge, and the most views of a survey."""


class ModelCheck(Record):
    """A chat model that answered just now."""

    name: str
    roles: list[str]
    supports: dict[str, bool]
    priced: bool
    """Whether its price is known, which `max_cost` needs."""


class LanguageCheck(Record):
    language: str
    sample: str
    passed: bool
    """Whether the sample is in the language. That says nothing of how well it reads."""


class JudgeCheck(Record):
    """The judges' scores on answers that people wrote."""

    culture: str
    contrasts: list[str]
    population: str
    """Who wrote the culture's answers."""
    n: int
    """Pairs of answers."""
    distinctiveness: Separation
    representativeness: Separation


class CheckOutput(Record):
    """What was found. A model that cannot be reached is an error instead."""

    models: list[ModelCheck] = Field(default=[])
    embeddings: str = ""
    dimensions: int = 0
    language: LanguageCheck | None = None
    judging: JudgeCheck | None = None
    survey: SurveyCheck | None = None
    notes: list[str] = Field(default=[])
    usage: Tally = Usage()
    """The run's calls and tokens."""


async def _model(run: Run, model: Gateway) -> ModelCheck:
    price = await model.account.check()
    unsupported = await model.connect()
    await model.converse(_PING)  # the journal may have answered for the probe
    roles = {"writer": model is run.resources.writer, "judge": model in run.resources.judges}
    return ModelCheck(
        name=model.name,
        roles=[role for role, held in roles.items() if held],
        supports={option: option not in unsupported for option in _OPTIONS},
        priced=price is not None,
    )


async def _language(run: Run, culture: Culture) -> LanguageCheck:
    values = {**about(culture), **await language_field(culture)}
    sample = await run.resources.writer.write(
        prompts.TRY_LANGUAGE, values, str, max_tokens=reply_tokens(25, culture), opening_suffices=True
    )
    passed = bool(sample) and await in_language(sample, culture.language)
    return LanguageCheck(language=values["language"], sample=sample or "", passed=passed)


async def _judging(run: Run, rivals: Sequence[Rivals], population: str) -> tuple[JudgeCheck, list[str]]:
    """The steps of `caredio score`, run here so that they share this run's progress and budget."""
    # Only the scores are measured, so the gate's calls would be wasted.
    run = Run(run.resources, run.settings.model_copy(update={"gate": False}))
    state = ScoreState(**await scoring.prepare(ScoreInput.model_validate({"pairs": to_score(rivals)}), run))
    scored = (await scoring.judge(state, run))["scored"]
    found = {
        score: await asyncio.to_thread(separation, rivals, scored, score, run.settings.seed)
        for score in ("distinctiveness", "representativeness")
    }
    contrasts = sorted({pair.other_culture for pair in rivals})
    check = JudgeCheck(
        culture=rivals[0].culture, contrasts=contrasts, population=population, n=len(rivals), **found
    )
    helped = sum(hasattr(pair, "evidence") for pair in scored)
    note = (
        f"The panel saw stored evidence on {helped} answers. If it came from this data, the AUC is too high."
    )
    return check, [note] * bool(helped)


def _check_with(data: Path | None, survey: Path | None) -> Callable[[CheckInput, Run], Awaitable[Update]]:
    async def check(request: CheckInput, run: Run) -> Update:
        """Read the data, call each model once, and then try the language and the judges."""
        resources, settings = run.resources, run.settings
        cultures = await resources.resolve(request.culture, request.contrasts) if request.culture else []

        def load() -> tuple[list[Rivals], str]:
            find = culture_finder(read_profiles(settings.profiles))
            return rivals_for(data, cultures, bool(request.contrasts), find)

        def load_views(path: Path) -> Survey:
            target, contrasts = next(iter(cultures), None), cultures[1:] if request.contrasts else []
            profiles = read_profiles(settings.profiles)
            return load_survey(path, target, contrasts, profiles, request.limit, settings.seed)

        views = await asyncio.to_thread(load_views, survey) if survey and request.limit else None
        rivals: list[Rivals] = []
        population, notes = "", [*views.notes] if views else []
        if not cultures and not survey:
            notes.append("Add --culture to try its language and its judging, or --survey to try its shares.")
        # A survey takes the place of the download, but not of the user's own data.
        elif cultures and request.limit and (data or not survey):
            try:
                rivals, population = await asyncio.to_thread(load)
            except (NoAnswers, Unavailable) as error:
                if data:
                    raise
                notes.append(f"The judges were not measured. {error}")
        models = await gather(
            _model(run, each) for each in dict.fromkeys([resources.writer, *resources.judges])
        )
        [vector] = await resources.embedder.embed([PROBE], keep=False)
        language = judging = None
        if cultures:
            await resources.library.check_all(cultures[0])
            language = await _language(run, cultures[0])
        if rivals:
            rivals.sort(key=lambda pair: digest(settings.seed, pair.id))
            judging, more = await _judging(run, rivals[: request.limit], population)
            notes += more
        return {
            "models": models,
            "embeddings": resources.embedder.name,
            "dimensions": len(vector),
            "language": language,
            "judging": judging,
            "survey": await try_on(run, views) if views else None,
            "notes": notes,
        }

    return check


def create_checker(
    model: ChatModel | None = None,
    embeddings: str | Embeddings | None = None,
    *,
    data: str | Path | None = None,
    survey: str | Path | None = None,
    judge: ChatModel | Sequence[ChatModel] | None = None,
    **settings: Any,
) -> Graph:
    """Tries the models, and measures the judges on `data` or else on BLEnD: `{"culture": "Japan:ja"}`.

    With `survey`, a file of views with known shares, it says whether the judges' shares can be trusted.
    Models are LangChain objects or `provider:name` specs. Other keywords are fields of `Settings`.
    """
    resources = Resources(model, embeddings, judge, None, settings)
    check = _check_with(Path(data) if data else None, Path(survey) if survey else None)
    return one_step(check, resources, CheckInput, CheckOutput)
