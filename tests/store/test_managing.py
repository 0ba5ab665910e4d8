"""Importing, pruning and re-embedding, and sharing the store between processes."""

import subprocess
import sys

import numpy as np
import pytest

from caredio_graph import CaredioError, CultureStore, Sample, create_builder
from caredio_graph.cultures import resolve_culture
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace

JAPAN = resolve_culture("Japan")


@pytest.fixture
def store(offline):
    return CultureStore(**offline)


@pytest.fixture
def add(store, tmp_path):
    def add(text, name="people.csv", culture="Japan"):
        (tmp_path / name).write_text(text, "utf-8")
        return store.add(tmp_path / name, culture)

    return add


def test_notes_answers_and_surveys_each_become_what_they_are(store, add):
    table = (
        "Question;Answer;Share;Note;Source\n"
        ";;;Chopsticks are never stood in rice.;\n"
        "Do you tip?;Never.;;;the Osaka team\n"
        "Best fruit?;apple;12,5%;;\nBest fruit?;mandarin;60%;;\n"
    )
    assert add(table) == {"exemplars": 1, "evidence": 3}
    assert add(table) == {"exemplars": 0, "evidence": 0}
    assert {(each.text, each.source) for each in store.records("Japan", "evidence")} == {
        ("Chopsticks are never stood in rice.", "people.csv"),
        ("Do you tip? Never.", "the Osaka team"),
        (
            "Best fruit? Most common answer: mandarin (60%). Then: apple (12,5%).",
            "people.csv",
        ),
    }


def test_plain_text_is_a_note_a_line(add):
    assert add("Shoes come off, always.\n\nBaths are for soaking.\n", "notes.txt")["evidence"] == 2


def test_what_a_model_wrote_is_never_evidence(remote, tmp_path):
    dataset = create_builder(**remote).invoke({"cultures": ["Japan:ja"], "samples": 2})["dataset"]
    other = CultureStore(remote["embeddings"], base_url=remote["base_url"], workspace=tmp_path / "other")
    assert other.add(dataset) == {"exemplars": 2, "evidence": 0}
    assert other.records("Japan") == dataset


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("note,culture\nOne.,Japan\nTwo.,India\n", "line 3: is for India, not Japan"),
        ("question,answer\nTip?,No\nFruit?,\n", "line 3: the answer is empty"),
        (
            "question,answer,count\nFruit?,apple,3\nFruit?,pear,\n",
            "line 3: the answer 'pear' has no share or count",
        ),
        ("question,answer,count\nFruit?,apple,many\n", "line 2: the share or count"),
    ],
)
def test_a_bad_row_stores_nothing(store, add, table, message):
    with pytest.raises(CaredioError, match=message):
        add(table)
    assert store.holdings() == []


def test_rows_may_name_their_own_cultures(store, add):
    add("note,country\nOne.,JP\nTwo.,India\n", culture=None)
    assert [(h.key, h.size) for h in store.holdings()] == [("in", 1), ("jp", 1)]


def test_pruning_needs_a_condition_and_can_be_undone(store, add):
    add("question,answer,count\nFruit?,apple,3\nTip?,No,\n")
    add("Shoes come off.", "notes.txt")
    before = store.records("Japan", "evidence")
    with pytest.raises(CaredioError, match="Say what to remove"):
        store.prune("Japan")
    assert store.prune("Japan", below=1) == []
    assert len(store.prune("Japan", "evidence", everything=True, dry_run=True)) == 3
    removed = store.prune("Japan", "evidence", source="people.csv")
    assert [each.text for each in store.records("Japan", "evidence")] == ["Shoes come off."]
    store.add([each.model_dump() for each in removed], "Japan")
    assert sorted(store.records("Japan", "evidence"), key=str) == sorted(before, key=str)


@pytest.mark.parametrize("killed", [False, True])
def test_reembedding_moves_everything_to_the_new_model(store, add, remote, monkeypatch, killed):
    add("question,answer\nShould diners tip waiters?,Never.\n")
    new = CultureStore(remote["embeddings"], base_url=remote["base_url"], workspace=remote["workspace"])
    with pytest.raises(CaredioError, match="store reembed"):
        new.search("Japan", "tips")
    if killed:  # between dropping the old collection and renaming the new
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("chromadb.api.models.Collection.Collection.modify", lambda *_, **__: 1 / 0)
            new.reembed()
        assert len(new.records("Japan", "evidence")) == 1
    assert [(h.size, h.embeddings) for h in new.reembed()] == [(1, remote["embeddings"])] * 2
    assert new.search("Japan", "Should diners tip waiters?")[0][0].answer == "Never."


_WRITER = """
import sys, pathlib, numpy as np
from caredio_graph import Sample
from caredio_graph.cultures import resolve_culture
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace
samples = [Sample(id=f"b{n}", culture="Japan", question="q", answer="a", language="en") for n in range(1200)]
vectors = np.random.default_rng(1).normal(size=(1200, 8))
store = Store(Workspace(pathlib.Path(sys.argv[1])), None, "e")
store.exemplars.add(resolve_culture("Japan"), samples, [""] * 1200, vectors)
"""


def test_an_open_reader_sees_what_another_process_stored_and_spoils_none_of_it(tmp_path):
    exemplars = Store(Workspace(tmp_path), None, "e").exemplars
    own, theirs = (np.random.default_rng(seed).normal(size=(1200, 8)) for seed in (0, 1))
    samples = [
        Sample(id=f"a{n}", culture="Japan", question="q", answer="a", language="en") for n in range(1200)
    ]

    def nearest(vector):
        return exemplars.search(JAPAN, vector, 1)[0][0].id

    exemplars.add(JAPAN, samples[:600], [""] * 600, own[:600])
    assert nearest(own[5]) == "a5"
    subprocess.run([sys.executable, "-c", _WRITER, tmp_path], check=True)
    assert nearest(theirs[7]) == "b7"
    exemplars.add(JAPAN, samples[600:], [""] * 600, own[600:])
    assert [nearest(v) for v in (own[5], own[900], theirs[1100])] == ["a5", "a900", "b1100"]
    assert len(exemplars.snapshot(JAPAN)) == 2400


def test_a_shared_country_name_makes_nothing_relevant(store):
    store.add(["South Korea: baseball", "Tipping is rare"], "KR")
    assert store.search("KR", "South Korea tipping is rare", kind="evidence")[0][0].text == "Tipping is rare"
    [(_, relevance)] = store.search("KR", "Korea: baseball", kind="evidence")
    assert relevance == pytest.approx(1, abs=0.01)


def test_a_corrected_survey_replaces_the_first(store, add):
    for answer in ("rice", "bread"):
        add(f"question,answer,share\nBreakfast?,{answer},70%\n")
    assert [e.text for e in store.records("Japan", "evidence")] == [
        "Breakfast? Most common answer: bread (70%)."
    ]
