"""JSON that fits a schema, for any prompt. The name of a field suggests what kind of text it holds."""

import random
from typing import Any

from tools.stand_in import texts
from tools.stand_in.entries import ENTRIES
from tools.stand_in.exchange import Json, Request
from tools.stand_in.languages import ENGLISH

_USUAL_COUNT = 3


def _resolved(schema: Json, request: Request) -> Json:
    """Of several types, the first is taken."""
    if "$ref" in schema:
        return _resolved((request.schema or {})["$defs"][schema["$ref"].rpartition("/")[2]], request)
    return _resolved(schema["anyOf"][0], request) if "anyOf" in schema else schema


def _text(name: str, request: Request, rng: random.Random) -> str:
    if "situation" in (request.schema or {}).get("properties", {}):  # a question in two parts
        return request.language.prose(0, rng) if name == "situation" else request.language.asking(rng)
    if name.startswith(("question", "message")):
        return request.language.question(rng)
    if name.startswith(("answer", "repl")):
        return texts.answer(request, rng)
    if request["words"] and not request.item:  # the fields are the parts of one answer
        parts = len((request.schema or {})["properties"])
        return texts.answer(request.about({"words": int(request["words"]) // parts}), rng)
    if name.startswith("topic"):
        return " and ".join(rng.sample(ENGLISH.nouns, 2))
    return texts.claim(request, rng)


def _entry(schema: Json, request: Request, item: Json) -> Json:
    """A known prompt's entry, with any further field that the schema asks for."""
    about = request.about(item)
    rng = about.rng()
    known = {"id": item["id"], **(ENTRIES[request.kind](about, rng) if request.kind in ENTRIES else {})}
    wanted = _resolved(schema, request).get("properties", {})
    return {
        key: known[key] if key in known else _fit(key, wanted[key], about, rng) for key in wanted or known
    }


def _fit(name: str, schema: Json, request: Request, rng: random.Random) -> Any:
    match schema := _resolved(schema, request):
        case {"const": value}:
            return value
        case {"enum": values}:
            return values[0] if rng.random() < 0.8 else rng.choice(values)
        case {"properties": fields}:
            return {key: _fit(key, field, request, rng) for key, field in fields.items()}
        case {"items": each} if name == "items" and not request.item:
            return [_entry(each, request, item) for item in request.items]
        case {"items": each}:
            count = max(int(request["count"] or _USUAL_COUNT), int(schema.get("minItems", 0)))
            count = min(count, int(schema.get("maxItems", count)))
            return [_fit(name, each, request, rng) for _ in range(count)]
        case {"type": "string"}:
            return _text(name, request, rng)[: schema.get("maxLength")]
        case {"type": "boolean"}:
            return rng.random() < 0.9
        case {"type": "integer" | "number" as kind}:
            return rng.randint(
                schema.get("minimum", 0), schema.get("maximum", 1 if kind == "integer" else 100)
            )
    return None


def fitted(request: Request) -> Any:
    """A list prompt that is known needs no schema."""
    return _fit("", request.schema or {"properties": {"items": {"items": {}}}}, request, request.rng())
