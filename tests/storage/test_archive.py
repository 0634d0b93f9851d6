import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from freedive import InputError, storage
from freedive.storage import archive

PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    lambda inner: (
        st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=8,
)


def rewrite(path, **members):
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()} | members
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in members.items():
            new.writestr(name, content)


@pytest.fixture
def saved(tmp_path):
    storage.save(tmp_path / "file", "Thing", {"values": np.arange(6).reshape(2, 3).T})
    return tmp_path / "file"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(PLAIN)
def test_plain_data_comes_back_as_it_was(tmp_path, value):
    storage.save(tmp_path / "file", "Thing", {"value": value})
    assert repr(storage.load(tmp_path / "file", "Thing", dict)["value"]) == repr(value)


def test_arrays_come_back(saved):
    assert storage.load(saved, "Thing", dict)["values"].tolist() == [[0, 3], [1, 4], [2, 5]]


def test_no_cut_or_changed_byte_is_misread(saved):
    whole = saved.read_bytes()
    for position in range(len(whole)):
        changed = bytearray(whole)
        changed[position] ^= 0x41
        for content in (whole[:position], changed):
            saved.write_bytes(content)
            try:
                values = storage.load(saved, "Thing", dict)["values"]
            except InputError as error:
                assert str(saved) in str(error)
            else:
                assert values.tolist() == [[0, 3], [1, 4], [2, 5]]


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_nothing_in_a_file_runs(saved, tmp_path):
    buffer = io.BytesIO()
    np.save(buffer, np.array([Touches(tmp_path / "ran")]))
    rewrite(saved, **{"0.npy": buffer.getvalue()})
    with pytest.raises(InputError, match="damaged"):
        storage.load(saved, "Thing", dict)
    saved.write_bytes(pickle.dumps(Touches(tmp_path / "ran")))
    with pytest.raises(InputError, match="pickle"):
        storage.load(saved, "Thing", dict)
    assert not (tmp_path / "ran").exists()


def test_another_kind_and_a_newer_version_are_named(saved):
    with pytest.raises(InputError, match="holds 'Thing'"):
        storage.load(saved, "Other", dict)
    rewrite(saved, **{archive.MANIFEST: json.dumps({"version": 99})})
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        storage.load(saved, "Thing", dict)


def test_a_small_file_cannot_ask_for_much_memory(saved):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    rewrite(saved, **{"0.npy": header.getvalue()})
    with pytest.raises(InputError, match="damaged"):
        storage.load(saved, "Thing", dict)
    rewrite(saved, **{"0.npy": bytes(100 * 2**20)})
    with pytest.raises(InputError, match="unpacks to"):
        storage.load(saved, "Thing", dict)
