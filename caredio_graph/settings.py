"""The operator's settings, and the bounded choices that a caller may make for one run."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from caredio_graph.records import InputError, Voice, explain

DEFAULT_MODEL = "huggingface:ibm-granite/granite-3.3-2b-instruct"
DEFAULT_EMBEDDINGS = "huggingface:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_SAMPLES = 5_000
MAX_POOL = 20_000
MAX_PAIRS = 200_000
MAX_CULTURES = 50
TOKEN = r"[A-Za-z0-9._~+/=-]+"

Classifier = Literal["model", "embeddings", "both"]

_SMALL_SIZES = {
    "answer_words": 45,
    "candidates": 3,
    "rounds": 2,
    "panel_size": 3,
    "pool_factor": 4,
    # A small judge gives its highest Γ to famous words, so what is true of the culture counts for more.
    "weights": (0.65, 0.25, 0.1),
}
_LARGE_SIZES = {"answer_words": 100, "candidates": 4, "rounds": 3, "panel_size": 15}


def _is_local(spec: str) -> bool:
    return spec.startswith("huggingface:")


class Context(BaseModel):
    """Choices for one run. Whatever is left out takes the operator's setting."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    answer_words: int | None = Field(None, ge=10, le=500)
    """About how long an answer is. Default: 100 words, or 45 with a small model."""
    candidates: int | None = Field(None, ge=1, le=8)
    """Claims written for a question in a round. Default: 4, or 3 with a small model."""
    rounds: int | None = Field(None, ge=1, le=8)
    """The most rounds for one question. Default: 3, or 2 with a small model."""
    voice: Voice | None = None
    """Who speaks in an answer: an assistant (the default), or a member of the culture."""
    classifier: Classifier | None = None
    """What tells the culture from its contrasts. Default: the judge model."""
    seed: int | None = Field(None, ge=0, lt=2**31)
    """The same seed continues or repeats a run, and another gives new data. Default: 0."""


class Settings(BaseSettings):
    """Each field is a keyword of the graph factories, and a `CAREDIO_*` environment variable."""

    model_config = SettingsConfigDict(env_prefix="CAREDIO_", env_ignore_empty=True, allow_inf_nan=False)

    model: str = DEFAULT_MODEL
    judge: Annotated[list[str], NoDecode] = Field(default_factory=list, max_length=5)
    embeddings: str = DEFAULT_EMBEDDINGS
    base_url: str | None = Field(None, pattern=r"^https?://", repr=False)
    full_precision: bool = False
    concurrency: int = Field(ge=1, le=1_024)
    timeout: float = Field(300, gt=0)
    retries: int = Field(10, ge=0, le=20)
    max_cost: float | None = Field(None, ge=0)
    max_tokens: int | None = Field(None, ge=1)
    price: Annotated[list[str], NoDecode] = Field(default_factory=list)

    workspace: Path = Path("caredio-data")
    chroma_url: str | None = Field(None, pattern=r"^https?://", repr=False)
    profiles: Annotated[list[Path], NoDecode] = Field(default_factory=list)

    server: str = Field("", pattern=r"^(https?://|$)", repr=False)
    server_token: SecretStr | None = Field(None, exclude=True)
    server_timeout: float = Field(1_800, gt=0)

    answer_words: int = Field(ge=10, le=500)
    candidates: int = Field(ge=1, le=8)
    shortlist: int = Field(2, ge=1, le=8)
    rounds: int = Field(ge=1, le=8)
    pool_factor: int = Field(3, ge=1, le=20)
    voice: Voice = "assistant"
    small_model: bool
    classifier: Classifier = "model"
    seed: int = Field(0, ge=0, lt=2**31)
    panel_size: int = Field(ge=1, le=30)
    tolerance: float = Field(0.02, ge=0)
    weights: Annotated[tuple[float, float, float], NoDecode] = (0.2, 0.75, 0.05)
    min_distinctiveness: float = Field(0.05, ge=0, lt=1)
    duplicate_similarity: float = Field(0.9, gt=0, le=1)
    min_relevance: float = Field(0.35, ge=-1, le=1)
    gate: bool = True
    exhaustive: bool = False

    @field_validator("judge", "price", "profiles", "weights", mode="before")
    @classmethod
    def _split(cls, value: Any) -> Any:
        return [part.strip() for part in value.split(",")] if isinstance(value, str) else value

    @field_validator("weights")
    @classmethod
    def _usable(cls, weights: tuple[float, float, float]) -> tuple[float, float, float]:
        if min(weights) < 0 or not sum(weights):
            raise ValueError("no weight may be negative, and one must be above 0")
        return weights

    @field_validator("price")
    @classmethod
    def _readable(cls, prices: list[str]) -> list[str]:
        if not all(re.fullmatch(r"(.+=)?\d*\.?\d+(/\d*\.?\d+)?", price) for price in prices):
            raise ValueError(
                "give dollars for a million prompt and reply tokens, as 0.15/0.60 or provider:name=0.15/0.60"
            )
        return prices

    @field_validator("server_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not re.fullmatch(TOKEN, token.get_secret_value()):
            raise ValueError("give the token alone, without its name, a space or a line break")
        return token

    @model_validator(mode="before")
    @classmethod
    def _sizes_follow_the_model(cls, values: dict[str, Any]) -> dict[str, Any]:
        local = _is_local(str(values.get("model", DEFAULT_MODEL)))
        small = TypeAdapter(bool).validate_python(values.get("small_model", local))
        sizes = _SMALL_SIZES if small else _LARGE_SIZES
        return {"small_model": small, "concurrency": 64 if local else 16, **sizes, **values}

    @classmethod
    def read(cls, **given: Any) -> Self:
        """The given values, then the environment, then the defaults. None counts as not given."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise InputError(f"Bad setting. {explain(error)}.") from None

    @property
    def questions_at_once(self) -> int:
        """Enough to fill a local model's batch, or to keep a remote one's slots full as a step ends."""
        return 16 if _is_local(self.model) else 4 * self.concurrency

    @property
    def groups_at_once(self) -> int:
        """The same for groups of questions, which often have only one call in flight."""
        return 2 if _is_local(self.model) else 2 * self.concurrency

    @property
    def small_judge(self) -> bool:
        """Whether a judge is too small to state shares. A remote judge beside a local writer is not."""
        if self.judge and _is_local(self.model) != any(map(_is_local, self.judge)):
            return any(map(_is_local, self.judge))
        return self.small_model

    @property
    def capped(self) -> bool:
        return self.max_cost is not None or self.max_tokens is not None

    def recipe(self) -> dict[str, Any]:
        """The settings that decide what a build without evidence delivers."""
        pace = {"concurrency", "timeout", "retries", "max_cost", "max_tokens", "price"}
        places = {"workspace", "chroma_url", "server", "server_timeout"}
        return self.model_dump(mode="json", exclude=pace | places | {"min_relevance"})

    def under(self, context: Any) -> Self:
        """These settings with a run's choices. As a subgraph, the context may be any parent's object."""
        if context is None:
            return self
        try:
            choices = Context.model_validate(context, from_attributes=True)
        except ValidationError as error:
            raise InputError(f"Bad context. {explain(error)}.") from None
        return self.model_copy(update=choices.model_dump(exclude_none=True))
