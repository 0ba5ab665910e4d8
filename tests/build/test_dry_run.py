"""A dry run spends nothing, and says what the build will."""

import pytest

from caredio_graph import create_builder
from tools.benchmark.job import Job

BRIEF = "You help the guests of a small hotel. Breakfast is served in the garden. Pets are welcome."
QUESTIONS = Job(pool=32).questions()
KEPT = {"questions": QUESTIONS, "keep_questions": True}
APPROVED = [{"question": question, "answer": "Breakfast is served in the garden."} for question in QUESTIONS]
SMALL = {"small_model": True}

CASES = {
    "default": ({}, {}),
    "two samples": ({"samples": 2}, {}),
    "other languages": ({"cultures": ["Japan:ja", "Mexico:es"]}, {}),
    "brief": ({"brief": BRIEF}, {}),
    "kept questions": (KEPT, {}),
    "approved answers": (KEPT | {"questions": APPROVED}, {}),
    "exhaustive": ({}, {"exhaustive": True, "rounds": 5}),
    "two judges": ({}, {"judge": ["openai:one", "openai:two"]}),
    "both classifiers": ({}, {"classifier": "both"}),
    "small model": ({"samples": 6}, SMALL),
    "small model in Spanish": ({"samples": 6, "cultures": ["Mexico:es"]}, SMALL),
    "small model with a brief": ({"samples": 6, "brief": BRIEF}, SMALL),
}


def test_a_dry_run_calls_no_model_and_writes_nothing(remote, stand_in):
    result = create_builder(**remote).invoke({"cultures": ["Japan"], "samples": 200, "dry_run": True})
    assert result["estimate"].calls > 600
    assert result["estimate"].cost is None  # since the stand-in has no known price
    assert stand_in.stats()["calls"] == stand_in.stats()["embedding_calls"] == 0
    assert not remote["workspace"].exists()


@pytest.mark.parametrize(("request_", "settings"), CASES.values(), ids=CASES)
def test_a_dry_run_comes_within_a_quarter_of_the_bill(remote, request_, settings):
    builder = create_builder(**remote | settings, price="1/4")
    request_ = {"cultures": ["Japan"], "samples": 14} | request_
    estimate, result = builder.invoke(request_ | {"dry_run": True})["estimate"], builder.invoke(request_)
    assert result["estimate"] is None
    for measure in ("calls", "input_tokens", "output_tokens", "tokens", "cost"):
        assert getattr(estimate, measure) == pytest.approx(getattr(result["usage"], measure), rel=0.25), (
            measure
        )
