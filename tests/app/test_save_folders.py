import platformdirs
import pytest

import ecsphys as ep

ALIKE = ["C++ Quest", "C# Quest", "C Quest", "C-Quest", "C Quest?"]


@pytest.fixture
def folder_of(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_: tmp_path)
    return lambda title: ep.Game(lambda scene: None, title=title).save_folder


def test_each_title_has_its_own_folder(folder_of):
    titles = [*ALIKE, "!!!", "???", "game", "long " * 80 + "a", "long " * 80 + "b", "../up"]
    for title in titles:
        assert not any(folder_of(title).iterdir())
        (folder_of(title) / "slot").write_text(title)
    assert [(folder_of(title) / "slot").read_text() for title in titles] == titles


def test_what_release_1_saved_is_still_found(folder_of, tmp_path):
    (old := tmp_path / "c-quest" / "slots").mkdir(parents=True)
    (old / "1").write_text("old")
    assert folder_of("C Quest") == old.parent
    for title in ALIKE[:2]:
        assert (folder_of(title) / "slots/1").read_text() == "old"
        (folder_of(title) / "slots/1").write_text(title)
    assert [(folder_of(title) / "slots/1").read_text() for title in ALIKE[:2]] == ALIKE[:2]
