"""Workspaces that releases made against the stand-in. Every later release must open them.

Never make one again: add another. Both have `openai:stand-in` as the model and the embeddings, and ran
`caredio build Japan --contrast China --answer-words 30 --candidates 2 --rounds 2`.

- `workspace-format-1` is the first release's, with `--samples 2`.
- `workspace-format-1-reviewed` is 0.3.0's, with `--samples 3 --holdout 2`. It has evidence of each kind, an
  accepted, an edited and a rejected sample, and an evaluation.
"""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from caredio_graph import CultureStore, Sample, create_builder, export_dataset, write_report
from caredio_graph.build.saving import rounds_of
from caredio_graph.files import read_kept_questions
from caredio_graph.models import providers
from caredio_graph.models.replies import Reply
from caredio_graph.runtime import Resources
from caredio_graph.workspace import Workspace, records_in

# The journal's keys hold the address, and the stand-in's port is new each time.
PORT_THEN = "43047"


@pytest.fixture
def opened(remote, tmp_path, monkeypatch):
    port, address_of = remote["base_url"].rpartition(":")[2].removesuffix("/v1"), providers.address_of
    monkeypatch.setattr(providers, "address_of", lambda m: address_of(m).replace(f":{port}", f":{PORT_THEN}"))

    def unpack(name):
        with tarfile.open(Path(__file__).parent / f"data/{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        return remote | {"embeddings": "openai:stand-in"}

    return unpack


@pytest.fixture
def old(opened):
    return opened("workspace-format-1")


def test_its_dataset_rounds_and_exemplars_are_whole(old, tmp_path):
    workspace = old["workspace"]
    [file] = Workspace(workspace).datasets()
    samples, store = list(records_in(file, Sample)), CultureStore(**old)
    assert len(samples) == 2
    assert sorted(store.records("Japan"), key=str) == sorted(samples, key=str)
    assert samples[0].id in str(store.search("Japan", samples[0].text)[0])
    assert {each.sample.id for each in rounds_of(file) if each.sample} >= {sample.id for sample in samples}
    assert len(export_dataset(None, workspace=workspace).rows) == 2
    assert write_report(tmp_path / "report.html", workspace=workspace).samples == 2


async def test_its_journal_is_read_and_still_answers(old, stand_in):
    with closing(sqlite3.connect(old["workspace"] / "journal.sqlite")) as journal:
        kept = [reply for [reply] in journal.execute("SELECT reply FROM replies")]
    replies = [Reply.model_validate_json(reply) for reply in kept if reply.startswith(b'{"content"')]
    assert len(replies) > 20 and all(reply.text for reply in replies)

    await Resources(old["model"], old["embeddings"], None, None, old).connect()
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == 0

    builder = create_builder(**old, answer_words=30, candidates=2, rounds=2)
    result = await builder.ainvoke({"cultures": ["Japan"], "contrasts": ["China"], "samples": 2})
    assert len(result["dataset"]) == 2
    assert result["usage"].calls < len(replies) / 2, "only the prompts that were reworded since are paid for"


def test_what_people_stored_is_whole(opened, tmp_path):
    old = opened("workspace-format-1-reviewed")
    workspace, store = old["workspace"], CultureStore(**old)
    assert len(store.records("Japan", "evidence")) == 3
    assert "Tea" in store.search("Japan", "Which drink?", kind="evidence")[0][0].text
    reviews = {each.review.verdict: each for each in store.records("Japan", "reviews")}
    assert (reviews["accept"].review.consensus, reviews["reject"].review.comment) == (4, "Not so.")
    kept = {reviews["accept"].answer, "We bow, and say 頂きます."}
    assert {each.answer for each in store.records("Japan")} == {*kept, "いいえ, never."}
    assert {row["messages"][-1]["content"] for row in export_dataset(workspace=workspace).rows} == kept
    assert len(read_kept_questions(*workspace.glob("holdout/*"))) == 2
    page = write_report(tmp_path / "report.html", workspace=workspace)
    assert (page.samples, page.evaluations, page.notes) == (2, 1, [])

    request = {"cultures": ["Japan"], "contrasts": ["China"], "samples": 3, "holdout": 2}
    rebuilt = create_builder(**old, answer_words=30, candidates=2, rounds=2).invoke(request)
    answers = {sample.answer for sample in rebuilt["dataset"]}
    assert kept < answers and reviews["reject"].answer not in answers
    assert rebuilt["usage"].replayed > rebuilt["usage"].calls
