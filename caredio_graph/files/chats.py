"""Conversations in OpenAI's and TRL's `messages` format."""

import json
from typing import Any

from caredio_graph.files.columns import fold, has
from caredio_graph.records import InputError

_INSTRUCTIONS = ("system", "developer")
_ROLE = [("role",)]


def _said(messages: Any) -> list[tuple[str, Any]]:
    """Each message's role and content."""
    if isinstance(messages, str):  # a table's cell
        try:
            messages = json.loads(messages)
        except (ValueError, RecursionError):
            raise InputError("its messages are not valid JSON.") from None
    if not isinstance(messages, list) or not all(isinstance(m, dict) and has(m, _ROLE) for m in messages):
        raise InputError("its messages must be a list of objects, each with a role and content.")
    plain = ({fold(key): value for key, value in message.items()} for message in messages)
    return [(fold(message["role"]), message.get("content")) for message in plain]


def instructions(messages: Any) -> list[str]:
    """The system prompts of a chat."""
    return [_text(content) for role, content in _said(messages) if role in _INSTRUCTIONS]


def turns(messages: Any) -> dict[str, str]:
    """What the user and the assistant said, by role, in a chat of one exchange at most."""
    said = _said(messages)
    roles = [role for role, _ in said if role not in _INSTRUCTIONS]
    if roles not in (["user"], ["assistant"], ["user", "assistant"]):
        raise InputError(
            f"its turns are {roles[:6]}, not one from the user and then one from the assistant. "
            "Give each exchange its own row."
        )
    return {role: _text(content) for role, content in said if role in roles}


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(
        isinstance(b, dict) and isinstance(b.get("text"), str) for b in content
    ):
        return "\n".join(block["text"] for block in content)
    raise InputError("a message holds something other than text.")
