import json
import subprocess
import sys

import pytest
from pydantic import ValidationError

from caredio_graph.curate.leakage import find_leakage
from caredio_graph.curate.state import GivenPrompt
from caredio_graph.files import read_pairs, read_questions, read_topics
from caredio_graph.files.prompt_sets import MAX_PROMPTS
from caredio_graph.files.rows import MAX_BYTES, MAX_NESTING
from caredio_graph.models.embedder import pieces
from caredio_graph.models.providers import embedding_model
from caredio_graph.records import MAX_ANSWER_CHARS, MAX_QUESTION_CHARS, InputError
from caredio_graph.score.state import GivenPair
from caredio_graph.settings import MAX_POOL, Settings


@pytest.mark.parametrize(
    ("field", "limit"),
    [("question", MAX_QUESTION_CHARS), ("answer", MAX_ANSWER_CHARS), ("culture", 200), ("topic", 500)],
)
def test_text_may_reach_its_limit_but_not_pass_it(save, field, limit):
    def read(length):
        return read_pairs(save("a.jsonl", json.dumps({"question": "Q", "answer": "A", field: "x" * length})))

    assert read(limit)[0][field] == "x" * limit
    with pytest.raises(InputError, match=f"line 1: the {field} has {limit + 1:,} characters"):
        read(limit + 1)


def test_rows_may_reach_their_limit_but_not_pass_it(save):
    assert len(read_topics(save("a.txt", "food\n" * MAX_POOL))) == MAX_POOL
    with pytest.raises(InputError, match=f"limit of {MAX_POOL:,} topics"):
        read_topics(save("a.txt", "food\n" * (MAX_POOL + 1)))


@pytest.mark.parametrize("depth", [MAX_NESTING, 100_000])
def test_deep_nesting_is_refused(save, depth):
    with pytest.raises(InputError, match="line 1: is nested more than"):
        read_pairs(
            save("a.jsonl", '{"question": "Q", "answer": "A", "x": ' + "[" * depth + "]" * depth + "}")
        )


@pytest.mark.parametrize("given", [GivenPair, GivenPrompt])
def test_so_is_deep_nesting_in_a_graphs_input(given):
    with pytest.raises(ValidationError, match="is nested more than"):
        given(question="Q", answer="A", x=json.loads("[" * MAX_NESTING + "]" * MAX_NESTING))


def test_leakage_in_python_has_the_limit_of_a_file():
    with pytest.raises(InputError, match="limit is 300,000 questions"):
        find_leakage(["Q"], ["Q"] * (MAX_PROMPTS + 1))


def test_a_local_embedder_has_room_for_a_piece_that_is_all_tokens(monkeypatch):
    monkeypatch.setattr("langchain.embeddings.init_embeddings", lambda _, **options: options)
    options = embedding_model("huggingface:any", Settings.read())["model_kwargs"]["processor_kwargs"]
    assert max(len(piece.encode()) for piece in pieces("1,2 " * 500)) + 2 <= options["model_max_length"]


def test_a_huge_cell_is_refused(save):
    with pytest.raises(InputError, match="line 2: a cell is over"):
        read_pairs(save("a.csv", "question,answer\nQ," + "x" * 200_000))


def test_too_many_contrasts_are_refused(save):
    with pytest.raises(InputError, match="line 2: has 9 contrasts"):
        read_pairs(save("a.tsv", "question\tanswer\tcontrasts\nQ\tA\ta,b,c,d,e,f,g,h,i"))


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 256 MB"):
        read_questions(tmp_path / "a.txt")


def test_a_path_that_is_no_readable_file_is_named(tmp_path, save):
    for path in (tmp_path / "missing.csv", tmp_path):
        with pytest.raises(InputError, match=f"{path.name}: cannot be opened"):
            read_questions(path)
    with pytest.raises(InputError, match=r"\.yaml files cannot be read"):
        read_topics(save("a.yaml", "topics:\n- food\n"))


def test_importing_the_reader_loads_nothing_heavy():
    code = (
        "import sys, caredio_graph.files; print(*{'openpyxl', 'numpy', 'langchain_core'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
