import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from caredio_graph.cultures import builtin_cultures, mask_names, resolve_contrasts, resolve_culture


def mask(text, spec="Japan"):
    culture = resolve_culture(spec)
    return mask_names(text, [culture, *resolve_contrasts(culture)])


@pytest.mark.parametrize(
    ("spec", "text", "masked"),
    [
        ("Japan", "Japan's Koreans speak Japanese in Tokyo.", "[country]'s [local] speak [local] in [city]."),
        ("Japan", "japan, korean food, Osaka and Kansai", "[country], [local] food, [city] and [region]"),
        ("Japan", "An Egyptian left North Korea for Nairobi.", "A [local] left [country] for [city]."),
        (
            "Japan",
            "We tip in the U.S. They don't in the UK.",
            "We tip in [country]. They don't in [country].",
        ),
        ("Japan", "She visited Turkey with Polish friends.", "She visited [country] with [local] friends."),
        (
            "Japan",
            "日本人は東京で中国人と한국の話をする。",
            "[local]は[city]で[local]と[country]の話をする。",
        ),
        ("Japan:de", "Japaner mögen japanische Küche in Tokio.", "[local] mögen [local] Küche in [city]."),
        ("Korea:ko", "한국인은 서울에 산다.", "[local]은 [city]에 산다."),
        ("Poland:pl", "Polacy w Polsce lubią polskie pole.", "[local] w [country] lubią [local] pole."),
        ("Mexico:es", "Los mexicanos de México.", "Los [local] de [country]."),
        ("Russia:ru", "Русские живут в Москве, в России.", "[local] живут в [city], в [country]."),
        ("India:hi", "भारतीय लोग दिल्ली जाते हैं।", "[local] लोग [city] जाते हैं।"),
        ("Sweden:sv", "Vi bor i Sverige och talar svenska.", "Vi bor i [country] och talar [local]."),
    ],
)
def test_names_become_placeholders(spec, text, masked):
    assert mask(text, spec) == masked


@pytest.mark.parametrize(
    "frame",
    [
        "In Japan, ",
        "In Japanese culture, ",
        "As a Korean, ",
        "As an American, ",
        "In the United States, ",
        "In Tokyo, Japan, ",
        "For most Japanese people, ",
        "In Japan ",
    ],
)
def test_an_opening_frame_gains_nothing(frame):
    assert mask(f"{frame}people bow. {frame}we wait.") == "People bow. We wait."


@pytest.mark.parametrize(
    ("spec", "frame", "rest"),
    [
        ("Japan:ja", "日本では、", "お辞儀をします。"),
        ("China:zh", "在中国文化中，", "长辈先动筷。"),
        ("Korea:ko", "한국에서는 ", "어른이 먼저 드십니다."),
        ("Mexico:es", "En México, ", "¿Quién paga?"),
    ],
)
def test_frames_in_other_languages_are_dropped(spec, frame, rest):
    assert mask(frame + rest, spec) == rest


def test_a_frame_that_says_something_stays():
    assert mask("In Japanese schools, pupils clean.") == "In [local] schools, pupils clean."


@pytest.mark.parametrize(
    "text",
    [
        "Tell us who will polish the china and carve the turkey.",
        "Polish your shoes. Turkey is served with French fries and chili.",
        "Male guests bring kimchi to the obon reunion, and a Roman Catholic brings chile.",
        "An individual from Indiana has a germane, romantic plan for a pole.",
        "ネクタイとマインド。发展中国家。",
    ],
)
def test_ordinary_words_stay(text):
    others = [resolve_culture(spec) for spec in ("Turkey", "Chile", "France", "Thailand:ja", "India:ja")]
    assert mask_names(text, [*builtin_cultures(), *others]) == text


def test_every_country_is_masked_without_being_given(all_countries):
    for culture in all_countries:
        assert mask_names(f"We met {culture.people}.", []) == "We met people in [country]."


def test_a_profile_is_masked_with_its_contrasts(yoruba, quebec):
    cultures = [yoruba, *resolve_contrasts(yoruba), quebec]
    text = "Among the Yorùbá, elders in Ibadan greet Igbos and québécoises from Quebec."
    assert mask_names(text, cultures) == "Elders in [city] greet [local] and [local] from [country]."


PIECES = [
    *("In ", "in ", "the ", "The ", "an ", "As a ", ", ", ". ", " ", "\n", "'s", "-", "[", "]", '"'),
    *("Japan", "Korean", "U.S.", "turkey", "china", "polish", "North ", " culture", "people", "[country]"),
    *("日本", "人", "では", "、", "한국", "에서 ", "é", "\u0301", "İ"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize("piece", ["the ", "In Japan, ", "In Japan, x. ", "日本", " ", "Turkey. "])
def test_repetitive_text_takes_no_quadratic_time(piece):
    started = time.process_time()
    mask(piece * (40_000 // len(piece)))
    assert time.process_time() - started < 2
