import csv
import json
from pathlib import Path

import datasets
import pytest
from huggingface_hub import DatasetCard
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from caredio_graph import CaredioError, Sample, create_builder, create_reviewer, create_scorer
from caredio_graph.curate.state import Attempt
from caredio_graph.optimize.state import OptimizeOutput
from caredio_graph.records import Candidate, Claim, Draft, Neighbour, Round, Scores, brief_id, sample_id
from caredio_graph.train import export_dataset
from caredio_graph.workspace import Workspace, replace_file
from tests.models import tiny

AWKWARD = '=SUM(A1) {x} "引用", <b>مرحبا</b>\n- two'
CLAIMS = [Claim(text="Offer tea.", shares={"Japan": 80, "China": 55}, panel=75)]
NEIGHBOUR = Neighbour(culture="China", answer="Hot water.")


def scores(delta, gamma):
    return Scores(representativeness=delta, distinctiveness=gamma)


def sample(answer="Tea.", culture="Japan", question="Drink?", **more):
    fields = {"scores": scores(0.6, 0.6), "language": "en", "model": "openai:writer"} | more
    key = {"Japan": "jp", "China": "cn"}[culture]
    return Sample(
        id=sample_id(key, question, answer), culture=culture, question=question, answer=answer, **fields
    )


def rival(delta=None, gamma=None, rejected=None, answer="Cola.", question="Drink?", **more):
    return Candidate(question=question, answer=answer, scores=scores(delta, gamma), rejected=rejected, **more)


def keep(winner, *rivals, name="jp-en-00000000"):
    """Put one sample and its rounds in the default workspace. Without claims, it is of format 1."""
    path = Workspace(Path("caredio-data")).path("datasets", f"{name}.jsonl")
    own = Candidate(question=winner.question, answer=winner.answer, scores=winner.scores)
    only = Round(question=winner.question, candidates=[*rivals, own])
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
    assert "Voice: `assistant` (4)" in card.text and "4 were written from a claim whose share" in card.text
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
def test_a_losing_whole_answer_is_to_the_same_question_and_really_worse(other, worse):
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


@pytest.mark.parametrize("small", [False, True])
def test_nine_in_ten_built_samples_get_a_pair_with_or_without_their_workspace(remote, file_of, small):
    count = 10 if small else 30
    builder = create_builder(**remote, small_model=small)
    built = builder.invoke({"cultures": ["Japan"], "samples": count})["dataset"]
    found = pairs(workspace=remote["workspace"])
    assert len(built) == count and len(found) >= 0.9 * count
    assert set(found) >= {(each.answer, each.neighbour.answer) for each in built if each.neighbour}
    export_dataset(out="table.csv", workspace=remote["workspace"])
    for data in (file_of(each.model_dump() for each in built), "table.csv"):
        assert len(alone := pairs(data)) >= 0.9 * count and set(alone) <= set(found)
    assert not Path("caredio-data").exists()


def test_a_bare_claim_never_loses_but_a_failed_draft_or_a_reply_may():
    claims = [rival(0.1, 0.1), rival(0.9, 0.9, "false or overstated", answer="Never drink.")]
    unproven = [Draft(answer="", rejected="no usable answer"), Draft(answer="Milk.", rejected="not judged")]
    keep(sample(claims=CLAIMS), *claims, rival(drafts=unproven))
    with pytest.raises(CaredioError, match="clearly worse"):
        pairs()
    failed = rival(drafts=[Draft(answer="All drink sake.", rejected="false or overstated")])
    keep(sample(claims=CLAIMS), *claims, failed)
    assert pairs() == [("Tea.", "All drink sake.")]
    keep(sample(claims=CLAIMS, neighbour=NEIGHBOUR), failed)
    assert pairs() == [("Tea.", "Hot water.")]
    keep(sample(claims=CLAIMS), rival(0.1, 0.1, is_reply=True))
    assert pairs() == [("Tea.", "Cola.")]


def test_a_neighbours_answer_does_not_lose_for_the_neighbour(file_of):
    rescored = sample(culture="China", neighbour=NEIGHBOUR, starting_question="Drink?")
    with pytest.raises(CaredioError, match="clearly worse"):
        pairs(file_of([rescored.model_dump()]))


def test_cultures_or_voices_under_one_prompt_get_a_warning():
    keep(sample(starting_question="Drink?"))
    keep(sample("Try tea.", voice="assistant", starting_question="Drink?"), name="jp-en-00000001")
    keep(sample("Hot water.", "China"), name="cn-en-00000000")
    cultures, voices = export_dataset().notes
    assert "blend" in cultures and "some as a member" in voices
    assert export_dataset(role_play=True).notes == []


@pytest.mark.parametrize(
    ("voice", "role"), [("assistant", "You are an assistant"), ("member", "You are one")]
)
def test_role_play_follows_the_voice_through_every_file(remote, caredio, file_of, voice, role):
    built = create_builder(**remote, voice=voice).invoke({"cultures": ["Japan"], "samples": 2})["dataset"]
    own = {"workspace": remote["workspace"]}
    export_dataset(out="table.csv", **own)
    export_dataset(out="cast.jsonl", role_play=True, **own)
    export_dataset(out="bare.jsonl", **own)
    for source in (
        [f"--workspace={own['workspace']}"],
        [file_of(each.model_dump() for each in built)],
        ["table.csv"],
        ["cast.jsonl"],
        ["bare.jsonl", *["--voice=member"] * (voice == "member")],
    ):
        rows = caredio("export", *source, "--role-play", "--culture=Japan").stdout.splitlines()
        assert [json.loads(row)["messages"][0]["content"][: len(role)] for row in rows] == [role] * 2


def test_a_scored_pair_keeps_its_findings_and_its_reason_is_no_answer(remote, file_of):
    request = {"culture": "Japan", "pairs": [{"question": "Drink?", "answer": "Offer the guest tea."}]}
    [scored] = create_scorer(**remote).invoke(request)["scored"]
    path = file_of([scored.model_dump() | {"rejected": "not distinctive"}])
    done = export_dataset(path, out="table.csv")
    assert json.loads(done.rows[0]["claims"]) == [claim.model_dump() for claim in scored.claims] != []
    assert done.rows[0]["total"] == scored.scores.total and "rejected by `caredio score`" in done.notes[0]
    with pytest.raises(CaredioError, match="clearly worse"):
        pairs(path)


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
    assert dict(pairs(early, **own))[untouched.answer] == untouched.neighbour.answer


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
