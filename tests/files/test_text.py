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
        ("cp1250", ["Jak się świętuje Boże Narodzenie?"]),
        ("cp1254", ["Bayramda ne yenir, kim önce başlar?", "Düğünde hesabı kim öder?"]),
        ("cp1256", ["ماذا يأكل الناس في العيد؟"]),
        ("cp1251", ["Как принято встречать гостей?", "Что дарят на свадьбу?"]),
    ],
)
def test_text_comes_back_whole(save, encoding, lines):
    assert read_questions(save("a.txt", "\r\n".join(lines), encoding)) == lines


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0", "is not text"),
        ("Why?\n过年吃什么？谁付钱？".encode()[:-1], "line 2: holds a broken character"),
        (b"Why do we bow?\nHow\0?\n" + b"Who pays for dinner?\n" * 20, "line 2: holds a NUL"),
    ],
    ids=["binary", "cut", "nul"],
)
def test_what_is_not_text_is_refused(save, data, message):
    with pytest.raises(InputError, match=message):
        read_questions(save("a.txt", data))


def test_a_guess_is_announced(save, caplog):
    read_questions(save("a.txt", "Is a café open?"))
    read_questions(save("b.txt", "Is a cafe open?", "cp1252"))
    read_questions(save("c.txt", "お正月には何を食べますか。", "cp932"))
    [message] = caplog.messages
    assert "c.txt is not UTF-8, and was read as cp932" in message


def test_a_line_is_taken_as_it_stands(save):
    text = 'name\n\n  "face", and losing it \n[draft] gifts\n'
    assert read_topics(save("a.txt", text)) == ["name", '"face", and losing it', "[draft] gifts"]


@pytest.mark.parametrize(
    "text",
    [
        "Question\nTea, or not?\n",
        'id\tquestion\n1\t"Tea, or not?"\n',
        "Our FAQ\n\nid\tquestion\n1\tTea, or not?",
    ],
)
def test_a_table_saved_as_text_is_still_a_table(save, text):
    assert read_questions(save("a.txt", text, "utf-16")) == ["Tea, or not?"]


def test_a_sentence_that_opens_with_a_columns_name_is_no_header(save):
    lines = ["Questions, or silence: which is polite?", "Tea, or not?"]
    assert read_questions(str(save("a.txt", "\n".join(lines)))) == lines


def test_markdown_gives_its_items_without_headings_or_marks(save):
    path = save("a.md", "# Gifts\n\n- Wrap it?\n  * #1 mistake?\n---\n2. Is -5 cold?\n3.5 stars?\n")
    assert read_questions(path) == ["Wrap it?", "#1 mistake?", "Is -5 cold?", "3.5 stars?"]
