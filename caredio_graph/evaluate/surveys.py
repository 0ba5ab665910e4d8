"""GlobalOpinionQA (Durmus et al.) and the World Values Survey: the shares of each country's answers."""

import ast
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from caredio_graph.evaluate import cells, hub
from caredio_graph.evaluate.items import MAX_OPTIONS, MAX_ROWS, Item, beside
from caredio_graph.files.reading import read
from caredio_graph.records import InputError

_DEFAULTDICT = re.compile(r"defaultdict\(<class 'list'>, (.*)\)", re.DOTALL)
_NOT_NATIONAL = " (Non-national sample)"
_WVS_FILES = ("wvs_questions.json", "proportions_group_by_country.json")
_CODED_FROM_ZERO = {f"Q{n}" for n in (*range(94, 106), 119, *range(122, 130), *range(241, 250))}


def literal(found: Any, what: str) -> Any:
    """What Python printed into a cell. It is parsed, and never run."""
    if not isinstance(found, str):
        return found
    try:
        return ast.literal_eval(wrapped[1] if (wrapped := _DEFAULTDICT.fullmatch(found)) else found)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise InputError(f"the {what} cannot be read as a list or a dictionary of plain values.") from None


def _item(label: str, question: str, options: list[Any], shares: list[Any]) -> Item:
    if not all(type(share) in (int, float) and 0 <= share < 1e15 for share in shares):
        raise InputError(f"the shares of {label} must be numbers from 0 up.")
    texts = tuple(f"{option:g}" if isinstance(option, float) else str(option).strip() for option in options)
    total = math.fsum(shares)
    faults = {
        "there is no question": not question,
        "there are no answer shares": not total,
        "the options and shares differ in number": len(texts) != len(shares),
        f"there are not 2 to {MAX_OPTIONS} options": not 2 <= len(texts) <= MAX_OPTIONS,
    }
    unusable = next((fault for fault, found in faults.items() if found), "")
    return Item(label, question, texts, tuple(share / (total or 1) for share in shares), unusable=unusable)


def _opinions(row: Any) -> list[Item]:
    options = cells.listed(literal(cells.value(row, "options"), "options"), "options")
    if (selections := cells.optional(row, "selections")) is not None:
        by_country = cells.mapping(literal(selections, "selections"), "selections")
    else:
        by_country = {cells.text(row, "country"): literal(cells.value(row, "distribution"), "distribution")}
    question, items = str(cells.optional(row, "question") or "").strip(), []
    for label, shares in by_country.items():
        item = _item(
            str(label).removesuffix(_NOT_NATIONAL), question, options, cells.listed(shares, "shares")
        )
        items.append(item if item.label == label else replace(item, unusable="the sample is not national"))
    return items


def load_opinions(data: Path | None) -> list[Item]:
    """The published CSV, or rows of `country`, `question`, `options` and `distribution`."""
    path = data or hub.download("Anthropic/llm_global_opinions", "data/global_opinions.csv")
    rows = read(path, "questions", _opinions, cells.needs("question", "options"), MAX_ROWS)
    return [item for items in rows for item in items]


def _wvs_question(row: Any) -> tuple[str, tuple[str, list[Any]]]:
    options = cells.listed(cells.value(row, "option_lst"), "options")
    return cells.text(row, "q_id"), (cells.text(row, "question"), options)


def _in_option_order(name: str, by_code: dict[str, Any], count: int) -> list[Any]:
    """Negative codes are the survey's missing answers."""
    codes = [str(code + (name not in _CODED_FROM_ZERO)) for code in range(count)]
    if unknown := [code for code in by_code if code not in codes and not code.startswith("-")]:
        raise InputError(f"{name} has the answer code {unknown[0]}, and its options are coded {codes}.")
    return [by_code.get(code, 0) for code in codes]


def load_wvs(data: Path | None) -> list[Item]:
    if data is None:
        raise InputError(
            "The World Values Survey has no official copy on the hub. Give --data a folder with "
            f"{' and '.join(_WVS_FILES)}, as CultureSPA (github.com/shaoyangxu/CultureSPA) publishes them."
        )
    asked, answered = beside(data, *_WVS_FILES)
    questions = dict(read(asked, "questions", _wvs_question, cells.needs("q_id"), MAX_ROWS))

    def items(countries: Any) -> list[Item]:
        found = []
        for country, answers in cells.mapping(countries, "file").items():
            for name, by_code in cells.mapping(answers, f"entry for {country}").items():
                if name in questions:
                    question, options = questions[name]
                    shares = _in_option_order(name, cells.mapping(by_code, "shares"), len(options))
                    found.append(_item(country, question, options, shares))
        return found

    return [item for each in read(answered, "countries", items, [], MAX_ROWS) for item in each]
