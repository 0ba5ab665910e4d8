"""Keeping keys and passwords out of what is shown or stored."""

import base64
import os
import re
from collections.abc import Sequence
from urllib.parse import unquote

from pydantic import SecretStr

_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_LOGIN = re.compile(r"(?<=://)([^/\s]+)@")
_USUAL_KEY = re.compile(r"\b(sk|hf)[-_][\w*-]{6,}")
# A shorter value may be an ordinary word, or a placeholder such as "not-needed".
_SHORTEST = 12


def known(model: object = None, address: str = "") -> list[str]:
    """The secrets of the environment, of a model and of its address, longest first."""
    fields = getattr(model, "__dict__", {}).values()
    found = [value for name, value in os.environ.items() if _VARIABLE.search(name)]
    found += [value.get_secret_value() for value in fields if isinstance(value, SecretStr)]
    for login in map(unquote, _LOGIN.findall(address)):
        found += [login.partition(":")[2], base64.b64encode(login.encode()).decode()]
    return sorted({each.strip() for each in found if len(each.strip()) >= _SHORTEST}, key=len, reverse=True)


def without(secrets: Sequence[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, "***")
    return text


def message_of(error: BaseException, secrets: Sequence[str]) -> str:
    """An outside error's text, safe to show. Raise it `from None`, since a traceback shows the cause's."""
    return _USUAL_KEY.sub("", _LOGIN.sub("", without(secrets, str(error)))).strip()
