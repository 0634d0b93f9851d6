import polars as pl
import pytest

import freedive
from freedive import InputError, KeywordRule
from freedive.pipeline import sampling


def gold_rows(labels):
    return labels.filter(pl.col("source") == "gold").select(labels.columns[:3]).rows()


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("id,label\n00002,cat\n00001,bee\n00003,\n", "utf-8"),
        ("ID ; Label\r\n00002; CAT \r\n00001;Bee\r\n00001;bee\r\n00003;-1\r\n", "utf-8-sig"),
        ("verdict\tid\ncat\t00002\nbee\t00001\n", "utf-16"),
        ("id,note,label,picked\n00002,x,cat,random\n00001,y,bee,hard\n", "cp1252"),
    ],
)
def test_a_gold_file_joins_on_the_id(topics, write, content, encoding):
    labels = freedive.label(*topics(100), gold=write("gold.csv", content, encoding))
    assert gold_rows(labels) == [("00001", "bee", 1), ("00002", "cat", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,label\n32,ant\n00001,ant\n", "match no document: '32'"),
        ("id,label\n00001,aunt\n", "id '00001': 'aunt' is not a class.*mean 'ant'"),
        ("id,label\n00001,ant\n00001,bee\n", "two different labels to '00001'"),
        ("id,label\n,ant\n", "match no document: ''"),
        ("key,label\n00001,ant\n", "columns are 'key', 'label'"),
        ("id,a,b\n00001,ant,ant\n", "'label'"),
    ],
)
@pytest.mark.parametrize("role", ["gold", "truth"])
def test_a_file_that_does_not_fit_is_refused(topics, write, content, message, role):
    with pytest.raises(InputError, match=rf"known\.csv.*{message}"):
        freedive.label(*topics(100), **{role: write("known.csv", content)})


def test_neither_a_column_nor_a_file(topics):
    with pytest.raises(InputError, match=r"'kinds' is neither.*'id', 'text', 'kind'"):
        freedive.label(*topics(100), truth="kinds")


def test_a_column_that_a_spreadsheet_made_floats(write):
    corpus = write("c.csv", "id,text,y\na,red,1.0\nb,blue,\nc,red blue,0\n")
    rules = [KeywordRule("red", "1", ["red"]), KeywordRule("blue", "0", ["blue"])]
    assert gold_rows(freedive.label(corpus, rules, gold="Y")) == [("a", "1", 1), ("c", "0", 1)]


def test_formulas_are_escaped_and_join_again(tmp_path):
    ids = ["=1+1", "'=1+1", "@x", "-5", "0032"]
    frame = pl.DataFrame({"key": ids, "text": ["red", "blue", "red", "blue", "red"]})
    rules = [KeywordRule("=red", "+1", ["red"]), KeywordRule("blue", "@b", ["blue"])]
    first = freedive.label(frame, rules, tmp_path / "a", id="key")
    cells = pl.read_csv(tmp_path / "a/labels.csv", infer_schema=False).select(
        "key", "label", "rules"
    )
    assert not any(cell.startswith(("=", "@")) for row in cells.rows() for cell in row)
    again = freedive.label(frame, rules, id="key", gold=tmp_path / "a/labels.csv")
    assert gold_rows(again) == [(key, name, 1) for key, name in first.select("key", "label").rows()]


def test_gold_follows_its_document_when_a_corpus_with_no_ids_is_sorted(topics):
    frame, rules = topics(100)
    frame = frame.drop("id")
    gold = freedive.label(frame, rules)[:1].select("id", label=pl.lit("cat"))
    assert freedive.label(frame.reverse(), rules, gold=gold)["source"].index_of("gold") == 99


@pytest.mark.parametrize("picked", [None, "random"])
def test_gold_that_is_no_random_draw_gives_no_score_and_says_why(topics, picked):
    frame, rules = topics(600)
    frame = frame.sample(fraction=1, shuffle=True, seed=0)
    gold = frame.filter(kind="bee").gather_every(10)[:20].select("id", "kind")
    gold = gold.with_columns(picked=pl.lit(picked)) if picked else gold
    run = freedive.fit(frame, rules, gold=gold)
    assert (run.report["gold"], run.report["random_gold"], run.report["scores"]) == (20, 0, None)
    for shown in (freedive.report.as_text(run.report), run.html()):
        assert "not taken as a random draw: all of them have the same class" in shown


def test_one_answer_for_many_copies_is_scored_once(topics, monkeypatch):
    frame, rules = topics(600)
    frame = frame.drop("id").sample(fraction=1, shuffle=True, seed=0)
    corpus, gold = pl.concat([frame, *[frame[:1]] * 96]), frame[:30]
    for most in (sampling.MAX_DOCUMENTS, 300):
        monkeypatch.setattr(sampling, "MAX_DOCUMENTS", most)
        report = freedive.fit(corpus, rules, gold=gold).report
        assert (report["gold"], report["random_gold"]) == (126, 30)


def test_copies_do_not_narrow_an_interval(topics):
    frame, rules = topics(300)
    once, tenfold = (
        freedive.fit(pl.concat([frame.drop("id")] * times), rules, truth="kind").report
        for times in (1, 10)
    )
    assert tenfold["scores"]["documents"] == 3000
    interval = tenfold["rules"][0]["precision_interval"]
    assert interval == pytest.approx(once["rules"][0]["precision_interval"])
    interval = tenfold["scores"]["accuracy_interval"]
    assert interval == pytest.approx(once["scores"]["accuracy_interval"], abs=0.01)


def test_a_label_that_was_rejected_in_prodigy_is_unknown(topics, write):
    line = '{{"id": "0000{}", "label": "cat", "answer": "{}"}}\n'
    content = "".join(line.format(*row) for row in enumerate(["reject", "accept", "ignore"]))
    labels = freedive.label(*topics(100), gold=write("gold.jsonl", content))
    assert gold_rows(labels) == [("00001", "cat", 1)]


def test_the_report_names_the_values_of_only_the_columns_asked_for(topics):
    frame, rules = topics(100)
    frame = frame.with_columns(email=pl.format("user{}@example.org", pl.int_range(100) % 45))
    for by in (None, "Email"):
        run = freedive.fit(frame, rules, truth="kind", by=by)
        assert ("@example" in str(run.report)) == ("@example" in run.html()) == bool(by)
    with pytest.raises(InputError, match="emial"):
        freedive.fit(frame, rules, truth="kind", by="emial")
