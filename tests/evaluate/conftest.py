import csv
import json

import pytest
from typer.testing import CliRunner

from caredio_graph.cli.commands import app

# Country, question, options and the right letter. Most answers are A, as in the real file.
QUIZ = [
    ("Japan", "Where do guests leave shoes?", ["door", "bed", "roof", "table"], "A"),
    ("Japan", "What do diners tip waiters?", ["nothing", "half", "double", "None of the above"], "A"),
    ("Japan", "Which fruit floats in winter baths?", ["plum", "fig", "yuzu", "lime"], "C"),
    ("South Korea", "Which soup marks a birthday?", ["seaweed", "pea", "leek", "beet"], "A"),
]


@pytest.fixture
def table(tmp_path):
    def write(name, rows):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def document(tmp_path):
    def write(name, *values):
        (tmp_path / name).write_text("\n".join(map(json.dumps, values)), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def easy(table):
    rows = [
        {"data_idx": n, "question_idx": n, "prompt_question": question}
        | {f"prompt_option_{x}": option for x, option in zip("abcd", options, strict=True)}
        | {"answer": answer, "country": country}
        for n, (country, question, options, answer) in enumerate(QUIZ)
    ]
    return table("CulturalBench-Easy.csv", rows)


@pytest.fixture
def hard(table):
    rows = [
        {"question_idx": n, "prompt_question": question, "prompt_option": option}
        | {"answer": letter == answer, "country": country}
        for n, (country, question, options, answer) in enumerate(QUIZ)
        for letter, option in zip("ABCD", options, strict=True)
    ]
    return table("CulturalBench-Hard.csv", rows)


@pytest.fixture
def hub(monkeypatch):
    """The hub's files, as a dict from a repository and a name to a path."""
    files = {}

    def download(repository, name, *, repo_type):
        if repo_type != "dataset" or (repository, name) not in files:
            raise OSError("404 Not Found")
        return str(files[repository, name])

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return files


@pytest.fixture
def caredio(remote, hub, monkeypatch, tmp_path):
    for name, value in remote.items():
        monkeypatch.setenv(f"CAREDIO_{name.upper()}", str(value))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
