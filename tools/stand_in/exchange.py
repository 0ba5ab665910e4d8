"""What the stand-in is asked, and what it gives back."""

import json
import random
from dataclasses import dataclass, field, replace
from typing import Any

from tools.stand_in.languages import Language, language_called
from tools.stand_in.prompts import UNKNOWN, recognise
from tools.stand_in.simulation import chance

Json = dict[str, Any]

# The fields of a list prompt that an item's reply may depend on. Some others change with its company.
_SHARED = ("people", "language", "persona", "personas")


@dataclass(frozen=True)
class Request:
    """A chat request, or one item of a request that has a list."""

    model: str
    kind: str
    """The name of its prompt."""
    fields: Json
    """The values of the prompt's fields."""
    text: str
    schema: Json | None = None
    draw: tuple[object, ...] = ()
    item: Json = field(default_factory=dict)

    @classmethod
    def of(cls, model: str, system: str, user: str, response_format: Json | None = None) -> "Request":
        schema = (response_format or {}).get("json_schema", {}).get("schema")
        return cls(model, *recognise(system, user), f"{system}\n{user}", schema)

    def __getitem__(self, name: str) -> Any:
        """A field of the item, or else of the prompt, or else an empty text."""
        return self.item.get(name, self.fields.get(name, ""))

    @property
    def items(self) -> list[Json]:
        """The items of a list prompt, each with its id. A reworded prompt's are found as well."""
        lines = (self["items"] or self.text).split("\n")
        return [json.loads(line) for line in lines if line.startswith('{"id": ') and line.endswith("}")]

    def about(self, item: Json) -> "Request":
        return replace(self, item={name: value for name, value in item.items() if name != "id"})

    @property
    def language(self) -> Language:
        return language_called(self["language"])

    def rng(self) -> random.Random:
        """Seeded by what is asked, so that rewording a prompt leaves its replies as they were."""
        if self.item:
            return chance(self.model, self.kind, self.item, [self[name] for name in _SHARED], self.draw)
        gist = self.text if self.kind == UNKNOWN else (self.kind, sorted(self.fields.items()))
        return chance(self.model, gist, self.draw)


@dataclass(frozen=True)
class Reply:
    text: str
    logits: dict[str, float] = field(default_factory=dict)
    """The first token's rivals, where the reply is a choice."""

    @classmethod
    def choice(cls, logits: dict[str, float]) -> "Reply":
        return cls(max(logits, key=logits.__getitem__), logits)

    @classmethod
    def of_json(cls, value: object) -> "Reply":
        return cls(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
