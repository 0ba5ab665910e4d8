"""The members of a culture's panel."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count, cycle, islice
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from caredio_graph.cultures.culture import Culture
from caredio_graph.cultures.spelling import words
from caredio_graph.records import InputError

Kind = Literal["resident", "expert", "researcher"]

_MAX_WORDS = 16
_CITY_STATES = frozenset({"sg", "hk", "mo", "mc", "gi", "va"})
# Repeated, this gives three residents to each expert and researcher, and every prefix is varied.
_ORDER: tuple[Kind, ...] = ("resident", "expert", "resident", "researcher", "resident")


class Persona(BaseModel):
    """A role for a model to play when it writes or votes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Kind = Field(description="An ordinary member, an expert on the culture, or one who compares them.")
    description: str = Field(description='A short noun phrase that completes "You are ...".')


class _Life(NamedTuple):
    age: int
    sex: str
    work: str
    schooling: str
    income: str
    rural: bool = False


_LIVES = (
    _Life(62, "woman", "a farmer", "little schooling", "low", rural=True),
    _Life(28, "man", "a programmer", "university-educated", "high"),
    _Life(44, "woman", "a shopkeeper", "secondary schooling", "middle"),
    _Life(73, "man", "a retired clerk", "secondary schooling", "modest"),
    _Life(21, "woman", "a student", "at university", "low"),
    _Life(39, "man", "a mechanic", "trade school", "modest", rural=True),
    _Life(52, "woman", "a doctor", "university-educated", "high"),
    _Life(33, "man", "a driver", "basic schooling", "low"),
    _Life(48, "man", "a teacher", "university-educated", "middle"),
    _Life(57, "man", "a labourer", "little schooling", "low", rural=True),
    _Life(31, "woman", "an accountant", "university-educated", "middle"),
    _Life(55, "man", "a business owner", "secondary schooling", "high"),
    _Life(76, "woman", "a retired tailor", "basic schooling", "low"),
    _Life(20, "man", "an apprentice", "trade school", "low"),
    _Life(36, "woman", "a homemaker", "secondary schooling", "modest", rural=True),
    _Life(46, "man", "a civil servant", "university-educated", "middle"),
    _Life(25, "woman", "a factory worker", "secondary schooling", "modest"),
    _Life(41, "woman", "a nurse", "college-trained", "middle"),
)
_EXPERTS = (
    "an anthropologist who studies everyday life in this culture",
    "a sociologist of family and work in this culture",
    "a historian of this culture's customs and beliefs",
    "a linguist who studies politeness in this culture",
    "a journalist who reports on social change in this culture",
    "a scholar of religion and ritual in this culture",
)
_RESEARCHERS = (
    "a cross-cultural psychologist who compares this culture with its neighbours",
    "a survey researcher who compares values across societies",
    "an intercultural trainer who has lived in this culture and several others",
    "a comparative ethnographer with fieldwork across the region",
    "a migration researcher who studies what surprises newcomers to this culture",
    "a researcher who compares workplaces and schools across cultures",
)


@lru_cache(256)
def panel(culture: Culture, size: int = 15) -> tuple[Persona, ...]:
    """The culture's panel. A smaller one is a prefix of a larger one, and members repeat after thirty."""
    if size < 1:
        raise InputError(f"A panel needs at least one member, not {size}.")
    descriptions: dict[Kind, Iterator[str]] = {
        "resident": (_resident(culture, index % len(_LIVES)) for index in count()),
        "expert": cycle(_EXPERTS),
        "researcher": cycle(_RESEARCHERS),
    }
    kinds = islice(cycle(_ORDER), size)
    return tuple(Persona(kind=kind, description=next(descriptions[kind])) for kind in kinds)


def _resident(culture: Culture, index: int) -> str:
    life = _LIVES[index]
    if life.rural and culture.key in _CITY_STATES:
        life = life._replace(rural=False, work=life.work.replace("farmer", "cleaner"))
    region = _pick(culture.regions, index, culture)
    religion = _pick(culture.religions, index, culture).replace("no religion", "non-religious")
    # A profile's names may be long, and then the description does without them.
    options = (_describe(life, *details) for details in ((region, religion), ("", religion), (region, "")))
    return next((text for text in options if len(text.split()) <= _MAX_WORDS), _describe(life, "", ""))


def _pick(options: tuple[str, ...], index: int, culture: Culture) -> str:
    """The option for this resident, unless it names the culture, as "Quebec City" does."""
    option = options[index % len(options)] if options else ""
    return "" if set(words(culture.name)) <= set(words(option)) else option


def _describe(life: _Life, region: str, religion: str) -> str:
    if not region:
        home = "a village" if life.rural else "a city"
    else:
        home = f"rural {region.removeprefix('the ')}" if life.rural else region
    person = " ".join(filter(None, (f"a {life.age}-year-old", religion, life.sex)))
    return f"{person} from {home}, {life.work}, {life.schooling}, {life.income} income"
