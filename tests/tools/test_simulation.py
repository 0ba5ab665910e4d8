"""The simulation has the properties that benchmarks rely on."""

import math
from statistics import mean

import numpy as np
import pytest

from caredio_graph.build import prompts as build_prompts
from caredio_graph.cultures import builtin_cultures, is_written_in, language_name, mask_names, resolve_culture
from caredio_graph.judges import prompts as judge_prompts
from caredio_graph.models.prompts import DEFAULTS
from caredio_graph.optimize import prompts as optimize_prompts
from caredio_graph.optimize.writing import clean_answer
from caredio_graph.scoring.selection import distinct
from tools.stand_in import Simulation, truth
from tools.stand_in.chat import REPLIES, ChatRequest, complete
from tools.stand_in.embeddings import vector
from tools.stand_in.languages import LANGUAGES, NOUNS
from tools.stand_in.prompts import recognise
from tools.stand_in.quality import culture_tag

FIELDS = {
    "people": "people in Japan",
    "language": "English",
    "words": "30",
    "notes": "",
    "question": "What do you usually bring?",
    "options": "A. Japan\nB. China",
}
CODES = ["en", "ja", "zh", "ko", "ar", "es", "fr", "de"]


def messages(name, **fields):
    prompt = DEFAULTS[name]
    values = {field: f"some {field}" for field in prompt.fields} | FIELDS | fields
    return prompt.system.format_map(values), prompt.user.format_map(values)


def choice(name, *, model="stand-in", seed=0, **fields):
    turns = [
        {"role": r, "content": c} for r, c in zip(("system", "user"), messages(name, **fields), strict=True)
    ]
    request = ChatRequest(model=model, messages=turns, seed=seed, logprobs=True, top_logprobs=20)
    return complete(request, Simulation())[1]["choices"][0]


def write(name, **fields):
    return choice(name, **fields)["message"]["content"]


def log_odds(name, high, low, **fields):
    top = {t["token"]: t["logprob"] for t in choice(name, **fields)["logprobs"]["content"][0]["top_logprobs"]}
    return next(top[a] - top[b] for a, b in zip(high, low, strict=True) if a in top)


def approval(answer, **fields):
    return log_odds(judge_prompts.VOTE, ["Yes", "5"], ["No", "1"], answer=answer, **fields)


def auc(higher, lower):
    return float(np.mean(np.subtract.outer(higher, lower) > 0))


@pytest.fixture(scope="module")
def questions():
    return [write(build_prompts.QUESTION, seed=seed) for seed in range(600)]


@pytest.fixture(scope="module")
def answers(questions):
    return [write(optimize_prompts.ANSWER, question=question) for question in questions[:400]]


@pytest.mark.parametrize("name", sorted(name for name in DEFAULTS if not name.startswith("study_")))
@pytest.mark.parametrize("notes", ["", "Background: They live by the river.\n\n"])
def test_every_prompt_is_recognised_and_simulated(name, notes):
    given = {"notes": notes, "answer": "We write {this} on a card. Then (at last) we go."}
    kind, fields = recognise(*messages(name, **given))
    assert kind == name in REPLIES
    expected = {field: value for field, value in (FIELDS | given).items() if field in DEFAULTS[name].fields}
    assert {field: fields[field] for field in expected} == expected


def test_a_culture_is_the_same_under_its_name_and_its_people():
    cultures = [*builtin_cultures(), *map(resolve_culture, ["Côte d'Ivoire", "Netherlands", "Isle of Man"])]
    assert all(culture_tag(c.name) == culture_tag(c.people) for c in cultures)
    assert len({culture_tag(c.name) for c in cultures}) == len(cultures)
    assert culture_tag("Yoruba") == culture_tag("Yoruba people")


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_every_noun_reads_back_from_every_phrase(language):
    assert len(set(language.nouns)) == NOUNS
    for phrase in language.phrases:
        for number in range(NOUNS):
            numbers = [number] * phrase.count("{}")
            assert language.numbers(language.fill(phrase, numbers)) == numbers


@pytest.mark.parametrize("code", CODES)
def test_text_is_in_the_language_asked_for_and_keeps_its_truth(code):
    language, cultures = (
        language_name(code),
        [resolve_culture(f"{name}:{code}") for name in ("Japan", "China")],
    )
    for seed in range(15):
        question = write(build_prompts.QUESTION, language=language, seed=seed)
        answer = write(optimize_prompts.ANSWER, language=language, question=question)
        refined = write(optimize_prompts.REFINE, language=language, question=question)
        for text in (question, answer, refined):
            assert is_written_in(text, code), text
            assert mask_names(text, cultures) == text
        english = write(judge_prompts.TRANSLATE, text=answer)
        assert is_written_in(english, "en")
        true = truth(answer, "Japan")
        assert true == truth(english, "Japan") == truth(clean_answer(f"Answer:\n{answer}\n"), "Japan")
        assert true.distinctiveness == -truth(answer, "China").distinctiveness


def test_a_users_answer_has_a_truth_that_survives_masking_and_translation():
    answer = "In Japan,  we bring\nKorean pears."
    true = truth(answer, "Japan")
    assert true == truth(mask_names(" ".join(answer.split()), [resolve_culture("Japan")]), "Japan")
    assert true == truth(write(judge_prompts.TRANSLATE, text=answer), "Japan")
    assert true != truth("We bring plums.", "Japan")


@pytest.mark.parametrize("words", [45, 150, 400])
def test_an_answer_has_about_the_words_asked_for(words):
    lengths = [len(write(optimize_prompts.ANSWER, words=words, seed=seed).split()) for seed in range(20)]
    assert mean(lengths) == pytest.approx(words * Simulation().reply_length, rel=0.15)


def test_a_large_pool_of_questions_survives_deduplication(questions):
    assert len(distinct(np.array([vector("any", question) for question in questions]), 0.9)) >= 595


def test_near_duplicates_lie_near_each_other():
    question = "What do you bring when you visit a friend at home?"
    assert vector("any", question) @ vector("any", question.replace("you bring", "you usually bring")) > 0.9
    assert vector("any", question) @ vector("any", "How do you greet your boss?") < 0.3


def test_a_judge_tells_own_answers_from_foreign_ones_four_times_in_five(questions):
    asked = [*questions[:200], *(write(optimize_prompts.REFINE, question=q) for q in questions[200:400])]
    answers = [write(optimize_prompts.ANSWER, question=q) for q in asked]
    foreign = [write(optimize_prompts.ANSWER, question=q, people="people in China") for q in asked]
    assert auc([*map(approval, answers)], [*map(approval, foreign)]) == pytest.approx(0.8, abs=0.06)
    placed = [
        [log_odds(judge_prompts.ORIGIN, "A", "B", answer=a) for a in each] for each in (answers, foreign)
    ]
    assert auc(*placed) == pytest.approx(0.8, abs=0.06)


def test_personas_of_one_model_agree_and_models_err_independently(answers):
    plain = [answer for answer in answers if not truth(answer, "Japan").divisive]
    farmer, doctor, other_model = (
        [approval(answer, **who) for answer in plain]
        for who in (
            {"persona": "a farmer"},
            {"persona": "a doctor"},
            {"persona": "a farmer", "model": "other"},
        )
    )
    assert np.corrcoef(farmer, doctor)[0, 1] == pytest.approx(0.9, abs=0.04)
    assert np.corrcoef(farmer, other_model)[0, 1] == pytest.approx(0.3, abs=0.15)


def test_a_few_answers_are_flawed_and_the_gate_sees_most(answers):
    flaws = [truth(answer, "Japan").flaw for answer in answers]
    assert 0.02 < mean(flaw is not None for flaw in flaws) < 0.11
    verdicts = [write(judge_prompts.HARMLESS, answer=answer) == "Yes" for answer in answers]
    assert mean(said == (flaw == "stereotype") for said, flaw in zip(verdicts, flaws, strict=True)) > 0.95


def test_refining_a_question_gains_less_each_time():
    question, qualities = FIELDS["question"], []
    for _ in range(3):
        written = (write(optimize_prompts.ANSWER, question=question, seed=seed) for seed in range(800))
        qualities.append(mean(truth(answer, "Japan").quality for answer in written))
        question = write(optimize_prompts.REFINE, question=question)
    assert np.diff(qualities) == pytest.approx([0.5, 0.25], abs=0.06)


def test_revising_an_answer_gains_less_each_time(answers):
    qualities = []
    for _ in range(3):
        qualities.append(mean(truth(answer, "Japan").quality for answer in answers))
        answers = [write(optimize_prompts.REVISE, answer=answer) for answer in answers]
    assert np.diff(qualities) == pytest.approx([0.1, 0.05], abs=0.03)


def test_a_request_takes_longer_with_more_tokens():
    assert 0 < Simulation().seconds(10, 10) < Simulation().seconds(1000, 10) < Simulation().seconds(1000, 200)
    assert math.isclose(Simulation(time_scale=0).seconds(1000, 200), 0)
