import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph.cultures import builtin_cultures, resolve_contrasts, resolve_culture
from caredio_graph.records import InputError

NAMES = {
    "jp": ["Japan", "jp", "JPN", " japan ", "日本", "Japanese", "Япония", "ＪＰ"],
    "cn": ["中国", "中國", "PRC"],
    "ci": ["Côte d'Ivoire", "COTE D’IVOIRE", "cote d´ivoire", "Ivory Coast"],
    "us": ["US", "USA", "the U.S.", "Estados Unidos"],
    "gb": ["UK", "Britain", "GBR"],
    "kr": ["Korea", "한국"],
    "de": ["Deutschland", "Allemagne"],
    "tr": ["Turkey", "Türkiye"],
    "lc": ["St. Lucia", "Saint Lucia"],
    "gn": ["Guinea"],
}


@pytest.mark.parametrize(("name", "key"), [(name, key) for key, names in NAMES.items() for name in names])
def test_a_country_resolves_by_any_name(name, key):
    assert resolve_culture(name) == resolve_culture(key)
    assert resolve_culture(name).key == key


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("ja", "ja"),
        ("Japanese", "ja"),
        ("日本語", "ja"),
        ("jpn", "ja"),
        ("ZH_hant", "zh-Hant"),
        ("pt-br", "pt-BR"),
    ],
)
def test_a_language_is_normalised(language, code):
    assert resolve_culture(f"Japan:{language}").spec == f"Japan:{code}"


def test_prompts_can_name_the_people():
    assert resolve_culture("jp").people == "people in Japan"
    assert resolve_culture("us").people == "people in the United States"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("Japn", "Did you mean Japan.*profile"),
        ("Scotland", "profile"),
        ("Japan:jp", "Did you mean ja"),
        ("Japan:Japanees", "Did you mean ja"),
        ("Japan:", "Unknown language"),
        ("", "names no culture"),
        ("Congo", "Democratic Republic of the Congo or Republic of the Congo"),
        ("Kongo", r"can mean .*\(CD\) or .*\(CG\)"),
        ("x" * 1000, "too long"),
    ],
)
def test_a_mistake_is_explained(spec, message):
    with pytest.raises(InputError, match=message):
        resolve_culture(spec)


def test_a_spec_is_never_read_as_a_file(tmp_path):
    path = tmp_path / "sami.toml"
    path.write_text('name = "Sami"\ncontrasts = ["Norway"]')
    with pytest.raises(InputError):
        resolve_culture(str(path))


def test_the_builtin_cultures_are_complete():
    assert len(set(builtin_cultures())) == 15
    for culture in builtin_cultures():
        assert len(resolve_contrasts(culture)) == 3
        assert len(culture.regions) == len(culture.religions) == 9


def test_every_country_has_contrasts_and_a_spec_that_leads_back(all_countries):
    assert len(set(all_countries)) == len(all_countries) > 230
    for culture in all_countries:
        assert resolve_culture(culture.spec) == culture
        assert 2 <= len(resolve_contrasts(culture)) <= 3


def test_contrasts_take_the_cultures_language_and_collapse():
    japan = resolve_culture("Japan:ja")
    assert [c.spec for c in resolve_contrasts(japan)] == ["South Korea:ja", "China:ja", "Taiwan:ja"]
    assert [c.spec for c in resolve_contrasts(japan, ["China:zh", "中国", "us"])] == [
        "China:ja",
        "United States:ja",
    ]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["China", "日本"], "itself"),
        (["Chna"], "Did you mean China"),
        (["cn", "kr", "tw", "vn", "th", "us", "gb", "de", "fr"], "at most 8"),
    ],
)
def test_bad_contrasts_are_refused(names, message):
    with pytest.raises(InputError, match=message):
        resolve_contrasts(resolve_culture("Japan"), names)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.text(max_size=12) | st.text("abcdeijnps", min_size=2, max_size=3), st.sampled_from(["", ":ja", ":x"])
)
def test_any_text_resolves_for_good_or_is_an_input_error(name, language):
    try:
        culture = resolve_culture(name + language)
    except InputError as error:
        assert str(error)
    else:
        assert resolve_culture(culture.spec) == culture
