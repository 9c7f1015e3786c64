"""Stored names outlive the fields that they came from, and no column is lost in silence."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.storage.state import State
from ecsphys.world.saving import columns, file

HERE = Path(__file__).parent
load = runpy.run_path(HERE / "collapse.py", run_name="collapse")["load"]
LATEST = HERE / f"version-{file.VERSION}.save"


def rewritten(path, edit):
    objects, stored, _ = file.read(LATEST)
    edit(stored)
    path.write_bytes(file.pack(objects, stored))
    return path


@pytest.mark.parametrize("version", range(1, file.VERSION + 1))
def test_loading_and_saving_gives_every_column_back(version, tmp_path):
    _, before, _ = file.read(HERE / f"version-{version}.save")
    load(HERE / f"version-{version}.save").save(tmp_path / "again")
    _, after, _ = file.read(tmp_path / "again")
    assert before.keys() == {name for name in after if columns.ADDED_IN.get(name, 1) <= version}
    changed = [name for name in before if not np.array_equal(before[name], after[name])]
    assert not changed


def test_format_1_has_its_244_columns_in_their_own_types():
    _, old, _ = file.read(HERE / "version-1.save")
    new = columns.columns_of(State())
    assert len(old) == 244
    for name, column in old.items():
        assert new[name].dtype.kind == column.dtype.kind, name
        assert new[name].itemsize >= column.itemsize, name
        assert new[name].shape[1:] == column.shape[1:], name


def test_each_entry_of_the_name_table_renames_a_column(monkeypatch):
    names = list(columns.columns_of(State()))
    for field in list(columns.STORED_AS):
        with monkeypatch.context() as patch:
            patch.setitem(columns.STORED_AS, field, "other")
            assert list(columns.columns_of(State())) != names, field


def test_a_file_that_lacks_any_column_is_refused_by_its_name(tmp_path):
    for name in file.read(LATEST)[1]:
        path = rewritten(tmp_path / "world", lambda stored, name=name: stored.pop(name))
        with pytest.raises(ep.SaveError, match=rf"lacks the column {name}\)"):
            load(path)


def test_a_column_that_no_field_takes_is_refused(tmp_path):
    path = rewritten(tmp_path / "world", lambda stored: stored.update({"world.wind": np.ones(1)}))
    with pytest.raises(ep.SaveError, match=r"unknown column, world\.wind"):
        load(path)


def test_a_column_from_a_later_version_starts_at_zero(tmp_path, monkeypatch):
    path = rewritten(tmp_path / "world", lambda stored: stored.pop("world.gravity"))
    monkeypatch.setitem(columns.ADDED_IN, "world.gravity", file.VERSION + 1)
    assert load(path).gravity == (0, 0)


def test_a_pickle_that_lacks_a_column_is_refused():
    data = pickle.dumps(ep.World()).replace(b"world.gravity", b"world.levitat")
    with pytest.raises(ep.EcsphysError, match="column"):
        pickle.loads(data)
