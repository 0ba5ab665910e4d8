"""The domains that prompts are sorted into."""

from collections import Counter
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from caredio_graph.cultures.packaged import read_toml
from caredio_graph.records import Record

MAX_DOMAINS = 50
MAX_SUBDOMAINS = 100

Kind = Literal["tangible", "intangible"]
_Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Domain(Record):
    """A field of culture, and its subdomains."""

    name: _Phrase
    about: _Phrase | None = None
    """Ends the judge's question "Is it about…?". Default: the name."""
    tangible: list[_Phrase] = Field(default=[], max_length=MAX_SUBDOMAINS)
    """The subdomains that are things and places."""
    intangible: list[_Phrase] = Field(default=[], max_length=MAX_SUBDOMAINS)
    """The subdomains that are practices and knowledge."""

    @property
    def subdomains(self) -> list[str]:
        """A domain that lists none is its own."""
        return [*self.tangible, *self.intangible] or [self.name]

    def kind_of(self, subdomain: str) -> Kind | None:
        return "tangible" if subdomain in self.tangible else "intangible" if self.intangible else None


class Taxonomy(Record):
    """The domains to sort prompts into."""

    domains: list[Domain] = Field(min_length=1, max_length=MAX_DOMAINS)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        [(name, count)] = Counter(self.names).most_common(1)
        if count > 1:
            raise ValueError(f"two domains are called {name!r}. Rename one")
        return self

    @property
    def names(self) -> list[str]:
        return [domain.name for domain in self.domains]

    @property
    def topics(self) -> list[str]:
        return [subdomain for domain in self.domains for subdomain in domain.subdomains]


@cache
def unesco() -> Taxonomy:
    return Taxonomy.model_validate(read_toml("unesco.toml"))
