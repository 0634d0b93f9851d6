import csv
import json
import shutil

import polars as pl
import pytest

import freedive
from freedive import KeywordRule, RegexRule
from freedive.report import pick, review

HOSTILE = '</script><img src="x.png" onerror="alert(1)"><!-- {{ 7*7 }}'


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def start_review(page):
    page.locator("nav").get_by_role("button", name="Review").click()


def current_id(page):
    return page.locator("#review-card").get_attribute("data-id")


def answer_truly(page, corpus, times):
    """Press the true class's key for some documents, and return their ids."""
    truth, keys = (
        dict(corpus.select("id", "topic").rows()),
        {"birds": "1", "fruit": "2", "tools": "3"},
    )
    ids = []
    for _ in range(times):
        ids.append(current_id(page))
        page.keyboard.press(keys[truth[ids[-1]]])
    return ids


def found(page):
    return int(page.locator("#found").inner_text().split()[0].replace(",", ""))


def test_page_opens_with_next_steps_and_says_that_it_quotes_documents(show, run):
    page = show(run.html())
    assert page.locator("h2").first.inner_text() == "What to do next"
    assert "a sample of 300 documents" in page.locator("header").inner_text()
    assert "“unicorn”" in page.locator(".steps").inner_text()
    assert "dead" in page.locator("#rule-table tr", has_text="unicorn").inner_text()
    assert f"{run.report['scores']['majority_accuracy']:.1%}" in page.inner_text("#headline")


def test_rules_sort_both_ways_with_unknown_figures_last(show, run):
    page = show(run.html())
    names = page.locator("#rule-table td .link")
    page.locator("#rule-table").get_by_role("button", name="Coverage").click()
    assert names.all_inner_texts() == ["garden", "orchard", "workshop", "unicorn"]
    page.locator("#rule-table").get_by_role("button", name="Coverage").click()
    assert names.all_inner_texts() == ["unicorn", "workshop", "orchard", "garden"]
    for _ in range(2):
        page.locator("#rule-table").get_by_role("button", name="Measured precision").click()
        assert names.all_inner_texts()[-1] == "unicorn"


def test_documents_filter_by_rule_class_kind_and_words(show, run, corpus):
    page, labels = show(run.html()), run.labels
    page.get_by_label("Rule", exact=True).select_option(label="workshop")
    fired = labels["rules"].str.contains("workshop")
    assert found(page) == fired.sum()
    assert "hammer" in page.locator("article").first.locator("mark").all_inner_texts()
    assert "workshop says tools" in page.locator("article .reason").first.inner_text()
    page.get_by_label("Class", exact=True).select_option(label="tools")
    assert found(page) == (fired & (labels["label"] == "tools")).sum()
    page.reload()
    page.get_by_label("Kind").select_option(label="Conflicting")
    assert found(page) == run.report["conflicted"] > 0
    page.get_by_label("Kind").select_option(label="Uncovered")
    page.get_by_label("Search").fill("MANGO")
    assert found(page) == ((labels["rules"] == "") & corpus["text"].str.contains("mango")).sum() > 0


def test_confusion_cell_and_conflict_open_their_documents(show, run, corpus):
    page = show(run.html())
    page.get_by_role("button", name="truly birds, labelled fruit").click()
    wanted = corpus.filter(pl.col("topic") == "birds", run.labels["label"] == "fruit")["id"]
    assert page.locator("article .id").all_inner_texts() == wanted.to_list() != []
    page.locator(".chip").click()
    assert found(page) == 300
    page.locator("#conflicts .bar-row").first.click()
    assert found(page) == run.report["conflicts"][0]["documents"]


def test_answers_survive_a_reload_and_an_edit_and_feed_gold(show, download, run, corpus, rules):
    page = show(run.html())
    start_review(page)
    ids = answer_truly(page, corpus, 5)
    page.reload()
    assert "Document 6 of 200" in page.inner_text("#review-card")
    start_review(page)
    ids += answer_truly(page, corpus, 7)
    page = show(freedive.fit(corpus, rules[:3]).html())
    rows = rows_of(path := download(page))
    assert [row["id"] for row in rows] == ids
    assert list(rows[0]) == ["id", "label", "picked"]
    assert [row["picked"] == "random" for row in rows] == pick(run.fitted).random[:12].tolist()

    again = freedive.fit(corpus, rules, gold=path)
    gold = again.labels.filter(pl.col("source") == "gold")
    assert (
        gold.select("id", "label").rows()
        == corpus.filter(pl.col("id").is_in(ids))["id", "topic"].rows()
    )
    assert again.report["scores"]["documents"] == sum(row["picked"] == "random" for row in rows) > 0
    page = show(again.html())
    assert "cross-validated" in page.inner_text("#scores")
    start_review(page)
    more = answer_truly(page, corpus, 2)
    assert not set(more) & set(ids)
    second = rows_of(download(page))
    assert sorted(map(str, second[:12])) == sorted(map(str, rows))
    assert [row["id"] for row in second[12:]] == more


def test_back_skip_and_clear(show, download, run):
    page = show(run.html())
    start_review(page)
    first = current_id(page)
    for key in ["1", "ArrowRight", "2", "ArrowLeft", "Delete", "ArrowLeft", "ArrowLeft", "3"]:
        page.keyboard.press(key)
    page.get_by_label("Search").press_sequentially("123")
    assert [(row["id"], row["label"]) for row in rows_of(download(page))] == [(first, "tools")]


def test_random_rows_are_a_first_part_of_one_draw(show, download, run, corpus, rules):
    draw = corpus["id"].gather(pick(run.fitted).drawn)
    earlier = corpus.filter(pl.col("id").is_in([draw[0], draw[20]]))
    gold = earlier.select("id", label="topic", picked=pl.lit("hard"))
    page = show(freedive.fit(corpus, rules, gold=gold).html())
    page.get_by_label("Search").fill(corpus.filter(id=draw[10])["text"].item())
    page.get_by_label("Your label").first.select_option(label="fruit")
    start_review(page)
    answer_truly(page, corpus, 10)
    picked = {row["id"]: row["picked"] for row in rows_of(download(page))}
    random = {key for key, how in picked.items() if how == "random"}
    assert len(random) > 1
    assert random == set(draw[: len(random)])
    assert (picked[draw[10]], picked[draw[20]]) == ("chosen", "hard")


def test_an_edited_gold_file_overrules_a_stored_answer(show, download, run, corpus, rules):
    page = show(run.html())
    start_review(page)
    key = current_id(page)
    page.keyboard.press("1")
    page = show(
        freedive.fit(corpus, rules, gold=pl.DataFrame({"id": key, "label": "tools"})).html()
    )
    assert [row["label"] for row in rows_of(download(page))] == ["tools"]


def test_too_much_gold_to_carry_is_said_and_downloads_apart(
    show, download, corpus, rules, monkeypatch
):
    monkeypatch.setattr(review, "MAX_CARRIED", 100)
    page = show(freedive.fit(corpus, rules, gold=corpus[:50].select("id", "topic")).html())
    assert "too many to carry" in page.inner_text("#review-tools")
    start_review(page)
    page.keyboard.press("1")
    path = download(page)
    assert (path.name, len(rows_of(path))) == ("gold-new.csv", 1)


def test_hostile_texts_and_names_stay_text(show, download):
    classes = ["=1+1", f'{HOSTILE},"']
    ids = ["=cmd|x", '"a,\nb"', "__proto__", HOSTILE, "-5", "'@é😀"]
    texts = [f"{word} {HOSTILE} \u2028\x00" for word in ("yes", "no") * 3]
    frame = pl.DataFrame(
        {"@id": ids, "text": texts, "truth": classes * 3, HOSTILE: [HOSTILE, "x"] * 3}
    )
    rules = [
        KeywordRule(HOSTILE, classes[1], ["no"]),
        RegexRule("<b>", classes[0], "yes </script>"),
        KeywordRule(f"dead {HOSTILE}", classes[0], ["never"]),
    ]
    page = show(freedive.fit(frame, rules, id="@id", truth="truth").html())
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    for where in ("#rule-table", "#shares", "#confusion", "#review-card", "article .text"):
        assert HOSTILE in page.locator(where).first.text_content()
    assert page.locator("mark").first.inner_text() == "yes </script>"
    start_review(page)
    for key in "121212":
        page.keyboard.press(key)
    path = download(page)
    cells = [cell for row in rows_of(path) for cell in (*row, *row.values()) if cell != "-5"]
    assert not any(cell.startswith(("=", "@", "+", "-")) for cell in cells)
    labels = freedive.label(frame, rules, id="@id", gold=path)
    assert labels["source"].to_list() == ["gold"] * 6
    assert labels["label"].value_counts()["count"].to_list() == [3, 3]


def test_multilabel_review_writes_sets_and_none(show, download, corpus, rules):
    page = show(freedive.fit(corpus, rules, truth="topic", multilabel=True).html())
    start_review(page)
    for key in ["3", "1", "2", "2", "Enter", "Enter"]:
        page.keyboard.press(key)
    path = download(page)
    assert [row["label"] for row in rows_of(path)] == ["birds|tools", "none"]
    labels = freedive.label(corpus, rules, gold=path, multilabel=True).filter(source="gold")
    assert sorted(labels["label"]) == ["", "birds|tools"]
    missed = page.locator("#class-scores tr", has_text="birds").locator(".link").first
    missed.click()
    assert found(page) == int(missed.inner_text())


def test_many_classes_are_typed_and_fit_a_phone(show, download, make_corpus):
    topics = {f"class_number_{c}": [f"word{c}", f"term{c}"] for c in range(77)}
    rules = [KeywordRule(f"rule_{name}", name, words[:1]) for name, words in topics.items()]
    page = show(freedive.fit(make_corpus(500, topics), rules, truth="topic").html())
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    start_review(page)
    page.keyboard.type("Class_number_7\nnum 42\n")
    assert [row["label"] for row in rows_of(download(page))] == [
        "class_number_7",
        "class_number_42",
    ]


@pytest.mark.parametrize("sandbox", ["", 'sandbox="allow-scripts allow-downloads" '])
def test_works_in_a_notebooks_frame(show, download, run, sandbox):
    page = show(run._repr_html_().replace("<iframe ", f"<iframe {sandbox}"))
    frame = page.frame_locator("iframe")
    start_review(frame)
    page.keyboard.press("2")
    assert [row["label"] for row in rows_of(download(page, frame))] == ["fruit"]
    assert ("cannot keep" in frame.locator("#review-tools").inner_text()) == bool(sandbox)


def test_page_is_bounded_and_every_cell_and_rule_has_documents(make_corpus, rules):
    frame = make_corpus(4_000).with_columns(
        pl.col("text") + " " + "<" * 1_000, pl.col("id") + "." * 1_000
    )
    frame[3_999, "text"], frame[3_998, "topic"] = "a unicorn", "fruit"
    run = freedive.fit(frame, rules, truth="topic")
    html = run.html()
    assert len(html.encode()) < 5_000_000
    shown = json.loads(html.split('id="data">')[1].split("</script>")[0])["documents"]
    assert {vote[0] for votes in shown["votes"] for vote in votes} == {0, 1, 2, 3}
    cells = {(t[0], g[0]) for t, g in zip(shown["truth"], shown["guess"], strict=True)}
    assert len(cells) == len(run.report["scores"]["confusion"])


def test_only_a_document_in_view_is_labelled_and_once(show, run):
    page = show(run.html())
    page.evaluate("scrollTo(0, document.getElementById('review-card').offsetTop - innerHeight + 9)")
    page.keyboard.press("1")
    assert "0 new labels" in page.inner_text("#review-tools")
    start_review(page)
    assert current_id(page) not in page.inner_text("#review-card")
    page.locator(".choices button").first.dblclick()
    assert "1 new label." in page.inner_text("#review-tools")


def test_a_removed_label_stays_removed_and_two_tabs_agree(show, download, run, corpus, rules):
    page = show(run.html())
    (other := page.context.new_page()).goto(page.url)
    start_review(page)
    ids = answer_truly(page, corpus, 3)
    other.get_by_text("3 new labels").wait_for()
    gold = pl.read_csv(download(page)).filter(pl.col("id") != ids[0])
    page = show(freedive.fit(corpus, rules, gold=gold).html())
    assert {row["id"] for row in rows_of(download(page))} == set(ids[1:])
    page.get_by_label("Kind").select_option(label="Gold")
    gone = page.locator("article .id").first.inner_text()
    page.get_by_label("Your label").first.select_option(label="Remove my label")
    assert {row["id"] for row in rows_of(download(page))} == set(ids[1:]) - {gone}


def test_a_rule_shows_its_definition_and_back_returns(show, run):
    page = show(run.html())
    opener = page.locator("#rule-table").get_by_role("button", name="workshop")
    opener.press("Enter")
    assert "keywords: hammer" in page.inner_text("#definitions")
    assert set(page.locator("article mark:not(.muted)").all_inner_texts()) == {"hammer"}
    assert page.locator("article mark.muted").count() > 0
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.ariaLabel") == "Search"
    page.go_back()
    page.get_by_text("300 documents found").wait_for()
    assert opener.evaluate("node => node === document.activeElement")


def test_a_calibration_column_opens_what_it_counts(show, corpus, rules):
    run = freedive.fit(corpus, rules, gold=corpus.sample(40, seed=0).select("id", label="topic"))
    page = show(run.html())
    page.locator("#calibration .plot button").last.click()
    assert found(page) == run.report["scores"]["calibration"][-1]["documents"]


def test_a_search_is_marked_and_several_labels_are_corrected(show, download, corpus, rules):
    page = show(freedive.fit(corpus, rules, multilabel=True).html())
    page.get_by_label("Search").fill("My apple")
    first = page.locator("article").first
    assert "".join(first.locator("mark.sought").all_inner_texts()).startswith("my apple")
    first.get_by_label("Your label").select_option(label="Add tools")
    assert "Your label: fruit, tools" in first.inner_text()
    assert [row["label"] for row in rows_of(download(page))] == ["fruit|tools"]


@pytest.mark.parametrize(("by", "chart"), [("year", "polygon"), ("shelf", ".range")])
def test_shares_are_drawn_by_group_and_the_page_is_accessible(
    show, corpus, rules, inaccessible, by, chart
):
    frame = corpus.with_columns(year=2020 + pl.int_range(pl.len()) % 4)
    page = show(freedive.fit(frame, rules, by=by).html())
    assert "the labels' own" in page.inner_text("#shares")
    assert page.locator(f"#groups {chart}").count() == 0
    gold = frame.sample(100, seed=0).select("id", label="topic")
    page = show(freedive.fit(frame, rules, gold=gold, by=by, precision=0.7).html())
    assert page.locator(f"#groups {chart}").count() >= 3
    assert "are sure" in page.inner_text("#trade-off")
    assert inaccessible(page) == []


@pytest.mark.skipif(
    not shutil.which("firefox-esr"), reason="On Debian: apt-get install firefox-esr"
)
def test_firefox_keeps_the_answers_of_a_file(run, tmp_path):
    from marionette_driver.marionette import Marionette

    run.save(tmp_path)
    firefox = Marionette(
        bin=shutil.which("firefox-esr"), headless=True, gecko_log=str(tmp_path / "log")
    )
    try:
        firefox.start_session()
        for answers in ("0 new labels", "1 new label.", "2 new labels"):
            firefox.navigate((tmp_path / "report.html").as_uri())
            assert answers in firefox.find_element("id", "review-tools").text
            firefox.find_element("css selector", ".choices button").click()
            firefox.navigate("about:blank")
    finally:
        firefox.cleanup()
