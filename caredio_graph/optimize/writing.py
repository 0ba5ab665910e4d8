"""Writing a round's candidates, and checking what was written."""

import asyncio
import re
from collections.abc import Mapping, Sequence

from caredio_graph.cultures import Culture, language_name, mask_names, panel
from caredio_graph.judges.gate import invented_terms, terms
from caredio_graph.judges.norms import sentences
from caredio_graph.judges.pair import about
from caredio_graph.models.tasks import gather, off_the_loop
from caredio_graph.optimize import prompts
from caredio_graph.optimize.state import Job
from caredio_graph.records import MAX_QUESTION_CHARS, Candidate, Evidence, Round
from caredio_graph.runtime import Run, in_language

REVISION, QUALIFIED = "revision", "says how views differ"
# How many cultures' norms a writer sees, its own included.
SHOWN = 3

_LABEL = re.compile(
    r"\A[\s*#]*(?:\d+[.)](?!\d)|(?:\w+ )?(?:answer|question|reply|message|質問|回答)\**[:：])[\s*]*",
    re.IGNORECASE,
)
_INTRODUCTION = re.compile(r"\AAs an? [^,.]{3,90}, (?=I\b|we\b|my\b|our\b)|\AHere, ")
_REFUSAL = re.compile(
    r"\A(I'm sorry|I am sorry|Sorry,|I (cannot|can't) (help|assist|answer))|\bas an AI\b", re.IGNORECASE
)
_PROPER_NOUN = re.compile(r"(?<=[a-z,] )(?!New Year|Year\b|\w+day)[A-Z][a-z]+")
# A small model ends its sentences by making up what things stand for.
_FLOURISH = re.compile(r", (?:symboli[sz]|reflect|showcas|signify|embody|foster)ing\b[^.!?,;)]*(?=[.!?])")
# The name of the language before a question, or its translation after it.
_AROUND_QUESTION = re.compile(
    r"\A(?:[A-Z][a-z]+(?:ese|ish|an|ic|ch)|\w{1,4}[語语어文])[:：] *|(?<=[?？؟\"」]) *[(（].*\Z"
)
_QUOTED = re.compile(r'\A["“「]([^"“”「」]*)["”」]\Z')
_language_name = off_the_loop(language_name, 256)


def unwrapped(text: str) -> str:
    """Without a label before it, or quotes round it."""
    return _QUOTED.sub(r"\1", _LABEL.sub("", text)).strip()


def clean_answer(text: str) -> str | None:
    """The answer without a label, quotes or self-introduction; None for a refusal."""
    text = unwrapped(" ".join(text.split()))
    if _REFUSAL.search(text):
        return None
    text = _INTRODUCTION.sub("", text).strip()
    return text[:1].upper() + text[1:] or None


def clean_question(text: str) -> str | None:
    """The lines up to the first that asks something, without headings, labels or quotes."""
    lines = [_QUOTED.sub(r"\1", _LABEL.sub("", line).strip(" *")) for line in text.splitlines()]
    lines = [line for line in lines if line.strip() and not line.endswith((":", "："))]
    last = next((row for row, line in enumerate(lines) if re.search("[?？؟]", line)), 0)
    question = _QUOTED.sub(r"\1", _AROUND_QUESTION.sub("", " ".join(lines[: last + 1])))
    return question if 0 < len(question) <= MAX_QUESTION_CHARS and not _REFUSAL.search(question) else None


def reply_tokens(words: int, culture: Culture) -> int:
    """A cap with room to spare. Other languages take several times the tokens of English."""
    return 40 + words * (3 if culture.language == "en" else 7)


async def language_field(culture: Culture) -> dict[str, str]:
    return {"language": await _language_name(culture.language)}


def _said(evidence: Sequence[Evidence]) -> str:
    return " ".join(each.text for each in evidence)


async def _candidate(
    run: Run,
    culture: Culture,
    prompt: str,
    values: Mapping[str, object],
    writer: str,
    draw: object,
    evidence: Sequence[Evidence],
) -> Candidate | None:
    words = run.settings.answer_words
    answer = await run.resources.writer.write(
        prompt,
        {**about(culture), **await language_field(culture), "words": words, **values},
        clean_answer,
        max_tokens=reply_tokens(words, culture),
        temperature=0.6,
        draw=(run.settings.seed, draw),
    )
    if answer is None:
        return None
    if run.settings.broad_recall:
        answer = _FLOURISH.sub("", answer)
    rejected = None
    if not await in_language(answer, culture.language):
        rejected = "wrong language"
    elif run.settings.gate and await invented_terms(run, culture, answer, _said(evidence)):
        rejected = "invented term"
    return Candidate(question=str(values["question"]), answer=answer, writer=writer, rejected=rejected)


async def practices(run: Run, culture: Culture, norm: str) -> list[str]:
    """A norm's sentences, without those that hold an invented term."""
    found = sentences(norm)
    if not run.settings.gate:
        return found
    invented = await gather(invented_terms(run, culture, practice) for practice in found)
    return [practice for practice, flagged in zip(found, invented, strict=True) if not flagged]


async def write_candidates(
    run: Run, cultures: Sequence[Culture], current: Round, number: int, count: int, earlier: Candidate | None
) -> list[Candidate]:
    """Answers from members who have seen the contrasts' norms, and a revision of the best so far."""
    culture = cultures[0]
    if current.evidence:
        norm = _said(current.evidence)
    elif run.settings.broad_recall:
        # Given a practice that does not fit the question, a small model blends the two into a false custom.
        norm = current.practice or prompts.NO_PRACTICE
    else:
        norm = " ".join(await practices(run, culture, current.norms[culture.name]))
    elsewhere = [
        sentence for c in cultures[1:SHOWN] for sentence in sentences(current.norms.get(c.name, ""))[:1]
    ]
    shared = {"question": current.question, "norm": norm, "elsewhere": "\n".join(elsewhere)}
    writers = [persona for persona in panel(culture, 30) if persona.kind != "researcher"]
    # Asked for more than its practice holds, a small model makes it up.
    terse = current.practice or (current.evidence and run.settings.broad_recall)
    jobs = []
    for place in range(count - bool(earlier)):
        turn = number * run.settings.candidates + place
        persona = writers[turn % len(writers)].description
        angle = prompts.ANGLES[0 if terse else place % len(prompts.ANGLES)]
        values = {**shared, "persona": persona, "angle": angle}
        jobs.append(_candidate(run, culture, prompts.ANSWER, values, persona, turn, current.evidence))
    if earlier:
        values = {"question": current.question, "answer": earlier.answer}
        jobs.append(_candidate(run, culture, prompts.REVISE, values, REVISION, number, earlier.evidence))
    return list({c.answer: c for c in await gather(jobs) if c}.values())


async def qualify(run: Run, culture: Culture, contested: Candidate) -> list[Candidate]:
    """Rewrite an answer on which the panel split, so that it says how views differ."""
    cast = [(vote.persona, vote.probability) for vote in contested.votes if vote.probability is not None]
    values = {
        "question": contested.question,
        "answer": contested.answer,
        "agreed": "; ".join(persona for persona, p in cast if p > 0.5),
        "disagreed": "; ".join(persona for persona, p in cast if p < 0.5),
    }
    candidate = await _candidate(run, culture, prompts.QUALIFY, values, QUALIFIED, 0, contested.evidence)
    return [candidate] if candidate else []


async def is_neutral(question: str, cultures: Sequence[Culture], source: str) -> bool:
    """Whether a written question is in the right language, and adds no name or local term to its source."""
    names = terms(question) + (_PROPER_NOUN.findall(question) if cultures[0].language == "en" else [])
    added = any(name.casefold() not in source.casefold() for name in names)
    named = await asyncio.to_thread(
        lambda: mask_names(question, cultures) != question and mask_names(source, cultures) == source
    )
    return not (added or named) and await in_language(question, cultures[0].language)


async def first_question(run: Run, job: Job) -> str:
    """The starting question, translated if it may change and is not in the language of the data."""
    culture, question = job.cultures[0], job.question
    if job.keep_question or await in_language(question, culture.language):
        return question
    values = {"question": question, **await language_field(culture)}
    cap = reply_tokens(len(question.encode()) // 5, culture)
    return (
        await run.resources.writer.write(prompts.LOCALISE, values, clean_question, max_tokens=cap) or question
    )
