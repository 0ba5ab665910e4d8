"""Conversations in OpenAI's and TRL's `messages` format."""

import json
from typing import Any

from caredio_graph.records import InputError

_INSTRUCTIONS = ("system", "developer")


def turns(messages: Any) -> dict[str, str]:
    """What the user and the assistant said, by role, in a chat of one exchange at most."""
    if isinstance(messages, str):  # a table's cell
        try:
            messages = json.loads(messages)
        except (ValueError, RecursionError):
            raise InputError("its messages are not valid JSON.") from None
    if not isinstance(messages, list) or not all(isinstance(m, dict) and "role" in m for m in messages):
        raise InputError("its messages must be a list of objects, each with a role and content.")
    said = [(str(message["role"]).casefold(), message.get("content")) for message in messages]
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
