"""Chromium on the real server."""

import polars as pl
import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)
HOSTILE = '</script><img src="x.png" onerror="alert(1)">'
TABS = "Explore", "Rules", "Review", "Results"


@pytest.fixture
def visit(browser):
    """Open the page. The test fails if it asks any other address, or has an error or a dialog."""
    context, trouble = browser.new_context(), []
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def open_page(running):
        context.on(
            "request",
            lambda r: r.url.startswith(f"http://{running.host}/") or trouble.append(r.url),
        )
        (page := context.new_page()).goto(running.url)
        page.wait_for_selector("body[data-busy=false]")
        return page

    yield open_page
    context.close()
    assert trouble == []


def tab(page, name):
    page.locator("nav").get_by_role("button", name=name).click()


def tab_to(page, text):
    """Reach a control by the Tab key alone."""
    name = (
        "e => e.ariaLabel || e.labels?.[0]?.innerText || (e.matches('button') && e.innerText) || ''"
    )
    for _ in range(150):
        if page.evaluate(f"({name})(document.activeElement)").startswith(text):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {text}")


def answer(page, press):
    """Label the document on show, wait for the next, and return its key."""
    page.wait_for_selector("#review-card .choices")
    key = page.get_attribute("#review-card", "data-id")
    press(key)
    expect(page.locator("#review-card")).not_to_have_attribute("data-id", key)
    return key


def test_from_a_bare_corpus_to_an_export_by_keyboard_alone(start, visit, tickets, tmp_path):
    page, truth = visit(start(tickets)), dict(pl.read_csv(tickets)["id", "team"].rows())
    names = ["account", "billing", "delivery"]
    expect(page.locator("#themes .item").first).to_be_visible()
    expect(page.locator("#found")).to_contain_text("108 documents")
    tab_to(page, "Class name")
    for name in names:
        page.keyboard.type(f"{name}\n")
        expect(page.locator("#class-list")).to_contain_text(name)
    tab_to(page, "Rules")
    page.keyboard.press("Enter")
    for name, words in zip(names, ["password", "invoice, refund*", "parcel"], strict=True):
        tab_to(page, "Votes for")
        page.keyboard.type(name)
        tab_to(page, "Words and phrases")
        page.keyboard.type(words)
        expect(page.locator("#preview mark").first).to_be_visible()
        tab_to(page, "Add rule")
        page.keyboard.press("Enter")
        expect(page.locator("#own-rules")).to_contain_text(name)
    expect(page.locator("#rule-table tbody tr")).to_have_count(3)
    tab_to(page, "Review")
    page.keyboard.press("Enter")
    keys = [
        answer(page, lambda key: page.keyboard.press(str(names.index(truth[key]) + 1)))
        for _ in range(12)
    ]
    assert pl.read_csv(tmp_path / "gold.csv")["id", "label"].rows() == [(k, truth[k]) for k in keys]
    tab_to(page, "Export")
    page.keyboard.press("Enter")
    expect(page.locator(".status")).to_contain_text("Wrote 108 labels")
    assert (pl.read_csv(tmp_path / "out/labels.csv")["source"] == "gold").sum() == 12


def test_a_selection_becomes_a_rule_that_two_tabs_see_and_undo_removes(
    start, visit, tickets, ticket_rules, write
):
    path = write("rules.toml", before := ticket_rules.read_text())
    running = start(tickets)
    other, page = visit(running), visit(running)
    page.get_by_label("Search").fill("package")
    page.locator("mark.sought").first.select_text()
    page.get_by_role("button", name="as a keyword").click()
    expect(page.locator("#preview mark").first).to_have_text("package")
    page.get_by_label("Votes for").select_option(label="delivery")
    page.get_by_role("button", name="Add rule").click()
    expect(other.locator(".status")).to_contain_text("Coverage")
    expect(other.locator("#own-rules")).to_contain_text("delivery_package")
    other.get_by_role("button", name="Undo").click()
    expect(page.locator("#own-rules")).not_to_contain_text("delivery_package")
    assert path.read_text() == before
    write("rules.toml", before + "oops")
    expect(page.locator(".status .problem")).to_contain_text("rules.toml")
    expect(page.locator("#rule-table")).to_be_visible()


def test_suggestions_are_accepted_or_dismissed_one_by_one(start, visit, topics, write, tmp_path):
    frame = topics(600)[0]
    frame.write_csv(tmp_path / "corpus.csv")
    frame[::4].select("id", label="kind").write_csv(tmp_path / "gold.csv")
    page = visit(start("corpus.csv"))
    tab(page, "Rules")
    page.get_by_role("button", name="Suggest rules").click()
    items = page.locator("#suggestions .item")
    second = items.nth(1).locator("p").first.inner_text()
    items.first.get_by_role("button", name="Dismiss").click()
    items.first.get_by_role("button", name="Accept").click()
    expect(page.locator("#rule-table tbody tr")).to_have_count(1)
    assert second.split(", ")[-1].split()[-1] in (tmp_path / "rules.toml").read_text()


def test_passages_with_several_labels_stay_text_and_are_read_whole(start, visit, write, tmp_path):
    long = "word " * 4_000 + "the end"
    texts = [f"yes {HOSTILE} {n} {long}\n\nno {HOSTILE} {n} {long}" for n in range(6)]
    pl.DataFrame({"id": [f"=a,{n}" for n in range(6)], "text": texts}).write_parquet(
        tmp_path / "c.parquet"
    )
    rule = "[[rule]]\nname = '{0}'\nlabel = '{0}'\nkeywords = ['{1}']\n"
    write("rules.toml", rule.format(HOSTILE, "yes") + rule.format("plain", "no"))
    running = start("c.parquet", "--split", "paragraphs", "--multilabel")
    page = visit(running)
    page.get_by_role("button", name="Read it whole").first.click()
    expect(page.locator("article .text").first).to_contain_text("the end")
    tab(page, "Review")
    expect(page.locator("#review-card .text")).to_contain_text("the end")
    answer(page, lambda _: [page.keyboard.press(key) for key in ("1", "2", "Enter")])
    answer(page, lambda _: page.keyboard.press("Enter"))
    gold = pl.read_csv(tmp_path / "gold.csv")
    assert (gold.columns, gold["label"].to_list()) == (
        ["id", "passage", "label", "picked"],
        [f"{HOSTILE}|plain", "none"],
    )
    assert gold["id"].str.starts_with("'=").all()
    assert (running.settled()["error"], page.locator("img").count()) == (None, 0)


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (1200, "light")])
def test_sixty_classes_are_accessible_on_every_screen(
    start, visit, write, tmp_path, inaccessible, width, scheme
):
    names = [f"a_rather_long_name_for_class_number_{c}" for c in range(60)]
    rows = [
        (n, f"word{n % 60} term{n % 60} filler{n % 7}", names[n % 60], 2020 + n % 4)
        for n in range(600)
    ]
    frame = pl.DataFrame(rows, ["id", "text", "label", "year"], orient="row")
    frame.drop("label").write_csv(tmp_path / "corpus.csv")
    frame.sample(100, seed=0)["id", "label"].write_csv(tmp_path / "gold.csv")
    write(
        "rules.toml",
        "".join(
            f"[[rule]]\nname = 'r{c}'\nlabel = '{x}'\nkeywords = ['word{c}']\n"
            for c, x in enumerate(names)
        ),
    )
    page = visit(start("corpus.csv", "--by", "year", "--precision", 0.9))
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for name in TABS:
        tab(page, name)
        if name == "Review":
            answer(page, lambda _: page.keyboard.type("number_42\n"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        assert inaccessible(page) == [], name
    assert pl.read_csv(tmp_path / "gold.csv")["label"][-1] == names[42]
