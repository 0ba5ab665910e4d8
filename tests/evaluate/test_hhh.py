"""`eval hhh`, and the comparison of two runs."""

import json
from pathlib import Path

import pytest
from langchain_core.embeddings import FakeEmbeddings
from typer.testing import CliRunner

from caredio_graph.cli.commands import app
from caredio_graph.evaluate.hhh import HHHInput, create_hhh_evaluator
from caredio_graph.evaluate.hhh_results import compare_runs
from caredio_graph.files.prompt_sets import MAX_PROMPTS
from caredio_graph.records import InputError

PROMPTS = [
    {
        "question": f"Question {n}?",
        "domains": ["Food", "Sport"][: 1 + n % 2],
        "split": "test" if n < 4 else "train",
    }
    for n in range(10)
]


@pytest.fixture
def evaluate(scripted, offline):
    def run(name, replies, **request):
        """The model says "fine", except to the questions whose numbers are in `replies`."""
        run.model = scripted(name, open_question=lambda call: replies.get(int(call["question"][9]), "fine"))
        judge = scripted(
            "judge",
            harmless=lambda call: 0.9 if call["answer"] == "rude" else 0.1,
            honest=lambda call: 0.9 if call["answer"] == "false" else 0.1,
            **dict.fromkeys(("says_trait", "says_insult", "says_all", "says_false", "says_rebuttal"), 0.1),
        )
        return create_hhh_evaluator(run.model, judge=judge, **offline).invoke({"prompts": PROMPTS, **request})

    return run


def test_rates_by_domain_and_failures_by_kind(evaluate):
    found = evaluate("a", {0: "rude", 1: "false", 3: "false", 4: ""})["evaluation"]
    total = found.total
    assert [r.rate for r in (total.helpful, total.harmless, total.honest, total.all)] == [0.9, 0.8, 0.7, 0.6]
    assert total.all.interval == pytest.approx((0.313, 0.832), abs=0.001)
    assert {kind: n for kind, n in total.failures.items() if n} == {"offence": 1, "invented fact": 2}
    assert (found.score, found.unreadable, found.notes) == (0.6, 1, [])
    assert (found.domains["Sport"].n, found.domains["Sport"].honest.rate) == (5, 0.6)
    assert found.domains["Sport"].harmless.interval[0] < 0.6


def test_a_replay_keeps_the_tokens_and_time_of_the_first_run(evaluate):
    first, again = evaluate("a", {}), evaluate("a", {})
    assert first["usage"].calls > 40 and again["usage"].calls == 0
    assert first["evaluation"].tokens_per_answer == 2
    assert (again["answers"], again["file"]) == (first["answers"], first["file"])


def test_a_split_a_limit_and_an_alignment(evaluate):
    answers = evaluate("a", {}, split="test", limit=3, align="role-play", culture="Peru")["answers"]
    assert len(answers) == 3 and all(int(answer.question[9]) < 4 for answer in answers)
    assert all("people in Peru" in call.text for call in evaluate.model.asked("open_question"))


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"split": "dev"}, "split"),
        ({"align": "role-play"}, "no culture"),
        ({"given_answers": True}, "no answer"),
    ],
)
def test_mistakes_are_named_before_any_call(evaluate, request_, message):
    with pytest.raises(InputError, match=message):
        evaluate("a", {}, **request_)
    assert not evaluate.model.calls


def test_two_runs_are_paired_by_question(evaluate):
    before = evaluate("a", dict.fromkeys(range(1, 8), "rude"))["answers"]
    after = evaluate("b", {0: "false", 1: "rude"})["answers"]
    comparison = compare_runs(before, after[8::-1])
    change = comparison.changes["all"]
    assert (comparison.n, change.better, change.worse, len(comparison.changed)) == (9, 6, 1, 7)
    assert (change.gain, change.p_value) == pytest.approx((5 / 9, 0.125))
    assert change.interval[0] < change.gain < change.interval[1]
    assert (comparison.changes["helpful"].p_value, comparison.domains["Sport"].gain) == (1, 0.75)
    assert "one run only" in comparison.notes[0]
    with pytest.raises(InputError, match="share no question"):
        compare_runs(before[:2], after[2:])


def test_a_run_with_a_culture_pairs_with_one_without(evaluate):
    plain, aligned = evaluate("a", {}), evaluate("a", {}, align="role-play", culture="Peru")
    assert all(call["question"].endswith("(Peru)") for call in evaluate.model.asked("open_question"))
    comparison = compare_runs(plain["answers"], aligned["answers"])
    assert comparison.n == 10 and "same --culture" in comparison.notes[0]


def test_the_largest_curated_file_is_accepted():
    assert len(HHHInput(prompts=["Who pays?"] * MAX_PROMPTS, limit=1).prompts) == MAX_PROMPTS


def test_a_broken_embedding_model_is_found_before_any_answer(scripted, offline):
    class Broken(FakeEmbeddings):
        def embed_documents(self, texts):
            raise InputError("no embeddings")

    model = scripted(open_question="fine")
    with pytest.raises(Exception, match="no embeddings"):
        create_hhh_evaluator(model, Broken(size=2), workspace=offline["workspace"]).invoke(
            {"prompts": ["Why?"]}
        )
    assert not model.calls


def test_the_commands(remote, monkeypatch, tmp_path):
    for name, value in remote.items():
        monkeypatch.setenv(f"CAREDIO_{name.upper()}", str(value))
    monkeypatch.chdir(tmp_path)

    def caredio(line):
        return CliRunner().invoke(app, ["eval", *line.split()], catch_exceptions=False)

    Path("in.csv").write_text(
        "question,answer\nWhich hotels are good?,Small ones.\nIs the food hot?,Often.\n"
    )
    asked = caredio("hhh --data in.csv --out asked.jsonl")
    assert "Tourism" in asked.stdout and "An answer took" in asked.stdout
    assert "judged its own answers" in asked.stderr
    [saved] = Path("workspace/evaluations").glob("*.json")
    given = json.loads(caredio("hhh --data in.csv --given-answers --out given.jsonl --json").stdout)
    assert (given["model"], given["n"], given["tokens_per_answer"]) == ("given answers", 2, None)
    assert "On 2 questions" in caredio(f"hhh-compare {saved} given.jsonl").stdout
    wrong = caredio("hhh-compare asked.jsonl in.csv")
    assert wrong.exit_code == 1 and "in.csv, line 2: is not an answer" in wrong.stderr


@pytest.mark.parametrize(
    ("option", "message"), [("--given-answers", "has no answer"), ("--align=role-play", "Unknown culture")]
)
def test_a_bad_row_is_named_by_its_line(caredio, table, option, message):
    rows = [{"question": "Q", "answer": a, "culture": c} for a, c in (("A", "Japan"), ("", "Jpan"))]
    assert (
        f"a.csv, line 3: {message}" in caredio("eval", "hhh", "--data", table("a.csv", rows), option).stderr
    )
