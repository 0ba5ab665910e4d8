import asyncio
from types import SimpleNamespace

import pytest

from caredio_graph.models import limiter


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the limiter asks to wait for, which pass at once."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr(limiter, "asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": sleep}))
    return asked
