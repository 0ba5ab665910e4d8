"""What a model's tokens cost."""

from typing import NamedTuple

from caredio_graph.settings import Settings

_MILLION = 1_000_000
# Some lists charge more for very long prompts. This is the size at which the rate is read.
_USUAL_TOKENS = 1_000


class Price(NamedTuple):
    """US dollars for a million tokens."""

    prompt: float
    reply: float

    def of(self, prompt_tokens: float, reply_tokens: float = 0) -> float:
        return round((self.prompt * prompt_tokens + self.reply * reply_tokens) / _MILLION, 9)


FREE = Price(0, 0)


def _listed(name: str) -> Price | None:
    import genai_prices

    provider, _, model = name.partition(":")
    usage = genai_prices.Usage(input_tokens=_USUAL_TOKENS, output_tokens=_USUAL_TOKENS)
    try:
        found = genai_prices.calc_price(usage, model, provider_id=provider)
    except LookupError:
        return None
    return Price(*(float(p * _MILLION / _USUAL_TOKENS) for p in (found.input_price, found.output_price)))


def price_of(name: str, settings: Settings) -> Price | None:
    """The user's price, or else the provider's list price. A local model is free."""
    entries = (entry.rpartition("=") for entry in settings.price)
    given = {
        spec: Price(float(rates.partition("/")[0]), float(rates.rpartition("/")[2]))
        for spec, _, rates in entries
    }
    if name in given:
        return given[name]
    if name.startswith("huggingface:"):
        return FREE
    unnamed = given.get("")
    return (unnamed if name == settings.model else None) or _listed(name) or unnamed
