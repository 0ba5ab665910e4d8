"""A workspace that the first release made against the stand-in. Every later release must open it.

It is `caredio build Japan --samples 2 --contrast China --answer-words 30 --candidates 2 --rounds 2`, with
`openai:stand-in` as the model and the embeddings. Never make it again: add another for a new format.
"""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from caredio_graph import CultureStore, Sample, create_builder, export_dataset, write_report
from caredio_graph.build.saving import rounds_of
from caredio_graph.judges.run import Resources
from caredio_graph.models import providers
from caredio_graph.models.replies import Reply
from caredio_graph.workspace import Workspace, records_in

# The journal's keys hold the address, and the stand-in's port is new each time.
PORT_THEN = "43047"


@pytest.fixture
def old(remote, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parent / "data/workspace-format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    port, address_of = remote["base_url"].rpartition(":")[2].removesuffix("/v1"), providers.address_of
    monkeypatch.setattr(providers, "address_of", lambda m: address_of(m).replace(f":{port}", f":{PORT_THEN}"))
    return remote | {"embeddings": "openai:stand-in"}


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
