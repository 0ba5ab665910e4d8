import pytest

from caredio_graph import create_builder


@pytest.fixture
def builder(remote):
    """Makes a build graph for the stand-in, with small sizes."""
    return lambda **settings: create_builder(
        **remote | {"answer_words": 30, "candidates": 2, "rounds": 2} | settings
    )
