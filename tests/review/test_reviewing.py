import csv

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from typer.testing import CliRunner

from caredio_graph import CaredioError, CultureStore, create_builder, create_optimizer, create_reviewer
from caredio_graph.cli.commands import app
from caredio_graph.files.sheets import same_text, write_sheet
from caredio_graph.review.agreement import auc, correlation
from caredio_graph.workspace import Workspace

BUILD = {"cultures": ["Japan"], "samples": 4}
EDITED = "=We bow, 少し."


@pytest.fixture
def keywords(remote):
    return {name: value for name, value in remote.items() if name != "model"}


@pytest.fixture
def built(remote):
    return sorted(create_builder(**remote).invoke(BUILD)["dataset"], key=lambda sample: sample.id)


@pytest.fixture
def caredio(keywords):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
    return lambda *words, keys="": CliRunner().invoke(app, [*map(str, words), *options], input=keys)


def stored(keywords):
    return {s.answer: s.review and s.review.verdict for s in CultureStore(**keywords).records("Japan")}


def test_each_sample_is_an_interrupt_and_a_bad_reply_is_asked_again(built, keywords):
    graph, thread = (
        create_reviewer(**keywords, checkpointer=InMemorySaver()),
        {"configurable": {"thread_id": "t"}},
    )
    shown = [graph.invoke({"culture": "Japan"}, thread)["__interrupt__"][0].value]
    for reply in ("Accept", "maybe", {"verdict": "edit", "answer": EDITED, "consensus": 2}, "reject"):
        shown.append(graph.invoke(Command(resume=reply), thread)["__interrupt__"][0].value)
    assert [each["id"] for each in shown] == [built[row].id for row in (0, 1, 1, 2, 3)]
    assert "verdict" in shown[2]["problem"]
    assert "scores" not in shown[0] and "a model's estimates" in shown[0]["how"]
    assert shown[0]["claims"] == [claim.model_dump() for claim in built[0].claims] != []
    output = graph.invoke(Command(resume="skip"), thread)
    agreement = output["agreement"]
    assert (agreement.accepted, agreement.edited, agreement.rejected, output["waiting"]) == (1, 1, 1, 1)
    assert stored(keywords) == {built[0].answer: "accept", EDITED: "edit", built[3].answer: None}


def test_a_rejected_sample_never_returns_and_an_edit_survives(built, remote, keywords):
    verdicts = [
        {"id": built[0].id, "verdict": "reject"},
        {"id": built[1].id, "verdict": "edit", "answer": EDITED},
    ]
    create_reviewer(**keywords).invoke({"culture": "Japan", "verdicts": verdicts})
    [file] = Workspace(remote["workspace"]).datasets("jp")
    assert EDITED in file.read_text("utf-8") and built[0].id not in file.read_text("utf-8")
    for change in ({}, {"answer_words": 60}):
        answers = [s.answer for s in create_builder(**remote, **change).invoke(BUILD)["dataset"]]
        assert len(answers) == 4 and answers[0] == EDITED
        assert not {built[0].answer, built[1].answer} & {*answers, *stored(keywords)}
    assert CultureStore(**keywords).add([built[0], built[1]])["exemplars"] == 0


@pytest.mark.parametrize("same", ["claim", "answer"])
def test_nor_does_its_claim_or_a_rewording_of_its_answer(scripted, offline, same):
    answer = "Usually bring wrapped seasonal sweets from a famous shop, and bow at the door of the house."
    request = {"culture": "Japan", "question": "What do you bring on a visit?", "save": True}

    def optimize(name, claim, answer):
        model = scripted(name, claims={"claims": [claim]}, answer={"answer": answer})
        return create_optimizer(model, **offline, rounds=1).invoke(request)

    verdicts = [{"id": optimize("one", "Bring sweets.", answer)["sample"].id, "verdict": "reject"}]
    create_reviewer(**offline).invoke({"culture": "Japan", "verdicts": verdicts})
    again = {
        "claim": ("Bring sweets.", "Something sugary will please your host more than anything else would."),
        "answer": ("Bring a gift.", answer.replace("Usually bring", "Bring")),
    }
    assert optimize("other", *again[same])["reason"] == "rejected in review"


@pytest.mark.parametrize(
    ("verdict", "message"),
    [
        ({"id": "nothing", "verdict": "accept"}, "no such sample"),
        ({"verdict": "accept", "answer": "We bow, ??."}, "make the verdict edit"),
        ({"verdict": "edit"}, "text is as it was"),
    ],
)
def test_one_wrong_verdict_records_none(built, keywords, verdict, message):
    verdicts = [{"id": built[0].id, "verdict": "reject"}, {"id": built[1].id, **verdict}]
    with pytest.raises(CaredioError, match=message):
        create_reviewer(**keywords).invoke({"culture": "Japan", "verdicts": verdicts})
    assert list(stored(keywords).values()) == [None] * 4


def test_the_terminal_keeps_each_verdict_when_input_ends(built, keywords, caredio):
    result = caredio("review", "--culture", "Japan", keys=f"x\na\n5\n4\ne\n\n{EDITED}\n\n\n")
    assert result.exit_code == 0, result.output
    assert "2 recorded, and 2 still to review" in result.output
    assert stored(keywords)[EDITED] == "edit"
    [claim] = built[0].claims
    assert (
        f"Claim: {claim.text}\nShares (a model's estimates): Japan {claim.shares['Japan']:.0f}%, "
        in result.output
    )


def test_an_edit_keeps_the_claims_and_a_new_question_loses_the_neighbours_answer(built, keywords):
    verdicts = [
        {"id": built[0].id, "verdict": "edit", "answer": EDITED},
        {"id": built[1].id, "verdict": "edit", "question": "And then?"},
    ]
    edited = create_reviewer(**keywords).invoke({"culture": "Japan", "verdicts": verdicts})["reviewed"]
    assert all(sample.neighbour for sample in built)
    assert [(s.claims, s.neighbour) for s in edited] == [
        (built[0].claims, built[0].neighbour),
        (built[1].claims, None),
    ]


# A sheet from before there were claims has eight columns.
@pytest.mark.parametrize(("name", "width"), [("sheet.xlsx", 10), ("sheet.csv", 10), ("old.csv", 8)])
def test_a_sheet_goes_out_and_comes_back_twice(built, keywords, caredio, tmp_path, name, width):
    path = tmp_path / name
    assert caredio("review", "--culture", "Japan", "--export", path).exit_code == 0
    assert "may hold someone's work" in caredio("review", "--culture", "Japan", "--export", path).output
    if name.endswith("xlsx"):
        header, *rows = ([cell or "" for cell in row] for row in openpyxl.load_workbook(path).active.values)
    else:
        header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    [claim] = built[0].claims
    assert (header[8:], rows[0][8]) == (["claim", "shares (a model's estimates)"], claim.text)
    assert rows[0][9].startswith(f"Japan {claim.shares['Japan']:.0f}%, ")
    rows[0][4:6], rows[1][3:5], rows[2][4] = ["Accept", "5"], [EDITED, "edit"], "reject"
    write_sheet(path, header[:width], [row[:width] for row in rows])
    for _ in range(2):
        assert "accepted 1, edited 1 and rejected 1" in caredio("review", "--import", path).output
        assert stored(keywords) == {built[0].answer: "accept", EDITED: "edit", built[3].answer: None}


def test_no_cell_is_a_formula(tmp_path):
    texts = ["=1+1", "+1", " -1", "@x", "'=1"]
    for name in ("a.xlsx", "a.csv"):
        write_sheet(tmp_path / name, ["a"] * 5, [texts])
    assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]} == {"s"}
    _, cells = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert cells == [f"'{text}" for text in texts]
    assert same_text(cells[0], texts[0])


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=8)] * 2)
def test_auc_is_the_share_of_pairs_won(good, bad):
    wins = sum((g > b) + (g == b) / 2 for g in good for b in bad)
    assert auc(good, bad) == pytest.approx(wins / len(good) / len(bad))


def test_correlation_is_spearmans_over_the_ratings_given():
    found = correlation([(0.1, 1), (0.2, 3), (0.3, 2), (0.4, 4), (0.9, 5), (0.5, None)])
    assert (found.n, found.value) == (5, pytest.approx(1 - 6 * 2 / (5 * 24)))
    assert found.interval[0] < found.value < found.interval[1]
    assert correlation([(0.1 * n, 3) for n in range(9)]).value is None


def test_an_accepted_reply_gives_way_to_changed_facts(scripted, offline):
    def build(price):
        rows = [{"question": "What does the green tea cost?", "answer": f"It costs {price} yen."}]
        request = {"cultures": ["Japan"], "samples": 1, "questions": rows, "keep_questions": True}
        return create_builder(scripted(), **offline).invoke(request)["dataset"][0]

    verdicts = [{"id": build(500).id, "verdict": "accept"}]
    create_reviewer(**offline).invoke({"culture": "Japan", "verdicts": verdicts})
    assert "900 yen" in build(900).answer
    assert build(500).review.verdict == "accept"


def test_letters_that_a_spreadsheet_lost_are_never_stored(built, keywords):
    graph, edit = create_reviewer(**keywords), {"id": built[0].id, "verdict": "edit"}
    graph.invoke({"culture": "Japan", "verdicts": [edit | {"answer": EDITED}]})
    with pytest.raises(CaredioError, match="CSV UTF-8"):
        graph.invoke({"culture": "Japan", "verdicts": [edit | {"answer": "We bow low, ??."}]})


def test_pruning_an_approved_answer_removes_its_evidence_and_can_be_undone(keywords, caredio, tmp_path):
    store = CultureStore(**keywords)
    store.add([{"question": "Tip?", "answer": "Never. " * 700, "notes": "ask the team"}], "Japan")
    before = store.records("Japan") + store.records("Japan", "evidence")
    assert len(before) == 2
    (tmp_path / "removed.jsonl").write_text(
        caredio("store", "prune", "--culture=JP", "--id", before[0].id).stdout
    )
    assert store.holdings() == []
    store.add(tmp_path / "removed.jsonl", "Japan")
    assert [h.size for h in store.holdings()] == [1, 1]
