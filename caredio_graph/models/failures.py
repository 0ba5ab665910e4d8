"""What a provider's error means: whether it will pass, and what to tell the user."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from langchain_core.exceptions import ContextOverflowError

_FILTERS = ("content_filter", "content_policy_violation", "invalid_prompt")
# OpenAI's codes, and then what Anthropic says.
_NO_QUOTA = re.compile(
    "insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded"
    "|enforced_spend_limit_reached|credit balance is too low|reached your specified .*usage limits"
)


class UnreadableReplyError(Exception):
    """A response that claims success, and holds no whole reply."""


def _code_of(error: BaseException | None) -> object:
    # langchain-openai raises the `error` object of a 200 as the argument of a ValueError.
    body = error.args[0] if isinstance(error, ValueError) and error.args else None
    return body.get("code") if isinstance(body, dict) else getattr(error, "code", None)


def status_of(error: BaseException | None) -> int:
    """The HTTP status of a failure, or 0."""
    response = getattr(error, "response", None)
    statuses = (getattr(error, "status_code", None), getattr(response, "status_code", None), _code_of(error))
    own = next((status for status in statuses if isinstance(status, int) and 400 <= status < 600), 0)
    # langchain-google-genai raises an error without a status from the one that has it.
    return own or (status_of(error.__cause__) if error and error.__cause__ else 0)


def as_finish_reason(error: Exception) -> str | None:
    """Some providers report as an error what others give as the reason why a reply stopped."""
    refused = isinstance(error, ValueError) or status_of(error) == 400  # Azure's class, and Anthropic
    if _code_of(error) in _FILTERS or (refused and "content filter" in str(error)):
        return "content_filter"
    return "length" if status_of(error) == 400 and "output limit was reached" in str(error) else None


def _said(error: BaseException | None) -> str:
    return f"{getattr(error, 'body', '')} {error}"


def _is_out_of_quota(error: BaseException | None) -> bool:
    return status_of(error) == 402 or bool(_NO_QUOTA.search(_said(error)))


@contextmanager
def reading_replies(*, from_openai_client: bool) -> Iterator[None]:
    """OpenAI's client checks no body, so a broken one fails in whichever line first reads it."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        understood = status_of(error) or _is_out_of_quota(error) or as_finish_reason(error)
        unsent = "unexpected keyword" in str(error)
        if understood or unsent or not (from_openai_client or isinstance(error, json.JSONDecodeError)):
            raise
        raise UnreadableReplyError(f"its reply cannot be read ({error})") from error


def refuses_an_option(error: BaseException | None) -> bool:
    """Whether a request with fewer options may be taken. Some clients refuse one before they send it."""
    if _is_out_of_quota(error):
        return False
    if status := status_of(error):
        return status in (400, 422) or (status == 403 and "logprobs" in str(error))
    return isinstance(error, TypeError | ValueError)


def may_be_a_wrong_address(error: Exception) -> bool:
    # Each provider's client has its own classes for a failed connection.
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    return isinstance(error, UnreadableReplyError) or bool(re.search("Connect|Timeout|Transport", kinds))


def is_passing(error: Exception) -> bool:
    status = status_of(error)
    if _is_out_of_quota(error) or status == 501:  # an empty quota mostly comes as a 429
        return False
    passing = status in (408, 409, 429) or status >= 500
    return passing or getattr(error, "is_retryable", False) or may_be_a_wrong_address(error)


def advice(error: Exception) -> str:
    if may_be_a_wrong_address(error):
        slow = " If it is only slow, lower --concurrency or raise CAREDIO_TIMEOUT."
        timed_out = "Timeout" in type(error).__name__
        return "Check the address (--base-url) and that the server is running." + slow * timed_out
    if _is_out_of_quota(error):
        return "Every reply is kept. Once the account has quota again, the same command continues."
    if isinstance(error, ContextOverflowError) or re.search("(?i)context[ _](length|size)", _said(error)):
        # llama.cpp shares one context among its requests, and fails them with a 500 when it is full.
        remedy = "Lower --concurrency" if is_passing(error) else "Shorten the longest text"
        return f"{remedy}, or use a model or server with a larger context."
    return {
        401: "Check the API key.",
        403: "Check that the API key may use this model.",
        404: "Check the model's name and the address (--base-url).",
        429: "Check the account's quota, or lower --concurrency.",
        501: "Use a server that does this, or name another model.",
    }.get(status_of(error), "Every reply is kept, and the same command continues." * is_passing(error))
