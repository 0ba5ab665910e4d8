"""`store add` of what this package wrote."""

import pytest

from caredio_graph import CaredioError, CultureStore, Sample, create_builder, create_scorer, export_dataset
from caredio_graph.workspace import Workspace

PAIR = {"question": "What do I bring on a visit?", "answer": "Bring the host some sweets."}
IN_A_TABLE = {"claims", "neighbour", "voice", "scores", "contrasts", "model", "judges", "stopped", "topic"}


@pytest.fixture
def store(remote, tmp_path):
    return CultureStore(**remote | {"workspace": tmp_path / "another"})


@pytest.mark.parametrize("table", [False, True])
def test_a_built_sample_keeps_its_claims_and_is_no_evidence(remote, store, tmp_path, table):
    built = create_builder(**remote).invoke({"cultures": ["Japan"], "samples": 2})["dataset"]
    [path] = Workspace(remote["workspace"]).datasets()
    if table:
        export_dataset(path, out=(path := tmp_path / "table.csv"), workspace=remote["workspace"])
    assert store.add(path) == {"exemplars": 2, "evidence": 0}
    assert all(sample.claims[0].shares and sample.neighbour and sample.stopped for sample in built)
    kept = IN_A_TABLE if table else Sample.model_fields.keys() - {"source"}
    assert {s.id: s.model_dump(include=kept) for s in store.records("Japan")} == {
        s.id: s.model_dump(include=kept) for s in built
    }


@pytest.mark.parametrize("table", [False, True])
def test_a_scored_pairs_votes_and_shares_are_no_survey(remote, store, tmp_path, table):
    [scored] = create_scorer(**remote).invoke({"culture": "Japan", "pairs": [PAIR]})["scored"]
    (path := tmp_path / "scored.jsonl").write_text(scored.model_dump_json(), "utf-8")
    if table:
        export_dataset(path, out=(path := tmp_path / "table.csv"), workspace=remote["workspace"])
    assert scored.votes and store.add(path) == {"exemplars": 1, "evidence": 1}
    assert store.records("Japan", "evidence")[0].text == " ".join(PAIR.values())
    assert table or store.records("Japan")[0].claims == scored.claims


def test_a_survey_that_was_scored_is_still_a_survey(store):
    assert store.add([PAIR | {"respondents": 3, "votes": []}], "Japan") == {"exemplars": 0, "evidence": 1}


def test_a_view_with_shares_by_culture_is_not_taken_for_an_approved_answer(store):
    with pytest.raises(CaredioError, match="Give each a row"):
        store.add([PAIR | {"shares": {"Japan": 0.02}}], "Japan")
