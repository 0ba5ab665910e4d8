"""What Chroma leaves of the process's memory in its index files."""

import numpy as np
import pytest

from caredio_graph import Sample
from caredio_graph.cultures import resolve_culture
from caredio_graph.store import Store
from caredio_graph.workspace import Workspace

JAPAN = resolve_culture("Japan")
SECRET = b"planted0key"
SAMPLE = Sample(id="1", culture="Japan", language="en", question="Tea?", answer="Yes.")


@pytest.mark.parametrize("count", [3, 1_200], ids=["only in the log", "in the index"])
def test_unused_slots_are_blanked_and_used_ones_are_not(tmp_path, count):
    exemplars = Store(Workspace(tmp_path), None, "any").exemplars
    vectors = np.random.default_rng(0).normal(size=(count, 8)).astype(np.float32)
    samples = [SAMPLE.model_copy(update={"id": str(n), "answer": str(n)}) for n in range(count)]
    exemplars.add(JAPAN, samples, [each.answer for each in samples], vectors)
    assert [exemplars.search(JAPAN, vectors[n], 1)[0][0].answer for n in range(3)] == ["0", "1", "2"]
    files = [*tmp_path.glob("chroma/*/data_level0.bin"), *tmp_path.glob("chroma/*/length.bin")]
    assert len(files) == 2
    assert any(files[0].read_bytes()) == (count > 3)


def test_an_earlier_releases_files_are_blanked_too(tmp_path):
    exemplars = Store(Workspace(tmp_path), None, "any").exemplars
    exemplars.add(JAPAN, [SAMPLE], ["Yes."], np.ones((1, 8), np.float32))
    files = [*tmp_path.glob("chroma/*/data_level0.bin"), *tmp_path.glob("chroma/*/length.bin")]
    for file in files:
        file.write_bytes(SECRET.rjust(file.stat().st_size, b"\0"))
    exemplars.add(resolve_culture("Peru"), [SAMPLE], ["Yes."], np.ones((1, 8), np.float32))
    assert files and not any(SECRET in file.read_bytes() for file in files)
    assert exemplars.records(JAPAN) == [SAMPLE]
