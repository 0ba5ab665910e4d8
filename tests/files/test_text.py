import pytest

from caredio_graph.files import read_questions, read_topics
from caredio_graph.records import InputError

MIXED = ["寿司とsushi 😀", "مرحبا؟", "™©®± ★★★", "Ẹ kú àárọ̀", "a\u2028b"]


@pytest.mark.parametrize(
    ("encoding", "lines"),
    [
        ("utf-8", MIXED),
        ("utf-8", ["™©®±"]),
        ("utf-8-sig", MIXED),
        ("utf-16", MIXED),
        ("cp1252", ["¿Qué se come en Año Nuevo?", "Où est la crème brûlée?", "São João costs £5 – “cheap”"]),
        ("cp1252", ["Is it rude to tip?"] * 500 + ["It’s late, isn’t it?"] + ["Who pays?"] * 77),
        ("cp932", ["お正月には何を食べますか。", "結婚式に招かれたら、何を持っていけばいいですか。"]),
        ("gbk", ["过年的时候，人们通常吃什么？", "参加婚礼应该送什么礼物？"]),
        ("cp949", ["설날에는 보통 무엇을 먹나요?", "결혼식에 갈 때 무엇을 가져가야 하나요?"]),
        ("cp950", ["過年時應該送什麼禮物？", "婚禮紅包要包多少？"]),
        ("cp1251", ["Как принято встречать гостей?", "Что дарят на свадьбу?"]),
    ],
)
def test_text_comes_back_whole(save, encoding, lines):
    assert read_questions(save("a.txt", "\r\n".join(lines), encoding)) == lines


def test_an_encoding_that_cannot_be_told_is_refused(save):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_questions(save("a.txt", "Jak się świętuje Boże Narodzenie?", "cp1250"))


def test_a_nul_is_refused(save):
    with pytest.raises(InputError, match="line 2: holds a NUL"):
        read_questions(save("a.txt", "Why?\nHow\0?"))


def test_a_line_is_taken_as_it_stands(save):
    text = 'name\n\n  "face", and losing it \n[draft] gifts\n'
    assert read_topics(save("a.txt", text)) == ["name", '"face", and losing it', "[draft] gifts"]


@pytest.mark.parametrize("text", ["Question\nTea, or not?\n", 'id\tquestion\n1\t"Tea, or not?"\n'])
def test_a_table_saved_as_text_is_still_a_table(save, text):
    assert read_questions(save("a.txt", text, "utf-16")) == ["Tea, or not?"]
