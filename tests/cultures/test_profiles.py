import re

import pytest

from caredio_graph.cultures import resolve_contrasts, resolve_culture
from caredio_graph.cultures.profiles import profile_of
from caredio_graph.records import InputError


@pytest.fixture
def profile():
    return lambda **fields: profile_of({"contrasts": ["France"]} | fields)


def test_a_profile_resolves_by_name_or_alias(yoruba):
    assert resolve_culture("Yorùbá", [yoruba]) == resolve_culture("yorubaland", [yoruba]) == yoruba
    assert resolve_culture("Yoruba:yo", [yoruba]).language == "yo"
    assert (yoruba.key, yoruba.people) == ("yoruba", "Yoruba people")


@pytest.mark.parametrize("spec", ["Quebec", "Quebec:en", "Quebec:de", "Ontario:fr"])
def test_a_spec_leads_back_whatever_the_profiles_language(quebec, spec):
    culture = resolve_culture(spec, [quebec])
    assert resolve_culture(culture.spec, [quebec]) == culture


def test_a_contrast_needs_no_file_of_its_own(quebec):
    contrasts = resolve_contrasts(quebec)
    assert [(c.key, c.language) for c in contrasts] == [
        ("ontario", "fr-CA"),
        ("fr", "fr-CA"),
        ("us", "fr-CA"),
    ]


def test_parts_of_a_country_stay_apart_as_contrasts(profile):
    scotland = profile(name="Scotland", contrasts=["England", "Wales", "Ireland"])
    assert [c.key for c in resolve_contrasts(scotland)] == ["england", "wales", "ie"]


def test_a_loaded_profile_serves_as_a_contrast(profile, yoruba):
    igbo = profile(name="Igbo", notes="South-eastern Nigeria.")
    assert resolve_contrasts(yoruba, profiles=[yoruba, igbo])[0] == igbo


def test_a_profile_wins_over_a_country(profile):
    japan = profile(name="Japan")
    assert resolve_culture("Japan", [japan]) == resolve_culture("日本", [japan]) == japan


def test_keys_are_valid_and_distinct(profile):
    names = ["琉球", "アイヌ", "Ga", "JP", "Hmong 苗", "Hmong 蒙", "Sámi", "a" * 70, "a" * 71]
    keys = {profile(name=name).key for name in names}
    assert len(keys) == len(names)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]{1,40}[a-z0-9]", key) for key in keys)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "'name' is missing"),
        ({"name": " "}, "letter"),
        ({"name": "A:B"}, "must not contain"),
        ({"name": "Sami", "contrast": []}, "unknown key 'contrast'"),
        ({"name": "Sami", "contrasts": []}, "'contrasts'.*at least 1"),
        ({"name": "Sami", "contrasts": "Norway"}, "'contrasts'.*list"),
        ({"name": "Sami", "contrasts": ["Sámi"]}, "itself"),
        ({"name": "Sami", "cities": ["Alta"] * 501}, "'cities'.*at most 500"),
        ({"name": "Sami", "language": "zz"}, "Unknown language"),
    ],
)
def test_a_bad_value_is_explained(profile, fields, message):
    with pytest.raises(InputError, match=message):
        profile(**fields)
