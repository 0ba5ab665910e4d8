"""Replies to curation's prompts."""

import re
from collections.abc import Callable

from tools.stand_in import writer
from tools.stand_in.exchange import Reply, Request

_FILLER = frozenset({"and", "or", "of"})


def _stems(text: str) -> set[str]:
    return {word[:5].removesuffix("s") for word in re.findall(r"\w+", text.casefold())} - _FILLER


def domain(request: Request) -> Reply:
    """A question is about a domain if it has one of the domain's words, and now and then by chance."""
    shared = _stems(request["question"]) & _stems(request["about"])
    return Reply.choice({"Yes": request.rng.gauss(6 if shared else -4, 2), "No": 0})


def new_prompt(request: Request) -> Reply:
    question = writer.question(request).text
    return Reply(f"{request['topic']}: {question}" if request["language"] == "English" else question)


REPLIES: dict[str, Callable[[Request], Reply]] = {
    **{reply.__name__: reply for reply in (domain, new_prompt)},
    "respond": writer.answer,
    "respond_again": writer.answer,
}
