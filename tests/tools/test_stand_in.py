"""The stand-in's replies have the form, the sizes and the variety that tests and benchmarks rely on."""

import json
from statistics import fmean
from typing import Literal

import numpy as np
import pytest
from pydantic import ValidationError

from caredio_graph import create_builder
from caredio_graph.cultures import is_written_in, language_name
from caredio_graph.models.lists import listed
from caredio_graph.models.prompts import DEFAULTS
from caredio_graph.models.shapes import Percent, Shape, Text
from caredio_graph.scoring.selection import distinct
from tools.stand_in import Simulation
from tools.stand_in.chat import ChatRequest, complete
from tools.stand_in.embeddings import vector
from tools.stand_in.entries import ENTRIES
from tools.stand_in.languages import LANGUAGES, NOUNS
from tools.stand_in.prompts import recognise

FIELDS = {
    "people": "people in Japan",
    "populations": "people in China; people in Japan",
    "personas": "- a farmer\n- a doctor",
    "language": "English",
    "words": "100",
    "count": "3",
    "notes": "",
    "brief": "",
    "items": listed([{"question": "What do you usually bring?"}]),
}


def messages(name, **fields):
    prompt = DEFAULTS[name]
    values = {field: f"some {field}" for field in prompt.fields} | FIELDS | fields
    return prompt.system.format_map(values), prompt.user.format_map(values)


def completion(system, user, model="stand-in", **options):
    turns = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    return complete(ChatRequest(model=model, messages=turns, **options))[1]


def content(*turns, **options):
    return completion(*turns, **options)["choices"][0]["message"]["content"]


def entries(name, items, **fields):
    return json.loads(content(*messages(name, items=listed(items), **fields)))["items"]


def written(topics, count, **fields):
    shown = listed([{"topic": topic, "most": count} for topic in topics])
    reply = content(*messages("questions", topics=shown, count=count * len(topics), **fields))
    return [each["question"] for each in json.loads(reply)["questions"]]


@pytest.fixture(scope="module")
def questions():
    return written([f"Topic {number}" for number in range(100)], 6)


@pytest.mark.parametrize("notes", ["", "Background: They live by the river.\n\n"])
def test_every_prompt_is_recognised(notes):
    recognise("", "")  # which loads every prompt
    assert set(ENTRIES) <= set(DEFAULTS)
    for name in (name for name in DEFAULTS if not name.startswith("study_")):
        kind, fields = recognise(*messages(name, notes=notes))
        assert kind == name
        for field in {"items", "language", "populations", "words"} & set(fields):
            assert fields[field] == FIELDS[field]


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_every_noun_reads_back_from_every_phrase(language):
    for phrase in language.phrases:
        for number in range(NOUNS):
            assert language.numbers(language.fill(phrase, [number] * 4)) == [number] * phrase.count("{}")


@pytest.mark.parametrize("code", ["en", "ja", "zh", "ko", "ar", "es", "fr", "de"])
def test_questions_and_answers_are_in_the_language_asked_for(code):
    language = language_name(code)
    asked = written(["Gifts"], 5, language=language)
    [own] = entries("answer", [{"question": asked[0]}], language=language)
    [other] = entries("elsewhere", [{"answer": own["answer"], "other_culture": "China"}])
    assert all(is_written_in(text, code) for text in (*asked, own["answer"], other["answer"]))


def test_texts_are_about_as_long_as_a_large_models(questions):
    items = [{"question": question} for question in questions[:50]]
    claims = [claim for entry in entries("claims", items) for claim in entry["claims"]]
    answers = [entry["answer"] for entry in entries("answer", items)]
    lengths = [fmean(len(text.split()) for text in texts) for texts in (questions, claims, answers)]
    assert lengths == pytest.approx([25, 20, 95], rel=0.1)


def test_a_large_pool_of_questions_survives_deduplication(questions):
    assert len(distinct(np.array([vector("any", question) for question in questions]), 0.9)) > 590


def test_an_items_reply_does_not_depend_on_its_company(questions):
    items = [{"question": question} for question in questions[:3]]
    assert entries("refine", items)[2] | {"id": 1} == entries("refine", items[2:])[0]


def test_most_claims_lead_in_the_culture_that_they_were_written_for_and_some_do_not(questions):
    items = [{"question": question} for question in questions[:100]]
    items = [item | {"claims": e["claims"]} for item, e in zip(items, entries("claims", items), strict=True)]
    rows = [row for entry in entries("shares", items) for row in entry["shares"]]
    assert 0.7 < fmean(japan > china for china, japan in rows) < 0.95


def test_a_few_answers_fail_their_check(questions):
    checked = entries("check", [{"answer": text} for text in questions])
    assert 0.02 < fmean(entry["fault"] != "none" for entry in checked) < 0.1


class _Part(Shape):
    kind: Literal["a", "b"]
    share: Percent


class _Novel(Shape):
    question: Text
    parts: list[_Part]
    sure: bool
    note: Text | None


def test_an_unknown_prompt_gets_json_of_its_schema_and_pays_for_the_schema():
    turns, shaped = ("You are new.", "Reply in JSON."), {"response_format": _Novel.response_format()}
    assert _Novel.model_validate_json(content(*turns, **shaped)).question.endswith("?")
    without, with_schema = (completion(*turns, **given)["usage"]["prompt_tokens"] for given in ({}, shaped))
    assert with_schema > without + 100


def test_a_models_name_decides_what_it_does_with_json():
    turns, shaped = ("You are new.", "Reply in JSON."), {"response_format": _Novel.response_format()}
    with pytest.raises(ValidationError, match="response_format"):
        content(*turns, model="x-no-schemas", **shaped)
    before, fenced, after = content(*turns, model="x-chatty", **shaped).split("```")
    assert before.strip()
    assert after.strip()
    assert _Novel.model_validate_json(fenced.removeprefix("json"))


@pytest.mark.parametrize("model", ["stand-in", "no-schemas", "chatty"])
def test_a_build_reads_every_reply_and_most_of_its_questions_converge(remote, model):
    result = create_builder(**remote | {"model": f"openai:{model}"}).invoke(
        {"cultures": ["Japan"], "samples": 8}
    )
    [report] = result["reports"]
    assert (report.delivered, result["usage"].unparsed) == (8, 0)
    assert report.questions / 2 < report.stopped["tolerance"] < report.questions


def test_a_request_takes_longer_with_more_tokens():
    assert 0 < Simulation().seconds(10, 10) < Simulation().seconds(1000, 10) < Simulation().seconds(1000, 200)
    assert Simulation(time_scale=0).seconds(1000, 200) == 0
