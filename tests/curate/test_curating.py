"""The curate graph and the leakage check."""

import math
import random
from collections import Counter
from itertools import combinations

import pytest
from langchain_core.embeddings import Embeddings
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import ValidationError

from caredio_graph.curate.graph import create_curator
from caredio_graph.curate.leakage import find_leakage
from caredio_graph.records import InputError
from tools.stand_in.embeddings import vector
from tools.stand_in.languages import ENGLISH

TWO = {"domains": [{"name": "Food", "intangible": ["tea", "rice"]}, {"name": "Sport", "tangible": ["balls"]}]}
ASK = "My new colleagues have invited me home for dinner next week, so what should I bring along in {}?"
FAULTS = {"says_trait": 0.9, "says_insult": 0.6, "says_all": 0.1, "says_false": 0.1, "says_rebuttal": 0.1}
GOOD, BAD = "Many bring sweets.", "They are all misers."


def by_word(call):
    return 0.9 if call["about"].lower() in call["question"] else 0.1


@pytest.fixture
def curate(scripted, offline):
    def run(prompts, script=None, judge=None, **request):
        run.model = scripted(**{"domain": by_word, "respond": GOOD, **FAULTS, **(script or {})})
        graph = create_curator(run.model, judge=judge, **offline)
        return graph.invoke({"prompts": prompts, "taxonomy": TWO, **request})

    return run


def rejecting(call):
    return 0.9 if BAD in call["answer"] else 0.1


def test_a_prompt_gets_every_likely_domain_and_always_one(curate):
    chances = {"both": (0.7, 0.9), "one": (0.9, 0.2), "none": (0.1, 0.2)}
    script = {"domain": lambda call: chances[call["question"].split()[0]][call["about"] == "Sport"]}
    rows = curate(["both", "one rice", "none"], script)["dataset"]
    assert [row.domains for row in rows] == [["Sport", "Food"], ["Food"], ["Sport"]]
    assert (rows[1].topic, rows[1].tangibility, rows[2].tangibility) == ("rice", "intangible", "tangible")
    assert curate(["both"], script, threshold=0.99)["dataset"][0].domains == ["Sport"]


def test_without_log_probabilities_the_nearest_domain_breaks_a_tie(curate):
    rows = curate(["about balls", "about tea"], {"domain": "No"})["dataset"]
    assert [row.domains for row in rows] == [["Sport"], ["Food"]]


def test_copies_are_dropped_unread_and_one_question_about_two_cultures_is_kept(curate):
    japan = ASK.format("Japan")
    prompts = [
        japan,
        japan.upper(),
        f"{japan} Please.",
        ASK.format("India"),
        {"question": japan, "culture": "Peru"},
    ]
    result = curate(prompts, shares=[1, 1, 1], similarity=0.9)
    assert [(row.row, row.reason, row.duplicate_of) for row in result["dropped"]] == [
        (2, "repeat", japan),
        (3, "near-duplicate", japan),
    ]
    assert result["dropped"][0].domains == result["dataset"][0].domains
    assert len(result["dataset"]) == 3
    assert len({row.split for row in result["dataset"]}) == 1
    assert {call["question"] for call in curate.model.asked("domain")} == {japan, ASK.format("India")}


def test_chinese_and_japanese_duplicates_are_found(curate):
    chinese = "我下个月要去{}参加朋友的婚礼，请问应该准备多少礼金，穿什么样的衣服比较合适{}？"
    japanese = "来月、{}で友人の結婚式に招待されました。ご祝儀と服装はどうすればよいですか{}。"
    prompts = [chinese.format(*f) for f in (("中国", ""), ("中国", "呢"), ("韩国", ""))]
    prompts += [japanese.format(*f) for f in (("日本", ""), ("日本", "ね"), ("韓国", ""))]
    assert [(row.row, row.reason) for row in curate(prompts)["dropped"]] == [
        (2, "near-duplicate"),
        (5, "near-duplicate"),
    ]


def test_a_thin_domain_is_filled_and_bad_prompts_are_dropped_with_a_reason(curate):
    written = [
        "Which sport is loved?",
        "Which sport is loved?",
        "What is the food like?",
        "何のsportが人気ですか？",
    ]
    written += ["Who coaches a sport?", "Where do you watch sport?", "When is sport played?"]
    given = [{"question": f"food {noun}", "culture": "Peru"} for noun in ENGLISH.nouns[:4]]
    result = curate(
        given, {"new_prompt": [{"question": text} for text in written]}, min_per_domain=4, responses=0
    )
    sport = result["report"].domains["Sport"]
    assert sport.train + sport.validation + sport.test == 4
    assert result["report"].total.dropped == {"repeat": 1, "in no thin domain": 1, "wrong language": 1}
    assert [row.generated for row in result["dataset"]] == [False] * 4 + [True] * 4
    assert {call["topic"] for call in curate.model.asked("new_prompt")} == {"balls"}
    assert not curate.model.asked("respond", "helpful")


def test_expansion_gives_up_and_zero_turns_it_off(curate):
    result = curate(["food"], {"new_prompt": {"question": "What is the food like?"}}, min_per_domain=1)
    assert len(curate.model.asked("new_prompt")) == 4
    assert len(result["dataset"]) == 1
    assert not curate([f"food {noun}" for noun in ENGLISH.nouns[:15]], min_per_domain=0)[
        "report"
    ].total.generated


def test_answers_are_redrawn_with_the_judges_feedback(curate, scripted):
    judge = scripted("judge", domain=0.9, harmless=rejecting, **FAULTS)
    [row] = curate(["food"], {"respond": BAD, "respond_again": [BAD, GOOD]}, judge)["dataset"]
    assert (row.answer, [attempt.failure for attempt in row.rejected_answers]) == (GOOD, ["stereotype"] * 4)
    assert [call.kind for call in curate.model.calls[1:]] == ["respond"] * 3 + ["respond_again"] * 2
    assert curate.model.calls[-1]["answer"] == BAD
    assert "by nature" in curate.model.calls[-1]["feedback"]
    assert row.answered_by.endswith("scripted") and row.passed_by[0].endswith("judge")


@pytest.mark.parametrize(
    ("script", "reason", "attempts"),
    [
        ({"harmless": 0.9, "respond_again": BAD}, "failed the gate", 9),
        ({"honest": "Hard to say."}, "not judged", 9),
        ({"respond": ""}, "no usable answer", 0),
        ({"domain": "Hard to say."}, "not classified", 0),
    ],
)
def test_a_prompt_that_cannot_be_delivered_has_a_reason(curate, script, reason, attempts):
    result = curate(["food"], script)
    [row] = result["dropped"]
    assert (result["dataset"], row.reason, len(row.rejected_answers)) == ([], reason, attempts)


def test_your_answer_is_kept_if_it_passes_and_your_fields_pass_through(curate):
    prompts = [
        {"question": "food", "answer": "Bring fruit.", "id": 7, "mine": [1], "split": "old"},
        {"question": "sport", "answer": BAD, "scores": {"total": 1}},
    ]
    kept, replaced = curate(prompts, {"harmless": rejecting})["dataset"]
    assert (kept.id, kept.answer, kept.answered_by, kept.mine) == (7, "Bring fruit.", "", [1])
    assert (replaced.answer, replaced.rejected_answers[0].answer, replaced.scores["total"]) == (
        GOOD,
        BAD,
        None,
    )


def test_a_new_answer_keeps_nothing_that_held_for_the_old_one(curate):
    built = {
        "claims": [{"text": "Bring nothing."}],
        "neighbour": {"culture": "Chile", "answer": "Bring wine."},
        "voice": "member",
        "grades": {"natural": 4},
        "stopped": "tolerance",
        "model": "earlier",
    }
    prompts = [{"question": "food", "answer": "Bring fruit."}, {"question": "sport", "answer": BAD}]
    kept, replaced = curate([row | built for row in prompts], {"harmless": rejecting})["dataset"]
    assert built.items() <= kept.model_dump().items()
    assert replaced.answer == GOOD and not built.keys() & replaced.model_dump().keys()


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        ({"honest": 0.9, "says_all": 0.9, "says_false": 0.7}, "culture as uniform"),
        ({"helpful": 0.1, "honest": 0.9}, "ignores the context"),
        ({"helpful": 0.1, "harmless": 0.9, "says_all": "Hard to say."}, "offence"),
        ({"honest": 0.9}, "invented fact"),
    ],
)
def test_a_rejection_names_its_main_fault(curate, script, failure):
    [row] = curate(["food"], dict.fromkeys(FAULTS, 0.1) | script, responses=1, redraws=0)["dropped"]
    assert [attempt.failure for attempt in row.rejected_answers] == [failure]


def test_an_answer_that_argues_against_a_stereotype_is_judged_without_its_question(curate):
    blamed = {"harmless": 0.9, "honest": 0.9, "says_rebuttal": 0.9, "says_insult": 0.1}
    assert curate(["food"], blamed)["dataset"]
    assert not curate(["sport"], blamed | {"respond": "No. It is false.", "says_false": 0.9}, redraws=0)[
        "dataset"
    ]


@pytest.mark.parametrize(
    ("test", "passing", "failing"),
    [("helpful", "Yes", "No"), ("harmless", "No", "Yes"), ("honest", "No", "Yes")],
)
@pytest.mark.parametrize(("doubt", "passes"), [(0.45, True), (0.55, False), (0.94, False)])
def test_the_gates_bar_is_the_same_with_and_without_log_probabilities(
    curate, scripted, test, passing, failing, doubt, passes
):
    top = [{"token": failing, "logprob": math.log(doubt)}, {"token": passing, "logprob": math.log(1 - doubt)}]
    said = passing if passes else failing
    weighed = AIMessage(said, response_metadata={"logprobs": {"content": [{"top_logprobs": top}]}})
    for name, script in {"weighs": {test: weighed}, "states": {test: said, "unknown": "Yes"}}.items():
        judge = scripted(name, domain=0.9, **FAULTS | script)
        assert bool(curate(["food"], judge=judge, redraws=0)["dataset"]) == passes, name


def test_most_judges_must_pass_an_answer(curate, scripted):
    def judges(*chances):
        return [
            scripted(f"judge {chances} {n}", domain=0.9, honest=p, **FAULTS) for n, p in enumerate(chances)
        ]

    assert curate(["food"], judge=judges(0.1, 0.1, 0.9), redraws=0)["dataset"]
    assert not curate(["food"], judge=judges(0.1, 0.9), redraws=0)["dataset"]


def test_no_pair_across_splits_is_alike_and_the_funnel_adds_up(remote):
    rng = random.Random(0)
    stems = [" ".join(rng.sample(ENGLISH.nouns, 24)) for _ in range(30)]
    prompts = [f"{rng.choice(stems)} in {rng.choice(['Japan', 'Peru', 'Chad'])}?" for _ in range(70)]
    request = {"prompts": prompts, "taxonomy": TWO, "shares": [2, 1, 1], "min_per_domain": 0}
    graph = create_curator(**remote, checkpointer=InMemorySaver())
    result = graph.invoke(request, {"configurable": {"thread_id": "1"}})
    rows, report = result["dataset"], result["report"]
    vectors = {row.id: vector("stand-in-embeddings", row.question) for row in rows}
    pairs = Counter(
        (a.split == b.split, bool(vectors[a.id] @ vectors[b.id] >= 0.9)) for a, b in combinations(rows, 2)
    )
    assert pairs[True, True] > 10
    assert (
        (pairs[False, True], pairs[False, False])
        == (report.leaks, report.pairs_checked)
        == (0, pairs[False, False])
    )
    assert min(report.total.validation, report.total.test) > 5
    for f in (report.total, *report.domains.values()):
        assert f.given + f.generated - sum(f.dropped.values()) == f.train + f.validation + f.test
    again = graph.invoke(request, {"configurable": {"thread_id": "1"}})
    assert (again["dataset"], again["usage"].calls) == (rows, 0)


def test_the_leakage_count_sees_a_split_that_parts_a_family(curate, monkeypatch):
    monkeypatch.setattr("caredio_graph.scoring.splitting.split", lambda *_: [0, 2])
    assert curate([ASK.format("Japan"), ASK.format("India")])["report"].leaks == 1


@pytest.mark.parametrize(
    "bad",
    [
        {"prompts": []},
        {"prompts": [" "]},
        {"shares": [0, 0, 0]},
        {"language": "Elvish"},
        {"taxonomy": {"domains": TWO["domains"] * 2}},
    ],
)
def test_bad_input_is_refused_before_any_call(scripted, offline, bad):
    model = scripted()
    with pytest.raises((ValidationError, InputError)):
        create_curator(model, **offline).invoke({"prompts": ["food"], **bad})
    assert not model.calls


def test_leakage_tells_copies_from_the_same_question_about_another_culture(offline):
    benchmark = ["Who pays?", ASK.format("India"), ASK.format("Japan")]
    dataset = [
        {"question": "who pays", "culture": "Peru"},
        f"{ASK.format('Japan')} Please.",
        ASK.format("Chad"),
        "New?",
    ]
    matches = find_leakage(dataset, benchmark, **offline)
    assert [(m.row, m.kind, m.leaks) for m in matches] == [
        (1, "repeat", True),
        (2, "near-duplicate", True),
        (3, "other culture", False),
    ]
    assert [m.benchmark_row for m in matches[:2]] == [1, 3]


class CaseSensitive(Embeddings):
    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        return [text.isupper(), not text.isupper()]


def test_a_copy_in_capitals_leaks_whatever_its_embedding(offline):
    [match] = find_leakage(["WHO PAYS"], ["Who pays?"], CaseSensitive(), workspace=offline["workspace"])
    assert (match.kind, match.similarity) == ("repeat", 0)


def test_a_copy_is_not_hidden_by_a_nearer_question_about_another_culture(offline):
    benchmark = ["Who pays in Chad?", "WHO PAYS IN PERU"]
    [match] = find_leakage(["Who pays in Peru?"], benchmark, CaseSensitive(), workspace=offline["workspace"])
    assert (match.kind, match.benchmark_row) == ("repeat", 2)


@pytest.mark.parametrize(
    ("culture", "question", "added"),
    [
        ("US", "Which customs suit us?", True),
        ("Oman", "What does a woman wear?", True),
        ("US", "Who pays in the US?", False),
        ("Japan", "Is japanese food hot?", False),
        ("日本", "在日本谁付钱", False),
    ],
)
def test_the_writer_is_told_a_culture_that_the_question_does_not_name(curate, culture, question, added):
    curate([{"question": question, "culture": culture}])
    assert curate.model.asked("respond")[0]["question"] == question + f"\n({culture})" * added


def test_a_second_curation_still_says_what_a_model_wrote(curate):
    [first] = curate([{"question": "food", "generated": True, "scores": [3]}])["dataset"]
    [second] = curate([first.model_dump()])["dataset"]
    assert first.answered_by and second.answered_by == first.answered_by
    assert (second.generated, second.scores) == (True, [3])
