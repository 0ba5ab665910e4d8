"""Workspaces that releases made against the stand-in. Every later release must open them.

Never make one again: add another. All have `openai:stand-in` as the model and the embeddings, and ran
`caredio build Japan --contrast China --answer-words 30 --candidates 2 --rounds 2`.

- `workspace-format-1` is the first release's, with `--samples 2`.
- `workspace-format-1-reviewed` is 0.3.0's, with `--samples 3 --holdout 2`. It has evidence of each kind, an
  accepted, an edited and a rejected sample, and an evaluation.
- `workspace-format-1-last` is 0.4.0's, with `--samples 4`, and again with `--samples 1` and `BRIEF`. It has
  the same kinds of evidence and of verdict.
"""

import base64
import json
import re
import sqlite3
import tarfile
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from caredio_graph import CultureStore, Sample, create_builder, create_reviewer, export_dataset, write_report
from caredio_graph.build.saving import rounds_of, summary_of
from caredio_graph.files import read_kept_questions
from caredio_graph.models import providers
from caredio_graph.models.replies import Reply
from caredio_graph.runtime import Resources
from caredio_graph.workspace import FORMAT, Workspace, records_in

# The journal's keys hold the address, and the stand-in's port is new each time.
PORT_THEN = "43047"
FIRST, REVIEWED, LAST = (f"workspace-format-1{ending}" for ending in ("", "-reviewed", "-last"))
BRIEF = "You are the support assistant of a tea shop. Orders take 3 to 5 days."
EDITED = "We bow, and say 頂きます."


@pytest.fixture
def opened(remote, tmp_path, monkeypatch):
    port, address_of = remote["base_url"].rpartition(":")[2].removesuffix("/v1"), providers.address_of
    monkeypatch.setattr(providers, "address_of", lambda m: address_of(m).replace(f":{port}", f":{PORT_THEN}"))

    def unpack(name):
        with tarfile.open(Path(__file__).parent / f"data/{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        return remote | {"embeddings": "openai:stand-in"}

    return unpack


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def holds(new, old):
    """Whether all that was stored is still there, beside any fields that have been added."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def journal_of(workspace):
    with closing(sqlite3.connect(workspace / "journal.sqlite")) as journal:
        return [reply for [reply] in journal.execute("SELECT reply FROM replies")]


@pytest.mark.parametrize(("name", "count"), [(FIRST, 2), (REVIEWED, 2), (LAST, 4)])
def test_datasets_rounds_and_exemplars_are_whole_and_only_the_marker_changes(opened, name, count):
    old = opened(name)
    workspace, store, samples = old["workspace"], CultureStore(**old), []
    before = {path: path.read_bytes() for path in workspace.glob("datasets/*")}
    assert lines(workspace / "workspace.json") == [{"format": 1}]
    for file in Workspace(workspace).datasets():
        samples += (own := list(records_in(file, Sample)))
        assert holds([sample.model_dump() for sample in own], lines(file))
        assert holds(
            [each.model_dump() for each in rounds_of(file)], lines(file.with_suffix(".rounds.jsonl"))
        )
        if summary := summary_of(file):
            assert holds([summary.model_dump()], lines(file.with_suffix(".build.json")))
    assert len(samples) == count
    assert sorted((s for s in store.records("Japan") if s.model), key=str) == sorted(samples, key=str)
    assert samples[0].id in str(store.search("Japan", samples[0].text)[0])
    assert [row["messages"][-1]["content"] for row in export_dataset(workspace=workspace).rows] == [
        sample.answer for sample in samples
    ]
    assert lines(workspace / "workspace.json") == [{"format": FORMAT}]
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(("name", "count"), [(FIRST, 2), (REVIEWED, 2), (LAST, 4)])
def test_the_report_has_each_samples_norms_and_winning_answer(opened, tmp_path, name, count):
    written = write_report(tmp_path / "report.html", workspace=opened(name)["workspace"])
    page = written.path.read_text("utf-8")
    rows = [row for row in json.loads(re.search(r'id="data">(.*?)</', page)[1])["rows"] if "left" not in row]
    packs = [json.loads(zlib.decompress(base64.b64decode(p))) for p in re.findall(r'"pack-\d+">(.*?)<', page)]
    assert (written.samples, len(rows), written.notes) == (count, count, [])
    for row in rows:
        path = packs[row["path"][0]][row["path"][1]]
        [chosen] = (c for each in path["rounds"] for c in each["candidates"] if c.get("chosen"))
        assert path["norms"] and chosen["origin"] and chosen["votes"]
        assert row["answer"] in (chosen["answer"], EDITED)
    assert not re.search(r"did not parse</th><td>\d", page), "it was not counted then"


@pytest.mark.parametrize("name", [REVIEWED, LAST])
def test_preference_pairs_come_from_edits_and_whole_answers(opened, name):
    workspace = opened(name)["workspace"]
    traces = [each for file in Workspace(workspace).datasets() for each in rounds_of(file)]
    said = {(c.question, c.answer) for trace in traces for each in trace.rounds for c in each.candidates}
    rows = export_dataset(workspace=workspace, format="dpo").rows
    assert EDITED in {row["chosen"][0]["content"] for row in rows}
    assert {(row["prompt"][0]["content"], row["rejected"][0]["content"]) for row in rows} <= said


def test_old_samples_speak_as_members_and_old_replies_as_an_assistant(opened):
    workspace = opened(LAST)["workspace"]

    def roles(*data, **options):
        rows = export_dataset(*data, workspace=workspace, role_play=True, **options).rows
        return sorted(row["messages"][0]["content"].removeprefix(BRIEF).strip()[:14] for row in rows)

    expected = ["You are an ass", *["You are one of"] * 3]
    assert roles() == sorted(role for file in Workspace(workspace).datasets() for role in roles(file))
    assert (roles(), roles(brief=BRIEF)) == (expected, expected[:1])


async def test_the_journal_is_read_and_keeps_its_replies_through_a_new_build(opened, stand_in):
    old = opened(FIRST)
    kept = journal_of(old["workspace"])
    replies = [Reply.model_validate_json(reply) for reply in kept if reply.startswith(b'{"content"')]
    assert len(replies) > 20 and all(reply.text for reply in replies)
    [file] = Workspace(old["workspace"]).datasets()
    dataset = file.read_bytes()

    await Resources(old["model"], old["embeddings"], None, None, old).connect()
    assert stand_in.stats()["embedding_calls"] == 0

    builder = create_builder(**old, answer_words=30, candidates=2, rounds=2)
    result = await builder.ainvoke({"cultures": ["Japan"], "contrasts": ["China"], "samples": 2})
    assert len(result["dataset"]) == 2
    assert file.read_bytes() == dataset and set(kept) <= set(journal_of(old["workspace"]))


@pytest.mark.parametrize("name", [REVIEWED, LAST])
def test_what_people_stored_is_whole_and_outlasts_a_new_build(opened, name):
    old = opened(name)
    store = CultureStore(**old)
    assert len(evidence := store.records("Japan", "evidence")) == 3
    assert "Tea" in store.search("Japan", "Which drink?", kind="evidence")[0][0].text
    reviews = {each.review.verdict: each for each in store.records("Japan", "reviews")}
    assert (reviews["accept"].review.consensus, reviews["reject"].review.comment) == (4, "Not so.")

    request = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 3}
    create_builder(**old, answer_words=30, candidates=2, rounds=2).invoke(request)
    stored = {each.answer for each in store.records("Japan")}
    exported = {row["messages"][-1]["content"] for row in export_dataset(workspace=old["workspace"]).rows}
    assert {reviews["accept"].answer, EDITED} < exported and exported | {"いいえ, never."} == stored
    assert reviews["reject"].answer not in stored and store.records("Japan", "evidence") == evidence


def test_a_holdout_and_an_evaluation_are_still_read(opened, tmp_path):
    workspace = opened(REVIEWED)["workspace"]
    assert len(read_kept_questions(*workspace.glob("holdout/*"))) == 2
    assert write_report(tmp_path / "report.html", workspace=workspace).evaluations == 1


def test_an_old_sample_can_still_be_reviewed(opened):
    old = opened(LAST)
    first, *_ = (
        sample for sample in CultureStore(**old).records("Japan") if sample.model and not sample.review
    )
    verdicts = [{"id": first.id, "verdict": "edit", "answer": "We wait."}]
    assert create_reviewer(**old).invoke({"culture": "Japan", "verdicts": verdicts})["waiting"] == 1
    rows = export_dataset(workspace=old["workspace"], format="dpo").rows
    assert {row["chosen"][0]["content"]: row["rejected"][0]["content"] for row in rows}[
        "We wait."
    ] == first.answer
