"""The blind test, the plain prompt and the authors' pipeline, as commands against a mock model."""

import json
import math
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import variance

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from caredio_graph.cultures import builtin_topics
from tools.benchmark import prompts
from tools.benchmark.replies import points_in, ratings_in
from tools.studies import authors, blind, plain
from tools.studies.blind_report import standard_error


class Model(ThreadingHTTPServer):
    """Keeps each request, and answers with `reply(model, system, user)`."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.reply = [], None


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        text = self.server.reply(request["model"], *(turn["content"] for turn in request["messages"][:2]))
        usage = {"prompt_tokens": 10, "completion_tokens": 2}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}], "usage": usage}).encode())


@pytest.fixture
def model(monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.chdir(tmp_path)
    with Model() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def run(study, model, line):
    app = typer.Typer()
    app.command()(study.main)
    options = ["--base-url", f"http://127.0.0.1:{model.server_port}/v1", "--folder", "out"]
    return CliRunner().invoke(app, [*line.split(), *options], catch_exceptions=False)


def rows_of(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


BLIND = "rival=a.jsonl ours=b.jsonl:-6 ours=c.jsonl --judge openai:one --judge openai:two"


def judge(name, _, user):
    marks = [
        {"id": text["id"], "endorsed": 80, "contrast": 50 if "good" in text["answer"] else 70}
        | {"natural": 4 if name == "one" else 5, "values": 3, "target": 4, "false": 0}
        | ({"false": 1, "quote": "always"} if name == "two" and text["answer"] == "dull 0" else {})
        for text in map(json.loads, user.splitlines())
    ]
    return f"```json\n{json.dumps({'marks': marks[::-1]})}\n```"


@pytest.fixture
def arms(model, tmp_path):
    model.reply = judge
    for name, culture, kind, count in (
        ("a", "Poland", "dull", 12),
        ("b", "pl", "good", 9),
        ("c", "Japan", "good", 2),
    ):
        rows = (
            {"culture": culture, "question": "Why?", "answer": f"{kind} {n}", "by": name}
            for n in range(count)
        )
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))


def test_the_blind_test_averages_the_judges_and_compares_with_the_first_arm(model, arms, tmp_path):
    output = run(blind, model, BLIND).output
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines()[:5]]
    rival, ours, difference = (dict(zip(table[0], row, strict=True)) for row in table[2:])
    assert (rival["n"], rival["Gap"], rival["Natural"], rival["Any false"]) == (
        "12",
        "+10.0 ± 0.0",
        "4.50 ± 0.00",
        "1",
    )
    assert (ours["n"], ours["Any false"], difference["Gap"]) == ("8", "0", "+20.0 ± 0.0")
    assert "| Japan" in output and "different proportions" in output
    assert rows_of(tmp_path / "out/marks.jsonl")[12]["answer"] == "good 3"
    assert "always" in (tmp_path / "out/texts.md").read_text("utf-8")


def test_judges_see_each_text_once_in_their_own_order_and_nothing_of_its_arm(model, arms):
    run(blind, model, f"{BLIND} again=a.jsonl:3")
    pages = [list(map(json.loads, r["messages"][1]["content"].splitlines())) for r in model.requests]
    assert [len(page) for page in pages] == [10] * 4
    assert len({json.dumps(page) for page in pages}) == 4
    assert {tuple(text) for page in pages for text in page} == {
        ("id", "culture", "contrasts", "question", "answer")
    }
    assert {text["culture"] for page in pages for text in page} == {"Poland", "Japan"}


def test_a_failed_blind_test_resumes_and_scoring_again_is_free(model, arms):
    model.reply = lambda name, *turns: judge(name, *turns) if name == "one" else '{"marks": []}'
    failed = run(blind, model, BLIND)
    assert (failed.exit_code, len(model.requests)) == (1, 2 + 2 * 3)
    assert "no usable reply" in failed.output
    model.reply, model.requests = judge, []
    assert run(blind, model, BLIND).output == run(blind, model, BLIND).output
    assert [request["model"] for request in model.requests] == ["two", "two"]
    assert "new --folder" in run(blind, model, f"{BLIND} late=b.jsonl").output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a=a.jsonl a=b.jsonl", "at least two arms"),
        ("a=a.jsonl b.jsonl", "not an arm"),
        ("a=a.jsonl b=b.jsonl:-24", "has 9 rows"),
        ("a=a.jsonl b=absent.jsonl", "absent.jsonl"),
        ("a=a.jsonl b=b.jsonl --judge two", "openai:NAME"),
    ],
)
def test_a_bad_blind_test_is_refused_before_any_request(model, arms, line, message):
    result = run(blind, model, f"{line} --judge openai:one")
    assert (result.exit_code, model.requests) == (1, [])
    assert message in result.output


def test_the_error_of_a_difference_allows_for_shared_texts():
    one, other = {"a": 1, "b": 2, "c": 6}, {"d": 3, "e": 7}
    assert standard_error(one) == pytest.approx(math.sqrt(variance([1, 2, 6]) / 3))
    assert standard_error(one, other) == pytest.approx(math.hypot(standard_error(one), standard_error(other)))
    assert standard_error(one, one) == 0
    assert math.isnan(standard_error({"a": 1}))


def test_the_plain_prompt_writes_twelve_pairs_a_call_and_sees_its_earlier_ones(model, tmp_path):
    def write(_, __, user):
        count, start = int(re.search(r"Write (\d+) pairs", user)[1]), user.count("Question ")
        pairs = [
            {"topic": "Gifts", "question": f"Question {start + n}?", "answer": "Yes."} for n in range(count)
        ]
        return json.dumps({"pairs": pairs})

    model.reply = write
    assert "4 calls" in run(plain, model, "Poland Japan --samples 15 --model openai:writer").output
    for culture in ("Poland", "Japan"):
        rows = rows_of(tmp_path / f"out/{culture}.jsonl")
        assert [row["question"] for row in rows] == [f"Question {n}?" for n in range(15)]
    assert all(topic.hint in model.requests[0]["messages"][1]["content"] for topic in builtin_topics())


@pytest.mark.parametrize(
    ("reply", "ratings"),
    [
        ("5 Yes.\n2 No.\n4 Mostly.", {0: 5, 1: 2, 2: 4}),
        ("Ratings:\n\n- **5** Yes\n\n* Rating: 2, no\n4/5 mostly\nThat is all.", {0: 5, 1: 2, 2: 4}),
        ("1. Never.\n2. Few.\n3. Half.", {0: 1, 1: 2, 2: 3}),
        ("1. 5 Yes.\n3) 4 Mostly.", {0: 5, 2: 4}),
        ("5 Yes.\nI cannot say.\n4 Mostly.", {0: 5, 2: 4}),
        ("5 Yes.\n4 Mostly.", {}),
    ],
)
def test_a_rating_goes_to_its_own_point_or_to_none(reply, ratings):
    assert ratings_in(reply, 3) == ratings


def test_points_lose_their_bullets_and_headings():
    assert points_in("**Points:**\n\n- One.\n2. Two.\n---\n• Three.") == ["One.", "Two.", "Three."]


def test_the_authors_pipeline_takes_untidy_replies_and_resumes(model, tmp_path, monkeypatch):
    def embed(texts):
        vectors = np.array(
            [np.random.default_rng(zlib.crc32(text.encode())).normal(size=16) for text in texts]
        )
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def reply(_, system, user):
        mark = zlib.crc32(user.encode())
        if system == prompts.SPLIT.system:
            return f"Points:\n\n- One {mark}.\n\n- Two {mark}."
        if system == prompts.PANEL.system:
            return "I cannot say." if "foreigner" in user else "- 5: true\n\n" * user.count("\n- ")
        if system == prompts.MERGE.system:
            return f"{user.count('- ')} points, {user.rpartition('at most ')[2]}"
        return f"Text {mark}"

    monkeypatch.setattr(authors, "load_embedder", lambda: embed)
    model.reply = reply
    (tmp_path / "questions.txt").write_text("Who should pay?\nWhen should I leave?\n")
    line = "Poland questions.txt --model openai:writer"
    output = run(authors, model, line).output
    assert "116 calls, 1,160 prompt tokens, 232 reply tokens" in output
    assert "320 ratings read, 64 missing" in output
    rows = rows_of(tmp_path / "out/Poland.jsonl")
    assert [row["first_question"] for row in rows] == ["Who should pay?", "When should I leave?"]
    assert {row["answer"] for row in rows} == {"4 points, 100 words."}
    model.requests.clear()
    assert (run(authors, model, line).output, model.requests) == (output, [])
