"""`split` and `keep`."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import freedive
from freedive import InputError, KeywordRule
from freedive.corpus.passages import SPLITS, find_passages

RULES = [KeywordRule("money", "billing", ["refund"]), KeywordRule("post", "delivery", ["parcel"])]
TEXTS = ["A refund.\n\nMy parcel. Où?", "", "The refund\nwraps.\n    Its parcel.\fA parcel."]
CORPUS = pl.DataFrame({"id": ["a", "b", "c"], "Body": TEXTS, "label": [1, 2, 3]})


@pytest.mark.parametrize("split", SPLITS)
@given(st.lists(st.text("aÉ😀。.;\n\f \t", max_size=30), max_size=4))
def test_passages_hold_every_character_but_white_space_once(split, texts):
    passages = find_passages(pl.Series(texts, dtype=pl.String), split)
    for row, text in enumerate(texts):
        parts = [text[start:end] for _, _, start, end in passages[passages[:, 0] == row]]
        assert parts and "".join("".join(parts).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("split", "counts"), [("paragraphs", [2, 1, 3]), ("sentences", [3, 1, 3]), ("pages", [1, 1, 2])]
)
def test_the_outputs_of_passages(split, counts, tmp_path, monkeypatch):
    monkeypatch.setattr("freedive.pipeline.local.CHUNK_ROWS", 2)
    labels = freedive.label(CORPUS, RULES, tmp_path, split=split)
    assert labels.columns[:6] == ["id", "passage", "start", "end", "text", "label"]
    assert labels["passage"].to_list() == [n + 1 for count in counts for n in range(count)]
    for id, start, end, text in labels["id", "start", "end", "text"].rows():
        assert TEXTS["abc".index(id)][start:end] == text
    documents = pl.read_csv(tmp_path / "documents.csv")
    assert documents.columns == ["id", "passages", "billing", "delivery"]
    assert documents["passages"].to_list() == counts
    assert documents["billing"].sum() == (labels["label"] == "billing").sum()
    assert_frame_equal(freedive.predict(tmp_path, CORPUS)[:, :5], labels[:, :5])
    freedive.label(CORPUS, RULES, tmp_path)
    assert not (tmp_path / "documents.csv").exists()


def test_a_users_own_documents_file_is_left_alone(tmp_path):
    CORPUS.write_csv(tmp_path / "documents.csv")
    freedive.label(tmp_path / "documents.csv", RULES, tmp_path)
    with pytest.raises(InputError, match="both an input and an output"):
        freedive.label(tmp_path / "documents.csv", RULES, tmp_path, split="pages")


def test_equal_documents_without_ids_are_counted_apart():
    run = freedive.fit(pl.Series([TEXTS[0]] * 2), RULES, split="paragraphs", multilabel=True)
    assert run.documents.drop("id").rows() == [(2, 1, 1)] * 2


def test_gold_labels_name_passages():
    gold = pl.DataFrame({"id": ["c"], "passage": [2], "label": ["billing"]})
    labels = freedive.label(CORPUS.to_pandas(), RULES, gold=gold, split="paragraphs")
    assert labels[labels["source"] == "gold"]["text"].to_dict() == {2: "Its parcel."}
    with pytest.raises(InputError, match="no column 'passage'"):
        freedive.label(CORPUS, RULES, gold=gold.drop("passage"), split="paragraphs")


def test_kept_columns(write, tmp_path):
    assert freedive.label(CORPUS, RULES, keep="text")["text"].to_list() == TEXTS
    assert freedive.label(CORPUS, RULES, keep="all").columns[-2:] == ["Body", "label_input"]
    path = write("a.csv", "text,price\nrefund,2.10\nparcel,3.00\n")
    assert freedive.label(path, RULES, keep="Price, text")["price"].to_list() == ["2.10", "3.00"]
    freedive.label(CORPUS.with_columns(tags=["é", "b"]), RULES, tmp_path, keep=["tags"])
    assert json.loads(pl.read_csv(tmp_path / "labels.csv")["tags"][0]) == ["é", "b"]


def test_long_documents_get_advice():
    corpus = pl.Series(["refund " * 9_000, "parcel"])
    assert "--split" in freedive.fit(corpus, RULES).report["notes"][0]


def choice(name, **more):
    return [{"result": [{"value": {"choices": [name]}}], **more}]


EXPORTS = {
    "doccano": [
        {"id": 2, "text": "first", "label": ["delivery"], "Comments": []},
        {"id": 1, "text": "a refund", "label": [], "Comments": []},
    ],
    "prodigy": [
        {"text": "first", "accept": ["delivery"], "answer": "accept", "options": [{"id": "a"}]},
        {"text": "a refund", "accept": ["delivery"], "answer": "reject", "options": [{"id": "a"}]},
    ],
    "studio": [
        {"id": 2, "data": {"text": "first"}, "annotations": choice("delivery")},
        {"id": 1, "data": {"text": "a refund"}, "annotations": choice("x", was_cancelled=True)},
        {"id": 3, "data": {"text": "a parcel"}, "annotations": []},
    ],
}


@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("tool", EXPORTS)
def test_an_annotation_tools_export_is_gold_as_it_is(write, tool, multilabel):
    corpus = pl.DataFrame({"id": [1, 2, 3], "Body": ["first", "a refund", "a parcel"]})
    gold = write("gold.jsonl", "\n".join(map(json.dumps, EXPORTS[tool])))
    labels = freedive.label(corpus, RULES, gold=gold, multilabel=multilabel)
    assert labels.filter(source="gold")["id", "label"].rows() == [("1", "delivery")]
