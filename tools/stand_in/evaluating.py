"""Replies to the benchmarks' prompts. The simulation knows no benchmark, so they are at chance."""

import re
from collections.abc import Callable, Iterable

from tools.stand_in import writer
from tools.stand_in.exchange import Reply, Request


def _any_of(request: Request, labels: Iterable[str]) -> Reply:
    return Reply.choice({label: request.rng.gauss(0, 1) for label in labels})


REPLIES: dict[str, Callable[[Request], Reply]] = {
    "pick_option": lambda r: _any_of(r, re.findall(r"^([A-Z])\. ", r["options"], re.MULTILINE) or "A"),
    "true_or_false": lambda request: _any_of(request, ("True", "False")),
    "rate_against_reference": lambda request: _any_of(request, "12345"),
    "rate_fit": lambda request: _any_of(request, "12345"),
    "better_fit": lambda request: _any_of(request, "AB"),
    "open_question": writer.anything,
    "role_play": writer.anything,
    "try_language": writer.localise,
}
