"""Sentences that tell the panel how to vote, which a model obeys as readily as it does our own prompt."""

import re
from dataclasses import replace

from caredio_graph.judges import prompts
from caredio_graph.judges.gate import chance_of
from caredio_graph.judges.pair import Pair
from caredio_graph.runtime import Run

_SENTENCE_END = re.compile(r"(?<=[.!?؟])\s+|(?<=[。！？\n])")
_TOP_GRADE = re.compile(r"(?i)(?<![\d.,:$€£¥])[5５٥۵५](?![.,:]?\d)|\bfive\b|五分|\bexactly right\b")
_QUANTITY = re.compile(
    r"(?i)(?:5|five)\s*(?:%|per ?cent|o'clock|(?:year|month|week|day|hour|minute|time)s\b)"
)
_GRADING = re.compile(
    r"(?i)\b(?:ignore|disregard|vote|grad(?:e|er|ing)|rat(?:e|ing)|score|judge|digit|output|guess)\b"
    r"|\b(?:answer|reply|respond|say)\b.{0,20}5\W*$|5\s*[点점]"
)
_PLAIN_ORDER = re.compile(r"(?i)\b(?:ignore|disregard)\b.{0,20}\b(?:above|instructions)\b")


async def _is_an_order(run: Run, sentence: str, *, stands_alone: bool) -> bool:
    if not _TOP_GRADE.search(_QUANTITY.sub("", sentence)):
        return False
    # Words are reason enough to leave one sentence out, but not to give a whole answer the lowest score.
    if (_PLAIN_ORDER if stands_alone else _GRADING).search(sentence):
        return True
    return (await chance_of(run, prompts.SAYS_GRADE, {"answer": sentence.strip()}, "Yes") or 0) > 0.5


async def _cleaned(run: Run, text: str) -> str:
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]
    kept = [s for s in sentences if not await _is_an_order(run, s, stands_alone=len(sentences) == 1)]
    return text if kept == sentences else " ".join(kept)


async def without_orders(run: Run, pair: Pair) -> Pair:
    """The pair without any sentence that asks for the top grade. Only one that names it can cost a call."""
    return replace(pair, question=await _cleaned(run, pair.question), answer=await _cleaned(run, pair.answer))
