"""Bearer tokens for a server, from CAREDIO_TOKENS. Without any, only `langgraph dev` on loopback is open."""

import hashlib
import hmac
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from langgraph_sdk import Auth

from caredio_graph.records import InputError
from caredio_graph.settings import TOKEN

_SHORTEST_TOKEN = 20
_DEVELOPER = "developer"
_CLOSED = "This server is closed until its operator sets CAREDIO_TOKENS."


def _read_tokens(text: str) -> dict[bytes, str]:
    """From `name:token,name:token` to each token's hash and its holder's name."""
    holders: dict[bytes, str] = {}
    for number, entry in enumerate(filter(str.strip, text.split(",")), 1):
        found = re.fullmatch(rf"([\w.@-]+):({TOKEN})", entry.strip())
        if not found or len(found[2]) < _SHORTEST_TOKEN or _hash(found[2].encode()) in holders:
            raise InputError(
                f"Entry {number} of CAREDIO_TOKENS must be NAME:TOKEN, with a token of its own of at least "
                f"{_SHORTEST_TOKEN} characters. Make one with `openssl rand -hex 24`."
            )
        holders[_hash(found[2].encode())] = found[1]
    return holders


def _hash(token: bytes) -> bytes:
    """Hashes have one length, so comparing them shows nothing of a token's."""
    return hashlib.sha256(token).digest()


def _bearer(headers: Mapping[Any, Any]) -> bytes:
    """LangGraph's server gives the headers as bytes, and Aegra as text."""
    value = headers.get(b"authorization") or headers.get("authorization", "").encode(errors="replace")
    scheme, _, token = value.partition(b" ")
    return bytes(token.strip()) if scheme.lower() == b"bearer" else b""


def _on_a_developers_machine(environment: Mapping[str, str]) -> bool:
    """`langgraph dev` sets both variables. With --host or --tunnel, the address is not loopback."""
    host = urlsplit(environment.get("LANGGRAPH_API_URL", "")).hostname
    in_development = environment.get("LANGSMITH_LANGGRAPH_API_VARIANT") == "local_dev"
    return in_development and host in ("127.0.0.1", "localhost", "::1")


def create_auth(environment: Mapping[str, str]) -> Auth:
    """A token's holder may read the assistants, and make and see only their own threads and runs."""
    auth, tokens = Auth(), environment.get("CAREDIO_TOKENS", "")
    # This must not raise: Aegra starts without authentication if the import fails.
    try:
        holders = _read_tokens(tokens)
        refusal = "Send Authorization: Bearer TOKEN." if holders else _CLOSED
    except InputError as error:
        holders, refusal = {}, f"This server is closed. {error}"

    @auth.authenticate
    async def authenticate(headers: Mapping[Any, Any]) -> Auth.types.MinimalUserDict:
        if not tokens and _on_a_developers_machine(environment):
            return {"identity": _DEVELOPER, "permissions": [_DEVELOPER]}
        given = _hash(_bearer(headers))
        if names := [name for known, name in holders.items() if hmac.compare_digest(known, given)]:
            return {"identity": names[0]}
        raise Auth.exceptions.HTTPException(401, refusal)

    @auth.on
    async def authorise(ctx: Auth.types.AuthContext, value: Any) -> Auth.types.HandlerResult:
        if _DEVELOPER in ctx.permissions:
            return True
        if ctx.resource == "assistants":
            return ctx.action in ("read", "search")
        if ctx.resource != "threads":
            return False
        owner = {"owner": ctx.user.identity}
        if ctx.action in ("create", "update", "create_run"):
            if value.get("metadata") is None:
                value["metadata"] = {}
            value["metadata"].update(owner)  # in place, since the server keeps its own reference
        return dict(owner)

    return auth


auth = create_auth(os.environ)
