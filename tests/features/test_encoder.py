"""Embeddings from the real MiniLM, which is fetched once into the Hugging Face cache."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import polars as pl
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given, settings
from hypothesis import strategies as st

from freedive.errors import InputError
from freedive.features import Encoder, embed, encoder, encoder_fingerprint
from freedive.features.encoder_files import find_encoder

MODEL = "Xenova/all-MiniLM-L6-v2"
TEXTS = ["This is an example sentence", "Each sentence is converted", "A cat", "A dog", "", "猫"]


@pytest.fixture
def folder(tmp_path):
    """A local copy of the model, without the settings that sentence-transformers saves."""
    files = find_encoder(MODEL)
    (tmp_path / "model.onnx").symlink_to(files.graph)
    (tmp_path / "tokenizer.json").symlink_to(files.folder / "tokenizer.json")
    return tmp_path


def set_pooling(folder, settings):
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling/config.json").write_text(json.dumps(settings))


def test_vectors_are_those_of_sentence_transformers():
    vectors = embed(TEXTS, MODEL)
    assert (vectors.shape, vectors.dtype) == ((6, 384), np.float32)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    expected = [[0.067657, 0.063496, 0.048713], [0.086439, 0.102763, 0.005395]]
    np.testing.assert_allclose(vectors[:2, :3], expected, atol=1e-5)


@settings(max_examples=10)
@given(st.lists(st.sampled_from(TEXTS) | st.text(max_size=20), min_size=1, max_size=8))
def test_a_vector_does_not_depend_on_its_batch(texts):
    alone = np.vstack([embed([text], MODEL) for text in texts])
    np.testing.assert_allclose(embed(texts, MODEL), alone, atol=1e-6)


def test_blocks_keep_the_order(monkeypatch):
    expected = embed(TEXTS * 2, MODEL)
    monkeypatch.setattr(encoder, "BLOCK_TEXTS", 2)
    np.testing.assert_allclose(embed(TEXTS * 2, MODEL), expected, atol=1e-6)


def test_a_dynamically_quantised_model_does_not_depend_on_its_batch(folder):
    (folder / "model.onnx").unlink()
    (folder / "model.onnx").symlink_to(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))
    np.testing.assert_allclose(embed(TEXTS, folder)[2], embed(["A cat"], folder)[0], atol=1e-6)


@pytest.mark.parametrize("column", [pl.Series, lambda texts: pd.Series(texts, index=[1, 0])])
def test_columns_with_missing_texts(column):
    np.testing.assert_array_equal(embed(column(["a", None]), MODEL), embed(["a", ""], MODEL))


def test_no_texts():
    assert embed([], MODEL).shape == (0, 384)


def test_long_texts_are_cut_where_the_model_was_trained_to():
    head = "word " * 253
    cat, dog, longer = embed([head + "cat", head + "dog", head + "cat dog" * 10**5], MODEL)
    assert not np.allclose(cat, dog, atol=1e-5)
    np.testing.assert_allclose(cat, longer, atol=1e-6)


def test_a_folder_equals_the_name_until_its_settings_change(folder):
    assert encoder_fingerprint(folder) == encoder_fingerprint(MODEL)
    np.testing.assert_array_equal(embed(TEXTS, str(folder)), embed(TEXTS, MODEL))
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 3}')
    assert encoder_fingerprint(folder) != encoder_fingerprint(MODEL)
    np.testing.assert_allclose(embed(["cat dog"], folder), embed(["cat"], MODEL), atol=1e-6)


def test_pooling_follows_the_model(folder):
    set_pooling(folder, {"pooling_mode_mean_tokens": False, "pooling_mode_cls_token": True})
    first_token = embed(TEXTS, folder)
    assert not np.allclose(first_token, embed(TEXTS, MODEL), atol=0.01)
    set_pooling(folder, {"pooling_mode": "cls"})
    np.testing.assert_array_equal(embed(TEXTS, folder), first_token)
    set_pooling(folder, {"pooling_mode": "median"})
    with pytest.raises(InputError, match="median"):
        embed(TEXTS, folder)


def test_a_model_without_onnx_names_one_that_has(tmp_path):
    with pytest.raises(InputError, match=f"nor an ONNX file.*{MODEL}"):
        embed(TEXTS, tmp_path)


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json"])
def test_a_damaged_file_is_reported(folder, name):
    (folder / name).unlink()
    (folder / name).write_text("half a download")
    with pytest.raises(InputError, match="do not load"):
        embed(TEXTS, folder)


def test_a_missing_folder_is_reported(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        embed(TEXTS, str(tmp_path / "gone"))


ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"


def test_a_model_with_only_weights_runs_on_sentence_transformers():
    np.testing.assert_allclose(embed(TEXTS, ORIGINAL), embed(TEXTS, MODEL), atol=1e-4)


@pytest.mark.parametrize("modes", [("cls", "mean"), ("max", "weightedmean", "lasttoken")])
def test_several_poolings_are_joined_as_sentence_transformers_does(folder, modes):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(ORIGINAL)
    model[1] = type(model[1])(384, pooling_mode=modes)
    (folder / "1_Pooling").mkdir()
    model[1].save(str(folder / "1_Pooling"))
    np.testing.assert_allclose(embed(TEXTS, folder), model.encode(TEXTS), atol=1e-4)


def test_a_name_is_pinned_to_its_revision_and_its_files(folder):
    named = Encoder.of(MODEL)
    assert len(named.revision) == 40
    assert Encoder.of(f"{MODEL}@{named.revision}").fingerprint == named.fingerprint
    moved = named.moved_to(folder)
    assert moved.is_intact()
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 7}')
    assert not moved.is_intact()
    with pytest.raises(InputError, match="not the one that was fitted"):
        moved.embed(TEXTS)


@pytest.mark.parametrize(("status", "tries"), [(503, 3), (403, 1)])
def test_a_failing_hub_is_named_and_a_cached_encoder_needs_none(status, tries):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(status)

        def log_message(self, *_):
            pass

    find_encoder(MODEL)
    code = f"from freedive.features import embed; embed(['a'], {MODEL!r}); embed(['a'], 'no/one')"
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {**os.environ, "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
        server.shutdown()
    assert str(status) in done.stderr.decode().splitlines()[-1]
    assert [path for path in asked if "models" in path] == ["/api/models/no/one"] * tries
