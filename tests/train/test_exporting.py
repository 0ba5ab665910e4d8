import csv
import json
from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from caredio_graph import CaredioError, Sample, create_builder, create_reviewer
from caredio_graph.curate.state import Attempt
from caredio_graph.optimize.state import OptimizeOutput
from caredio_graph.records import Candidate, Round, Scores, brief_id, sample_id
from caredio_graph.train import export_dataset
from caredio_graph.workspace import Workspace, replace_file
from tests.models import tiny

AWKWARD = '=SUM(A1) {x} "引用", <b>مرحبا</b>\n- two'


def scores(delta, gamma):
    return Scores(representativeness=delta, distinctiveness=gamma)


def sample(answer="Tea.", culture="Japan", question="Drink?", **more):
    fields = {"scores": scores(0.6, 0.6), "language": "en", "model": "openai:writer"} | more
    key = {"Japan": "jp", "China": "cn"}[culture]
    return Sample(
        id=sample_id(key, question, answer), culture=culture, question=question, answer=answer, **fields
    )


def rival(delta=None, gamma=None, rejected=None, answer="Cola.", question="Drink?"):
    return Candidate(question=question, answer=answer, scores=scores(delta, gamma), rejected=rejected)


def keep(winner, *rivals, name="jp-en-00000000"):
    """Put a dataset of one sample, and its rounds, in the default workspace."""
    path = Workspace(Path("caredio-data")).path("datasets", f"{name}.jsonl")
    own = Candidate(question=winner.question, answer=winner.answer, scores=winner.scores)
    only = Round(question=winner.question, subject="", norms={}, candidates=[*rivals, own])
    replace_file(path, [winner.model_dump_json()])
    replace_file(
        path.with_suffix(".rounds.jsonl"), [OptimizeOutput(sample=winner, rounds=[only]).model_dump_json()]
    )


def answers(*data, **options):
    return [row["messages"][-1]["content"] for row in export_dataset(*data, **options).rows]


def pairs(*data, **options):
    rows = export_dataset(*data, format="dpo", **options).rows
    return [(row["chosen"][0]["content"], row["rejected"][0]["content"]) for row in rows]


def test_a_build_exports_to_files_that_trl_trains_on_with_a_card(remote, caredio, tmp_path):
    built = create_builder(**remote).invoke({"cultures": ["Japan"], "samples": 4})["dataset"]
    base, own = tiny.make(tmp_path / "tiny"), f"--workspace={remote['workspace']}"
    for form, config, trainer in (("sft", SFTConfig, SFTTrainer), ("dpo", DPOConfig, DPOTrainer)):
        assert caredio("export", own, "--format", form, "--role-play", f"--out={form}/d.jsonl").exit_code == 0
        Path(f"{form}/d.jsonl.card.md").rename(f"{form}/README.md")
        rows = datasets.load_dataset(form)["train"]
        arguments = config("out", max_steps=1, per_device_train_batch_size=1, bf16=False, use_cpu=True)
        assert trainer(base, args=arguments, train_dataset=rows).train().training_loss > 0
    said = {s.question: s.answer for s in built}
    assert all(said[row["prompt"][1]["content"]] == row["chosen"][0]["content"] for row in rows)
    card = DatasetCard.load("sft/README.md")
    assert "synthetic" in card.data.tags and "a model wrote 4 of" in card.text
    assert "Written by: `openai:stand-in` (4)" in card.text and '"panel_size": 15' in card.text
    assert remote["base_url"] not in card.content


def test_each_format_has_its_shape_and_is_read_back(caredio):
    keep(sample(AWKWARD), rival(0.1, 0.1))
    prompt = [{"role": "system", "content": "In Japan {x}"}, {"role": "user", "content": "Drink?"}]
    good, bad = ([{"role": "assistant", "content": text}] for text in (AWKWARD, "Cola."))
    shapes = {
        "sft": {"messages": prompt + good},
        "openai": {"messages": prompt + good},
        "dpo": {"prompt": prompt, "chosen": good, "rejected": bad},
        "openai-dpo": {"input": {"messages": prompt}, "preferred_output": good, "non_preferred_output": bad},
    }
    for form, row in shapes.items():
        text = caredio("export", "--format", form, "--system", "In {culture} {x}").stdout
        Path("again.jsonl").write_text(text, "utf-8")
        assert [json.loads(text)] == [row] == export_dataset("again.jsonl", format=form).rows


def test_tables_load_and_a_spreadsheet_gets_no_formula():
    keep(sample(AWKWARD))
    for form, cell in (("parquet", AWKWARD), ("csv", f"'{AWKWARD}")):
        export_dataset(out=f"d.{form}")
        [row] = datasets.load_dataset(form, data_files=f"d.{form}")["train"]
        assert (row["answer"], row["distinctiveness"], row["culture"]) == (cell, 0.6, "Japan")
        assert row["id"] == sample(AWKWARD).id
    assert answers("d.csv") == [AWKWARD]


@pytest.mark.parametrize(
    ("other", "worse"),
    [
        (rival(0.6, 0.3), True),
        (rival(None, -0.2, "not distinctive"), True),
        (rival(0.9, 0.9, "stereotyped or demeaning"), True),
        (rival(0.55, 0.5), False),
        (rival(0.9, 0.1), False),
        (rival(None, 0.3), False),
        (rival(0.9, 0.9, "not judged"), False),
        (rival(0.9, 0.9, "contested"), False),
        (rival(0.1, 0.1, "rejected in review"), False),
        (rival(0.1, 0.1, question="Another?"), False),
        (rival(0.1, 0.1, answer="Tea. "), False),
    ],
)
def test_a_loser_answers_the_same_question_and_is_really_worse(other, worse):
    keep(sample(), other)
    if worse:
        assert pairs() == [("Tea.", "Cola.")]
    else:
        with pytest.raises(CaredioError, match="clearly worse"):
            pairs()


def test_a_sample_counts_once_and_never_loses_to_its_own_culture():
    keep(sample(), rival(0.1, 0.1), rival(rejected="wrong language", answer="Thé."))
    keep(sample(), name="jp-en-00000001")
    assert (answers(), pairs()) == (["Tea."], [("Tea.", "Cola.")])
    keep(sample("Cola."), name="jp-en-00000002")
    assert pairs() == [("Tea.", "Thé.")]


def test_a_neighbour_loses_only_where_the_prompt_names_the_culture():
    keep(sample(contrasts=["China"]))
    keep(sample("Hot water.", "China", contrasts=["Japan"]), name="cn-en-00000000")
    assert sorted(pairs(role_play=True)) == [("Hot water.", "Tea."), ("Tea.", "Hot water.")]
    assert pairs(role_play=True, cultures=["JP"]) == [("Tea.", "Hot water.")]
    assert "blend" in export_dataset().notes[0]
    with pytest.raises(CaredioError, match="clearly worse"):
        pairs()
    export_dataset(out="d.jsonl", format="dpo", role_play=True)
    assert len(pairs("d.jsonl")) == 2


def test_reviews_reach_the_workspace_and_files_written_before_them(remote, file_of):
    built = create_builder(**remote).invoke({"cultures": ["Japan"], "samples": 4})["dataset"]
    edited, rejected, reworded, untouched = built
    own = {"workspace": remote["workspace"]}
    early = file_of(s.model_dump() for s in built)
    export_dataset(out="early.jsonl", **own)
    verdicts = [
        {"id": edited.id, "verdict": "edit", "answer": "We bow."},
        {"id": rejected.id, "verdict": "reject"},
        {"id": reworded.id, "verdict": "edit", "question": "And then?", "answer": "We leave."},
    ]
    keywords = {name: value for name, value in remote.items() if name != "model"}
    create_reviewer(**keywords).invoke({"culture": "Japan", "verdicts": verdicts})
    for data in (None, early, "early.jsonl"):
        assert answers(data, **own) == ["We bow.", "We leave.", untouched.answer]
        found = dict(pairs(data, **own))
        assert found["We bow."] == edited.answer and "We leave." not in found


def test_an_assistant_is_not_cast_as_a_member_and_can_have_its_brief():
    keep(sample())
    keep(sample("It ships today.", brief=brief_id("Sell tea.")), name="jp-en-00000001")
    mixed = export_dataset(role_play=True)
    assert sorted(row["messages"][0]["content"][:20] for row in mixed.rows) == [
        "You are an assistant",
        "You are one of the p",
    ]
    assert "--brief" in mixed.notes[0]
    [row] = export_dataset(brief="Sell tea.\n").rows
    assert [turn["content"] for turn in row["messages"]] == ["Sell tea.", "Drink?", "It ships today."]


def test_a_curated_file_keeps_its_test_rows_out_of_training(file_of):
    rows = [{"prompt": "Q?", "response": name, "split": name, "domains": ["x"]} for name in ("train", "test")]
    path = file_of(rows)
    assert (answers(path), answers(path, split="test")) == (["train"], ["test"])
    card = export_dataset(path, out="all.csv").card.read_text("utf-8")
    with Path("all.csv").open(encoding="utf-8-sig") as file:
        assert [(r["split"], r["domains"]) for r in csv.DictReader(file)] == [
            ("train", '["x"]'),
            ("test", '["x"]'),
        ]
    assert "does not say who or what wrote 2" in card and "model-made" not in card
    assert not Path("caredio-data").exists()


def test_a_curated_row_is_paired_with_the_answer_that_the_gate_liked_least(file_of):
    def attempt(answer, *tests):
        verdict = dict(zip(("helpful", "harmless", "honest"), tests, strict=True))
        return Attempt(
            answer=answer, **verdict, failure="stereotype" if False in tests else None
        ).model_dump()

    unjudged = attempt("Unjudged.", None, None, None)
    tried = [unjudged, attempt("Poor.", True, False, True), attempt("Worst.", False, False, True)]
    rows = [
        {"question": "Q?", "answer": "Good.", "rejected_answers": tried},
        {"question": "R?", "answer": "Fine.", "rejected_answers": [unjudged]},
    ]
    done = export_dataset(path := file_of(rows), format="dpo", out="pairs.dpo.jsonl")
    assert [(r["chosen"][0]["content"], r["rejected"][0]["content"]) for r in done.rows] == [
        ("Good.", "Worst.")
    ]
    assert "`stereotype` (1)" in done.card.read_text("utf-8")
    assert answers(path) == ["Good.", "Fine."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no finished dataset"),
        ("pairs.jsonl --format yaml", "There are: sft"),
        ("pairs.jsonl --format parquet", "ends in .parquet"),
        ("pairs.jsonl --format dpo --out d.csv", "ends in .jsonl"),
        ("pairs.jsonl --out pairs.jsonl", "could replace"),
        ("pairs.jsonl --role-play", "--culture"),
        ("pairs.jsonl --role-play --system x", "not both"),
        ("pairs.jsonl --culture Japan --culture China", "no sample of Japan"),
        ("missing.jsonl", "cannot be opened"),
    ],
)
def test_a_mistake_is_named(caredio, file_of, arguments, message):
    file_of([{"question": "Q?", "answer": "A."}])
    result = caredio("export", *arguments.split())
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr
