"""The forms in which a model is asked to reply."""

import json
from functools import cache
from typing import Annotated, Any, Self

from langchain_core.utils.json import parse_json_markdown
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidatorFunctionWrapHandler, WrapValidator


def _filled(text: str) -> str:
    if not (text := text.strip()):
        raise ValueError("must not be empty")
    return text


def _percent(given: object, as_float: ValidatorFunctionWrapHandler) -> float:
    value: float = as_float(given)
    if isinstance(given, bool) or not 0 <= value <= 100:
        raise ValueError("must be from 0 to 100")
    return value


# Bounds are checked here and left out of the schema, since some providers refuse a schema that has them.
Text = Annotated[str, AfterValidator(_filled)]
Percent = Annotated[float, WrapValidator(_percent)]


def _strict(schema: dict[str, Any]) -> None:
    """As strict structured output wants it, and without the words that would be paid for in every call."""
    for part in (schema, *schema["properties"].values()):
        for key in ("title", "description", "default"):
            part.pop(key, None)
    schema.update(additionalProperties=False, required=list(schema["properties"]))


def _leading_json(text: str) -> Any:
    """Some models talk on after their JSON, or after its code fence."""
    value = json.JSONDecoder(strict=False).raw_decode(text)[0]
    json.dumps(value, ensure_ascii=False).encode()  # an escape can give half a character, which no file takes
    return value


class Shape(BaseModel):
    """A JSON object that a prompt asks for. Whatever lies outside its fields never reaches the data."""

    model_config = ConfigDict(json_schema_extra=_strict, allow_inf_nan=False)

    @classmethod
    @cache
    def response_format(cls) -> dict[str, Any]:
        schema = {"name": "reply", "strict": True, "schema": cls.model_json_schema()}
        return {"type": "json_schema", "json_schema": schema}

    @classmethod
    def read(cls, text: str) -> Self | None:
        """None unless the text, or a code fence in it, is JSON of this shape."""
        try:
            return cls.model_validate(parse_json_markdown(text, parser=_leading_json))
        except (ValueError, RecursionError):
            return None
