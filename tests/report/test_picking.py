import numpy as np
import polars as pl
import pytest

import freedive
from freedive.report import pick
from freedive.report.picking import draw_order


def test_draw_is_uniform_over_the_corpus_whatever_the_weights():
    weights = np.repeat([1.0, 9.0], 20_000)  # the first half of the sample is a tenth of the corpus
    first = draw_order(pl.DataFrame({"id": np.arange(40_000).astype(str)}), weights)[:4_000]
    assert np.mean(first < 20_000) == pytest.approx(0.1, abs=0.015)
    assert np.mean(first[first >= 20_000]) == pytest.approx(30_000, abs=300)


def test_draw_ignores_the_order_of_rows_and_takes_each_id_once():
    ids = pl.DataFrame({"id": [*"abcdefgh", *"aaaa"]})
    drawn = [
        frame[draw_order(frame, np.ones(12))]["id"].to_list() for frame in (ids, ids.reverse())
    ]
    assert drawn[0] == drawn[1]
    assert sorted(drawn[0]) == [*"abcdefgh"]


def test_list_has_no_gold_or_repeated_row_and_its_hard_rows_are_harder(make_corpus, rules):
    corpus = make_corpus(1_000)
    fitted = freedive.fit(corpus, rules, gold=corpus[:50].select("id", "topic")).fitted
    review = pick(fitted, 60)
    assert len(set(review.rows)) == 60
    assert review.rows.min() >= 50
    assert 0 < review.random[:10].sum() < 10
    confidence = fitted.sample.confidence[review.rows]
    assert confidence[~review.random].mean() < confidence[review.random].mean()


@pytest.mark.parametrize("left", [0, 1, 5])
def test_list_is_as_long_as_the_documents_left(corpus, rules, left):
    fitted = freedive.fit(corpus, rules, gold=corpus[left:].select("id", "topic")).fitted
    assert sorted(pick(fitted).rows) == list(range(left))
