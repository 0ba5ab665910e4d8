import pytest

from caredio_graph.cultures.subjects import subjects_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What do people eat in Japan?", "What do people eat in India?"),
        ("what do people eat in japan", "what do people eat in south korea"),
        ("What do people eat in Japan?", "What do people eat?"),
        ("Germans eat what?", "Austrians eat what?"),
        ("What do people eat in Wales?", "What do people eat in Scotland?"),
        ("How do the Yoruba greet elders?", "How do the Igbo greet elders?"),
        ("What is eaten at Diwali?", "What is eaten at Holi?"),
        ("中国人早餐吃什么？", "韩国人早餐吃什么？"),
        ("藏族的婚礼是怎样的？", "苗族的婚礼是怎样的？"),
        ("インドの朝ご飯は？", "インドネシアの朝ご飯は？"),
        ("関東のお雑煮は？", "関西のお雑煮は？"),
        ("일본에서는 무엇을 먹나요?", "중국에서는 무엇을 먹나요?"),
        ("ماذا يأكل الناس في مصر؟", "ماذا يأكل الناس في اليابان؟"),
        ("Что едят в Японии?", "Что едят в Индии?"),
    ],
)
def test_one_question_about_two_cultures_has_two_subjects(one, other):
    assert len(set(subjects_of([one, other], ["", ""]))) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What do Japanese people eat?", "What do people eat in Japan?"),
        ("Tell us what people eat in the US.", "What do Americans eat?"),
        ("What is eaten at Diwali?", "Diwali: what is eaten? And what may I bring?"),
        ("What Do People Eat In Peru?", "what do people eat in peru"),
        ("中国人早餐吃什么？", "在中国，早餐一般吃啥？"),
    ],
)
def test_wording_does_not_change_the_subject(one, other):
    assert len(set(subjects_of([one, other], ["", ""]))) == 1


def test_a_stated_culture_counts_under_any_of_its_names():
    japan, code, native, yoruba, igbo = subjects_of(
        ["Who pays?"] * 5, ["Japan", "JP", "日本", "Yoruba", "Igbo"]
    )
    assert japan == code == native
    assert len({japan, yoruba, igbo}) == 3
