from pathlib import Path

import pytest
from babel import Locale

from caredio_graph.cultures import Culture, load_profile, resolve_culture

PROFILES = Path(__file__).parents[2] / "examples" / "profiles"


@pytest.fixture(scope="session")
def yoruba() -> Culture:
    return load_profile(PROFILES / "yoruba.toml")


@pytest.fixture(scope="session")
def quebec() -> Culture:
    return load_profile(PROFILES / "quebec.toml")


@pytest.fixture(scope="session")
def all_countries() -> list[Culture]:
    # Codes for unions, tests, uninhabited places and parts of a country.
    skipped = "AC AQ BV CP CQ DG EA EU EZ GS HM IC IO QO TA TF UM UN XA XB ZZ"
    codes = [code for code in Locale("en").territories if code.isalpha() and code not in skipped]
    return [resolve_culture(code) for code in codes]
