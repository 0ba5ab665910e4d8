"""An example to train on, and reading examples from a user's file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from caredio_graph.files import columns, fields
from caredio_graph.files.chats import instructions, turns
from caredio_graph.files.flat import unflattened
from caredio_graph.files.reading import read
from caredio_graph.files.sheets import unguarded
from caredio_graph.records import (
    MAX_ANSWER_CHARS,
    MAX_TOPIC_CHARS,
    InputError,
    Sample,
    Voice,
    explain,
    sample_id,
)
from caredio_graph.settings import MAX_PAIRS

_CHOSEN, _REJECTED = ("chosen", "preferred_output"), ("rejected", "non_preferred_output")


@dataclass(frozen=True)
class Example:
    sample: Sample
    system: str = ""
    worse: str = ""
    """A worse answer to the same question, for a preference pair."""
    worse_because: str = ""
    split: str = ""
    """The part of a curated dataset that it is in."""
    other: dict[str, Any] = field(default_factory=dict)
    """The columns of its file that a sample has no place for."""

    @property
    def prompt(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.sample.question}]


def reply(text: str) -> list[dict[str, str]]:
    return [{"role": "assistant", "content": text}]


def read_examples(path: Path) -> list[Example]:
    """Samples, any other pairs, or any of the formats that are exported."""
    needs = [columns.QUESTION + columns.MESSAGES, columns.ANSWER + columns.MESSAGES + _CHOSEN]
    return read(path, "pairs", _of_sheet if path.suffix.lower() == ".csv" else _example, needs, MAX_PAIRS)


def _of_sheet(row: Any) -> Example:
    if isinstance(row, dict):
        row = {name: unguarded(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
    return _example(row)


def _system(row: dict[str, Any]) -> str:
    messages, prompt = (fields.take(dict(row), (name,)) for name in ("messages", "prompt"))
    # In a table, a chat is JSON in a cell. Any other text under that name is not one.
    chats = (chat for chat in (messages, prompt) if fields.is_objects(chat))
    in_cell = [messages] if isinstance(messages, str) and messages.startswith("[") else []
    own = [text for chat in (*chats, *in_cell) for text in instructions(chat)]
    texts = own or [fields.take(row, ("system",))]
    return "\n\n".join(fields.as_text(text, "system prompt", MAX_ANSWER_CHARS) for text in texts)


def _failed(attempts: Any) -> tuple[str, str]:
    """Of the answers that curation rejected, the one that failed most of the gate's tests, and its fault."""
    given = [each for each in attempts if isinstance(each, dict)] if isinstance(attempts, list) else []
    # One that no judge would review has no fault, and is not known to be worse.
    if not (faulty := [each for each in given if each.get("failure")]):
        return "", ""
    worst = max(faulty, key=lambda each: sum(value is False for value in each.values()))
    return fields.as_text(worst.get("answer"), "rejected answer", MAX_ANSWER_CHARS), str(worst["failure"])


def _example(row: Any) -> Example:
    if not isinstance(row, dict):
        raise InputError("must be an object with a question and an answer.")
    row, worse = unflattened(row), ""
    if isinstance(row.get("input"), dict):
        row["prompt"] = row.pop("input").get("messages")
    if (chosen := fields.take(row, _CHOSEN)) is not None:
        row["answer"], loser = chosen, fields.take(row, _REJECTED)
        loser = turns(loser).get("assistant") if isinstance(loser, list) else loser
        worse = fields.as_text(loser, "rejected answer", MAX_ANSWER_CHARS)
    system, pair = _system(row), fields.pair(row)
    split, language, model, brief = (
        fields.as_text(fields.take(pair, (name,)), name, MAX_TOPIC_CHARS)
        for name in ("split", "language", "model", "brief")
    )
    # In a file that this package did not write, a column such as "round" means something else.
    ours = isinstance(pair.get("scores"), dict) and "starting_question" in pair
    names = Sample.model_fields if ours else ("id", "culture", "contrasts", "topic", "question", "answer")
    own = {"culture": ""} | {name: pair.pop(name) for name in names if name in pair}
    if pair.get("voice") in get_args(Voice):
        own["voice"] = pair.pop("voice")
    own["id"] = str(own.get("id", sample_id(own["culture"], own["question"], own["answer"])))
    try:
        sample = Sample(**own, language=language, model=model or pair.get("answered_by") or "", brief=brief)
    except ValidationError as error:
        raise InputError(f"is not a sample as it was written ({explain(error)}).") from None
    worse, why = (worse, "given in the file") if worse else _failed(pair.get("rejected_answers"))
    return Example(sample, system, worse, why, split.casefold(), pair)
