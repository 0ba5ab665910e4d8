"""The record of one culture."""

from pydantic import BaseModel, ConfigDict, Field, field_validator

from caredio_graph.cultures.languages import normalise_language


class Culture(BaseModel):
    """A country or another group of people, and the language to write its data in."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    key: str = Field(
        pattern=r"^[a-z0-9][a-z0-9-]*[a-z0-9]$",
        description="Stable ASCII id, the same in every language. A country's is its lower-case ISO code.",
    )
    name: str = Field(min_length=1, description="The common English name.")
    people: str = Field(min_length=1, description='How prompts name its members: "people in Japan".')
    language: str = Field("en", description="Code of the language to write the data in.")
    default_language: str = Field("en", description="The language that its name alone stands for.")
    contrasts: tuple[str, ...] = Field((), description="Cultures to tell it from, nearest first.")
    aliases: tuple[str, ...] = Field((), description="Other names for it and its members, which are masked.")
    regions: tuple[str, ...] = Field((), description="Where the panel's residents live.")
    religions: tuple[str, ...] = Field(
        (), description="The residents' religions, as adjectives, paired with the regions by position."
    )
    cities: tuple[str, ...] = Field((), description="Its capital and biggest cities, which are masked.")
    own_languages: tuple[str, ...] = Field((), description="Codes of the languages that its members speak.")
    notes: str = Field("", description="A short description for prompts.")

    @field_validator("language", "default_language")
    @classmethod
    def _normalise(cls, language: str) -> str:
        return normalise_language(language)

    @property
    def spec(self) -> str:
        """The text that `resolve_culture` turns back into this culture: "Japan" or "Japan:ja"."""
        return self.name if self.language == self.default_language == "en" else f"{self.name}:{self.language}"
