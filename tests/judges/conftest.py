import pytest

from caredio_graph import create_scorer


@pytest.fixture
def score(offline):
    """Scores answers for Japan, and returns the scored pairs."""

    def run(model, *answers, contrasts=("China",), question="What do you usually bring?", **settings):
        pairs = [{"question": question, "answer": a} for a in answers or ["We bring the tea that they like."]]
        request = {"culture": "Japan", "contrasts": list(contrasts), "pairs": pairs}
        return create_scorer(model, **offline, **settings).invoke(request)["scored"]

    return run
