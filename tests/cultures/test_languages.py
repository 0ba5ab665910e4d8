import pytest

from caredio_graph.cultures import is_written_in, language_name

SENTENCES = {
    "en": "The eldest person usually pays when the family eats out.",
    "de": "Wenn die Familie essen geht, zahlt meistens jeder für sich.",
    "es": "Cuando la familia sale a comer, suele pagar la persona mayor.",
    "pt-BR": "Quando a família sai para jantar, quem paga é o mais velho.",
    "id": "Biasanya orang yang paling tua membayar saat keluarga makan di luar.",
    "pl": "Kiedy rodzina je w restauracji, zwykle płaci najstarsza osoba.",
    "ru": "Когда семья обедает в ресторане, обычно платит самый старший.",
    "uk": "Коли родина обідає в ресторані, зазвичай платить найстарший.",
    "ar": "عندما تتناول العائلة الطعام في المطعم يدفع الأكبر سناً عادة.",
    "hi": "जब परिवार बाहर खाना खाता है तो आमतौर पर सबसे बड़ा व्यक्ति पैसे देता है।",
    "bn": "পরিবার বাইরে খেতে গেলে সাধারণত বড়রাই টাকা দেন।",
    "th": "เวลาไปกินข้าวนอกบ้าน ผู้ใหญ่มักเป็นคนจ่าย",
    "ja": "家族で外食するときは、たいてい年長者が支払います。",
    "zh": "一家人出去吃饭时，通常由长辈买单。",
    "zh-Hant": "一家人出去吃飯時，通常由長輩買單。",
    "ko": "가족이 외식할 때는 보통 어른이 계산합니다.",
}


@pytest.mark.parametrize("language", SENTENCES)
def test_a_sentence_passes_as_its_own_language_only(language):
    assert [code for code in SENTENCES if is_written_in(SENTENCES[language], code)] == [language]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Who pays?", "en"),
        ("Is tipping rude?", "en"),
        ("Do guests bring gifts?", "en"),
        ("Describe a typical funeral.", "en-GB"),
        ("Say itadakimasu before meals and gochisousama after.", "en"),
        ("Families gather for Obon (お盆) and visit their ancestors' graves.", "en"),
        ("LINEで送りますか？", "ja"),
        ("Wer zahlt im Restaurant?", "de"),
        ("E masani ona totogi e le tagata matua le pili.", "sm"),
    ],
)
def test_short_text_and_foreign_terms_pass(text, language):
    assert is_written_in(text, language)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (SENTENCES["ja"] + SENTENCES["en"], "ja"),
        (SENTENCES["ja"] + SENTENCES["en"], "en"),
        (f"{SENTENCES['de']} {SENTENCES['en']}", "de"),
        (f"{SENTENCES['de']} {SENTENCES['en']}", "en"),
        ("Wer zahlt im Restaurant?", "en"),
        ("Who pays?", "de"),
        (SENTENCES["en"], "sm"),
        (SENTENCES["ru"], "sm"),
        ("", "en"),
        ("123 ...", "ja"),
    ],
)
def test_mixed_wrong_or_empty_text_fails(text, language):
    assert not is_written_in(text, language)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("ja", "Japanese"),
        ("zh-Hant", "Traditional Chinese"),
        ("pt-BR", "Brazilian Portuguese"),
        ("ar-EG", "Arabic (Egypt)"),
    ],
)
def test_languages_have_english_names(code, name):
    assert language_name(code) == name
