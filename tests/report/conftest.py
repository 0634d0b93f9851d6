import numpy as np
import polars as pl
import pytest

import freedive
from freedive import KeywordRule

TOPICS = {
    "fruit": ["apple", "pear", "plum", "cherry", "mango", "melon"],
    "tools": ["hammer", "saw", "drill", "wrench", "chisel", "pliers"],
    "birds": ["robin", "crow", "finch", "heron", "swift", "wren"],
}
FILLER = ["the", "a", "some", "my", "old", "new", "big", "small", "here", "today"]


@pytest.fixture(scope="session")
def topics():
    return TOPICS


@pytest.fixture(scope="session")
def make_corpus():
    """Documents with three words of their topic, and sometimes one of another."""

    def make(size=300, topics=TOPICS, seed=0):
        rng, names = np.random.default_rng(seed), list(topics)
        stray = [word for words in topics.values() for word in words]
        rows = []
        for row in range(size):
            name = names[rng.integers(len(names))]
            words = [*rng.choice(topics[name], 3), *rng.choice(FILLER, 3)]
            words += [rng.choice(stray)] * (rng.random() < 0.3)
            rows.append((f"doc{row}", " ".join(rng.permutation(words)), name, "ab"[row % 2]))
        return pl.DataFrame(rows, schema=["id", "text", "topic", "shelf"], orient="row")

    return make


@pytest.fixture(scope="session")
def corpus(make_corpus):
    """A tenth of the true labels defy the text, so that the model makes mistakes."""
    frame = make_corpus()
    flipped = pl.int_range(pl.len()) % 10 == 0
    return frame.with_columns(topic=pl.when(flipped).then(pl.lit("birds")).otherwise("topic"))


@pytest.fixture(scope="session")
def rules():
    return [
        KeywordRule("orchard", "fruit", ["apple", "pear"]),
        KeywordRule("workshop", "tools", ["hammer"]),
        KeywordRule("garden", "birds", ["robin", "crow", "finch"]),
        KeywordRule("unicorn", "birds", ["unicorn"]),
    ]


@pytest.fixture(scope="session")
def run(corpus, rules):
    return freedive.fit(corpus, rules, truth="topic", by="shelf", cache=False)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page from a file. The test fails if it makes a request, an error or a dialog."""
    context, trouble = browser.new_context(offline=True), []
    path = tmp_path / "report.html"
    context.on("request", lambda r: r.url == path.as_uri() or trouble.append(r.url))
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on("console", lambda message: trouble.append(message.text))
    context.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page = context.new_page()

    def open_page(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert trouble == []


@pytest.fixture
def download(tmp_path):
    """Download the review's labels, and return the file."""

    def save(page, frame=None):
        with page.expect_download() as started:
            (frame or page).get_by_role("button", name="Download gold labels").click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    return save
