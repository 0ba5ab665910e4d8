import pytest

from caredio_graph import CultureStore

SHOES = {
    "question": "Do guests take off their shoes indoors?",
    "answer": "Yes, guests leave shoes at the door.",
}
TIPS = {"question": "Should diners tip waiters?", "answer": "No, diners never tip waiters."}


@pytest.fixture
def stocked(offline):
    """Keywords for a workspace with two model-written exemplars for Japan, and one for India."""
    store = CultureStore(**offline)
    store.add([row | {"model": "a model"} for row in (SHOES, TIPS)], "Japan")
    store.add([TIPS | {"answer": "Diners tip waiters a tenth.", "model": "a model"}], "India")
    return offline
