import json

from caredio_graph.evaluate.results import save_evaluation
from caredio_graph.workspace import Workspace


def test_a_repeated_evaluation_replaces_its_file_and_another_gets_its_own(tmp_path):
    workspace, record = Workspace(tmp_path), {"benchmark": "../日本 HHH", "score": 0.5, "created": "Monday"}
    first = save_evaluation(workspace, record)
    assert first.startswith("evaluations/hhh-")
    assert save_evaluation(workspace, record | {"created": "Tuesday"}) == first
    assert save_evaluation(workspace, record | {"score": 0.6}) != first
    assert json.loads((tmp_path / first).read_bytes()) == record | {"created": "Tuesday"}
