"""The page as a reader uses it."""

import shutil

import pytest

from caredio_graph.records import Evidence, Review, Usage
from caredio_graph.report import write_report
from tools.browser import PROGRAMS, chromium

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, PROGRAMS)), reason="needs chromium and chromedriver on PATH"
)
MARKUP = "</script><!--<script><img src=x onerror=alert(1)> <b>{{ 7 * 7 }}</b> {% raw %} &amp; ${x} \"'"
ARABIC = "WhatsApp هو ما نستعمله لدعوة الضُّيُوف إلى البيت."


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, shop):
    def go(fragment="", **screen):
        path = write_report(shop.folder / "report.html", workspace=shop.folder).path
        browser.visit(path.as_uri() + fragment, **screen)

    yield go
    assert browser.problems() == []


def showing(browser, question):
    browser.wait(f"document.querySelector('dialog[open] h2')?.textContent === {question!r}")


def test_a_reader_searches_and_steps_through_samples_by_keyboard(browser, shop, visit):
    shop.build([shop.question(f"Q{n}?", f"Café {n % 3}x.", (0.01, 0.9 - n / 100)) for n in range(60)])
    visit()
    assert browser.texts("#count, #list li:first-child a") == ["60 samples", "Q0?"]
    browser.press("/", "CAFE 2x")
    assert browser.texts("#count, #list li:first-child mark") == ["20 of 60 samples", "Café", "2x"]
    browser.press("Tab", "Tab", "Tab", "Tab", "Enter")
    showing(browser, "Q2?")
    browser.press(*["Right"] * 9)  # into the second page, and the second pack
    showing(browser, "Q29?")
    assert browser.texts(".candidate > .prose") == ["Draft 1", "Café 2x."]
    votes = ["Japan70%", "China30%", "a farmer Q29?80%", "a clerkabstained"]
    assert browser.texts(".judgement .bars li") == votes
    assert browser.texts(".norms > div") == ["JapanWe bow.", "ChinaNot Café 2x."]
    browser.press("Escape")
    browser.wait("document.activeElement.matches('#list a') && document.activeElement.text === 'Q29?'")
    assert browser.texts("#place") == ["Page 2 of 3"]


def test_a_sample_shows_its_claim_its_shares_and_how_it_won(browser, shop, visit):
    shop.build([shop.claimed("A?", "Greet them, then sit."), shop.claimed("B?", "b", "Wait.")])
    visit()
    browser.press("/", "bow")
    browser.click("#list a")
    showing(browser, "A?")
    assert browser.texts("#position, .claim .question, .claim h4, .claim li") == [
        "1 of 1",
        "Bow first.",
        "Adults who hold it: a model's estimates, not a survey",
        "Japan82%",
        "China47%",
    ]
    widths = "return [...document.querySelectorAll('.claim .track span')].map(e => e.style.width)"
    assert browser.run(widths) == ["82%", "47%"]
    assert browser.texts(".neighbour, .chosen > .prose, .chosen .draft > .prose") == [
        "Not Greet them, then sit.",
        "Bow first.",
        "All Bow first.",
    ]
    assert browser.texts(".chosen .good") == ["winning claim"]
    assert "Unlike Bow first." in browser.texts(".rounds > li")[1]
    assert "converged" in browser.texts(".stopped")[0] and not browser.texts(".norms")


def test_a_claim_without_shares_or_without_an_answer_says_so(browser, shop, visit):
    unstated = shop.claimed("A?", "a", shares=())
    shop.build([unstated, shop.claimed("B?", "b", reason="outscored")])
    visit(f"#entry-{unstated.sample.id}")
    showing(browser, "A?")
    assert "gave no shares" in browser.texts(".claim")[0] and not browser.texts(".claim li")
    assert browser.texts(".judgement .cultures li") == ["Japan70%", "China30%"]
    browser.click("#close")
    browser.click("#rejections button")
    assert "a claim, not a full answer" in browser.texts("#list .tag")


def test_markup_in_a_claim_or_a_draft_stays_text(browser, shop, visit):
    question = shop.claimed("A?", MARKUP, MARKUP)
    shop.build([question])
    visit(f"#entry-{question.sample.id}")
    showing(browser, "A?")
    assert browser.texts(".claim .question, .chosen > .prose, .draft bdi") == [MARKUP] * 3
    assert browser.run("return document.querySelectorAll('img').length") == 0


def test_markup_stays_text_everywhere(browser, shop, visit):
    evidence = [Evidence(id="e", text=MARKUP, source=MARKUP)]
    review = Review(verdict="accept", original="", comment=MARKUP, reviewer=MARKUP)
    marked = shop.question(MARKUP, MARKUP, topic=MARKUP, culture=MARKUP, evidence=evidence, review=review)
    marked.sample.review.original = marked.sample.id
    shop.build([marked, shop.question("B?", "b", reason=MARKUP), shop.question("C?", "c", (0.1,))])
    shop.evaluation(benchmark=MARKUP, confusion={MARKUP: {MARKUP: 1}})
    visit()
    browser.click("#topics button")
    assert browser.texts("h1, #list a, #topics li:first-child button, .matrix th") == [MARKUP] * 5
    browser.click("#list a")
    browser.wait("document.querySelector('dialog').open")
    assert browser.texts("dialog h2, .answer, .candidate > .prose, blockquote p") == [MARKUP] * 6
    assert browser.run("return document.querySelectorAll('img').length") == 0


def test_arabic_runs_right_to_left_and_is_found_without_its_vowels(browser, shop, visit):
    english = shop.question("How?", "With شاي.", (0.1,))
    shop.build([shop.question("كيف تدعو؟", ARABIC, language="ar"), english])
    visit()
    directions = "[...document.querySelectorAll('#list .prose')].map(e => getComputedStyle(e).direction)"
    assert browser.run(f"return {directions}") == ["rtl", "rtl", "ltr", "ltr"]
    browser.press("/", "الضيوف الى")
    assert browser.texts("#count, mark") == ["1 of 2 samples", "الضُّيُوف", "إلى"]


def test_a_link_opens_an_edited_sample_with_the_rounds_of_its_original(browser, shop, visit):
    built = shop.question("A?", "As built.")
    review = Review(verdict="edit", original=built.sample.id)
    edited = built.sample.model_copy(update={"id": "edited", "answer": "As edited.", "review": review})
    shop.build([built], picked=[edited])
    visit("#entry-edited")
    showing(browser, "A?")
    assert browser.texts(".answer, .chosen > .prose") == ["As edited.", "As built."]


def test_choosing_a_build_or_a_reason_changes_the_list_and_the_figures(browser, shop, visit):
    shop.build([shop.question("Old?", "a"), shop.question("Lost?", "b", (None,), reason="unhelpful")])
    shop.build([shop.question("New?", "c", (0.9,))])
    visit()
    assert browser.texts(".tiles div:nth-child(2) .big, #list a") == ["0.70", "New?", "Old?"]
    browser.click("#rejections button")
    assert browser.texts("#list a") == ["Lost?"]
    browser.click("#clear")
    browser.click("#build option[value='1']")
    assert browser.texts(".tiles div:nth-child(2) .big, #list a") == ["0.50", "Old?"]


def test_a_point_is_drawn_where_its_scores_put_it_and_opens_its_sample(browser, shop, visit):
    off_diagonal = shop.question("Typical?", "a")
    off_diagonal.sample.scores.representativeness, off_diagonal.sample.scores.distinctiveness = 0.9, 0.1
    shop.build([off_diagonal, shop.question("Middling?", "b")])
    visit()
    pixel = "byId('scatter').getContext('2d').getImageData(scatter.x(0.1), scatter.y(0.9), 1, 1).data"
    browser.wait(f"scatter.width && {pixel}[2] > 150")
    x, y = browser.run(
        "const box = byId('scatter').getBoundingClientRect();"
        "return [box.x + scatter.x(0.1), box.y + scatter.y(0.9)]"
    )
    for kind in ("mousePressed", "mouseReleased"):
        browser.devtools("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
    showing(browser, "Typical?")


def test_it_fits_a_phone_in_the_dark(browser, shop, visit):
    long = "x" * 300
    question = shop.question(long, long, topic=long)
    shop.build([question, shop.question("B?", "b")], usage=Usage(), settings={"model": long})
    shop.build([question])
    shop.evaluation(model=long)
    visit(f"#entry-{question.sample.id}", width=360, scheme="dark")
    showing(browser, long)
    overflow = "return [document.documentElement, byId('detail')].map(e => e.scrollWidth - e.clientWidth)"
    assert browser.run(overflow) == [0, 0]
    browser.click("#close")
    brightness = "return +getComputedStyle(document.body).backgroundColor.match(/\\d+/)"
    assert browser.run(brightness) < 50
    browser.click("#theme")
    assert browser.run(brightness) > 200
