from pathlib import Path

import pytest
from babel import Locale

from caredio_graph.cultures import Culture, resolve_culture
from caredio_graph.files import read_profiles

PROFILES = Path(__file__).parents[2] / "examples" / "profiles"


@pytest.fixture(scope="session")
def yoruba() -> Culture:
    return read_profiles([PROFILES / "yoruba.toml"])[0]


@pytest.fixture(scope="session")
def quebec() -> Culture:
    return read_profiles([PROFILES / "quebec.toml"])[0]


@pytest.fixture(scope="session")
def all_countries() -> list[Culture]:
    # Codes for unions, tests, uninhabited places and parts of a country.
    skipped = "AC AQ BV CP CQ DG EA EU EZ GS HM IC IO QO TA TF UM UN XA XB ZZ"
    codes = [code for code in Locale("en").territories if code.isalpha() and code not in skipped]
    return [resolve_culture(code) for code in codes]
