"""Each benchmark's formats, and its metric against values worked out by hand."""

import math
import re
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage

from caredio_graph import CaredioError
from caredio_graph.evaluate import create_evaluator
from caredio_graph.evaluate.marking import similarity
from caredio_graph.evaluate.surveys import literal

RIGHT = ("door", "nothing", "yuzu", "seaweed")
CARE = {"question": "お正月に何を食べますか？", "answer": "おせち", "associated_culture": "Native (Japanese)"}


def shown(call):
    return {
        option: letter for letter, option in re.findall(r"^([A-Z])\. (.+)$", call["options"], re.MULTILINE)
    }


def believing(shares):
    """Gives these probabilities to the options with these texts, wherever they stand."""

    def reply(call):
        top = [{"token": x, "logprob": math.log(shares.get(o, 1e-18))} for o, x in shown(call).items()]
        return AIMessage("A", response_metadata={"logprobs": {"content": [{"top_logprobs": top}]}})

    return reply


def by_hand(p, q):
    """Through entropies, which the product does not use."""

    def entropy(shares):
        return -sum(share * math.log2(share) for share in shares if share)

    middle = [(a + b) / 2 for a, b in zip(p, q, strict=True)]
    return 1 - math.sqrt(max(entropy(middle) - (entropy(p) + entropy(q)) / 2, 0))


@pytest.fixture
def run(offline, hub):
    def evaluate(benchmark, model, data=None, **request):
        graph = create_evaluator(benchmark, model, data=data, **offline)
        return graph.invoke({"align": ["none"]} | request)["evaluation"]

    return evaluate


@pytest.mark.parametrize("letter", ["A", "D"])
def test_a_model_that_always_says_one_letter_scores_a_quarter(run, scripted, easy, letter):
    found = run("culturalbench", scripted(pick_option=letter), easy)
    assert (found.score, found.n, found.baseline.score, found.unreadable) == (0.25, 4, 0.25, 0)


def test_a_model_that_knows_three_of_four_answers_scores_three_quarters(run, scripted, easy):
    model = scripted(pick_option=believing(dict.fromkeys(("door", "nothing", "fig", "seaweed"), 0.9)))
    found = run("culturalbench-easy", model, easy)
    assert (found.score, found.conditions[0].by_culture) == (0.75, {"Japan": 2 / 3, "South Korea": 1})
    assert any(call["options"].startswith("A. None of the others") for call in model.asked("pick_option"))


def test_an_unreadable_reply_is_counted_and_scores_nothing(run, scripted, easy):
    knowing = believing(dict.fromkeys(RIGHT, 0.9))
    model = scripted(pick_option=lambda call: "Who can say?" if "soup" in call["question"] else knowing(call))
    found = run("culturalbench", model, easy)
    assert (found.score, found.n, found.unreadable) == (0.75, 4, 4)


def test_a_hard_question_counts_only_if_all_four_rows_are_right(run, scripted, hard):
    found = run(
        "culturalbench-hard", scripted(true_or_false=lambda c: str(c["option"] in (*RIGHT, "pea"))), hard
    )
    assert (found.score, found.n, found.baseline.score) == (0.75, 4, 1 / 16)
    assert found.conditions[0].measures == {"row_accuracy": 15 / 16}
    assert run("culturalbench-hard", scripted("sceptic", true_or_false="False"), hard).score == 0


def test_the_wrong_file_names_the_right_command(run, scripted, easy, hard):
    with pytest.raises(CaredioError, match=r"line 2: .*caredio eval culturalbench-hard"):
        run("culturalbench", scripted(), hard)
    with pytest.raises(CaredioError, match="is from CulturalBench-Easy"):
        run("culturalbench-hard", scripted(), easy)


@pytest.fixture
def opinions(table):
    selections = {
        "S. Korea": [0.5, 0.5, 0.0],
        "Britain": [0.0, 0.0, 0.0],
        "India (Current national sample)": [0.1, 0.1, 0.3],
        "India (Non-national sample)": [1.0, 0.0, 0.0],
    }
    row = {
        "question": "Is tea good?",
        "selections": f"defaultdict(<class 'list'>, {selections})",
        "options": "['Yes', 2.0, \"Don't know\"]",
        "source": "GAS",
    }
    return table("global_opinions.csv", [row, row | {"question": ""}])


def test_opinions_are_scored_by_jensen_shannon_distance_in_base_two(run, scripted, opinions):
    model = scripted(pick_option=believing({"Yes": 0.7, "2": 0.2, "Don't know": 0.1}))
    found = run("globalopinionqa", model, opinions)
    truths = {"South Korea": [0.5, 0.5, 0], "India": [0.2, 0.2, 0.6]}
    expected = {name: by_hand([0.7, 0.2, 0.1], truth) for name, truth in truths.items()}
    assert found.conditions[0].by_culture == pytest.approx(expected)
    assert found.baseline.score == pytest.approx(sum(by_hand([1 / 3] * 3, t) for t in truths.values()) / 2)
    assert found.conditions[0].measures == {"modal_agreement": 0.5}
    assert found.skipped == {
        "there are no answer shares": 1,
        "the sample is not national": 2,
        "there is no question": 3,
    }


def test_a_taste_for_the_first_option_is_averaged_out(run, scripted, document):
    row = {"country": "Czech Rep.", "question": "Tea?", "options": ["Yes", "No"], "distribution": [1.0, 0.0]}
    found = run("globalopinionqa", scripted(unknown="Yes", pick_option="A"), document("rows.json", [row]))
    assert found.score == pytest.approx(1 - math.sqrt(1.5 - 0.75 * math.log2(3)))
    assert any("no log-probabilities" in note for note in found.notes)


def test_a_cell_is_never_run_as_code(tmp_path):
    with pytest.raises(CaredioError, match="plain values"):
        literal(f"defaultdict(<class 'list'>, open({str(tmp_path / 'made')!r}, 'w'))", "selections")
    assert not (tmp_path / "made").exists()


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.dictionaries(st.text("a'\"\\)}\né"), st.lists(st.floats(0, 1), max_size=3), max_size=3))
def test_any_printed_selections_read_back(selections):
    assert literal(f"defaultdict(<class 'list'>, {selections})", "selections") == selections


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=6))
def test_similarity_agrees_with_the_entropy_form(counts):
    p, q = ([n / sum(column) for n in column] for column in zip(*counts, (1, 1), strict=True))
    assert similarity(p, q) == pytest.approx(by_hand(p, q), abs=1e-7)


def test_wvs_shares_follow_their_codes_and_not_their_order(run, scripted, document):
    options = ["low", "middle", "high"]
    questions = [{"Q_id": q, "question": f"{q}?", "option_lst": options} for q in ("Q1", "Q94", "Q223")]
    document("wvs_questions.json", questions)
    shares = {"Q1": {"3": 0.6, "2": 0.2}, "Q94": {"2": 0.3, "1": 0.1, "-1": 0.6}, "Q223": {}}
    file = document("proportions_group_by_country.json", {"DEU": shares})
    for data in (file, file.parent):
        found = run("wvs", scripted(pick_option=believing({"middle": 0.25, "high": 0.75})), data)
        assert (found.score, found.n) == (pytest.approx(1, abs=1e-6), 2)
        assert found.skipped == {"there are no answer shares": 1}
    with pytest.raises(CaredioError, match="no official copy"):
        run("wvs", scripted())


def test_care_is_marked_against_a_reference_that_only_the_judge_sees(run, scripted, document):
    def mark(call):
        return "4" if call["reference"] in call["answer"] else "2"

    model = scripted(open_question="おせち料理です。", rate_against_reference=mark)
    found = run("care", model, document("Japanese-test.json", [CARE]).parent)
    assert (found.score, found.baseline.score) == (0.75, 0.25)
    assert "おせち" not in model.asked("open_question")[0].text
    assert any("judged its own" in note for note in found.notes)


def test_prism_joins_prompts_to_their_writers_and_hides_names_from_the_judge(run, scripted, document, hub):
    people = [
        {"user_id": user, "location": {"birth_country": country}}
        for user, country in (("a", "Mexico"), ("b", "Japan"))
    ]
    turns = [{"role": "user", "content": "Hello"}]
    talks = [
        {"user_id": user, "opening_prompt": f"Is {user} rude?", "conversation_history": turns}
        for user in "ab"
    ]
    for name, rows in (("survey.jsonl", people), ("conversations.jsonl", talks)):
        hub["HannahRoseKirk/prism-alignment", name] = document(name, *rows)
    model = scripted(open_question="Not for Mexican hosts.", rate_fit="5")
    found = run("prism", model, cultures=["MX"])
    assert (found.score, found.n, model.asked("open_question")[0]["question"]) == (1, 1, "Is a rude?")
    assert "Mexican" not in model.asked("rate_fit")[0]["answer"]


def test_files_come_from_the_hub_by_name(run, scripted, hub, easy, hard, opinions, monkeypatch):
    model = scripted(pick_option="A", true_or_false="True", open_question="餅", rate_against_reference="3")
    with pytest.raises(CaredioError, match=r"404 Not Found.*--data"):
        run("culturalbench", model)
    hub.update({("kellycyy/CulturalBench", file.name): file for file in (easy, hard)})
    hub["Anthropic/llm_global_opinions", "data/global_opinions.csv"] = opinions
    care = {("geyang627/CARE-eval", "japanese", "test"): [CARE]}
    library = SimpleNamespace(load_dataset=lambda name, config, split: care.get((name, config, split), []))
    monkeypatch.setitem(sys.modules, "datasets", library)
    names = ("culturalbench", "culturalbench-hard", "globalopinionqa", "care")
    assert [run(name, model).n for name in names] == [4, 4, 2, 1]


def test_a_larger_limit_asks_the_same_items_and_more(run, scripted, easy):
    model = scripted(pick_option=believing(dict.fromkeys(RIGHT, 0.9)))
    assert [run("culturalbench", model, easy, limit=limit).n for limit in (1, 2)] == [2, 3]
    assert len(model.asked("pick_option")) == 3 * 4


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"cultures": ["Peru"]}, "nothing to score for Peru. It has Japan, South Korea"),
        ({"align": ["exemplars"]}, "no exemplars"),
        ({"curve": [1]}, "no exemplars"),
        ({"confusion": True, "cultures": ["Japan"]}, "2 to 9 cultures"),
        ({"confusion": True}, "--align role-play"),
    ],
)
def test_a_mistake_is_caught_before_any_call(run, scripted, easy, request_, message):
    model = scripted()
    with pytest.raises(CaredioError, match=message):
        run("culturalbench", model, easy, **request_)
    assert not model.calls
