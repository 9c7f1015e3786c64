"""Whatever we write replaces the old file whole, or leaves it."""

import errno
import os
import stat
import sys
from contextlib import suppress

import pytest

import ecsphys as ep
from ecsphys import files
from ecsphys.bench.chart import draw_ratios
from ecsphys.cli import main

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and devices")


def screenshot(path):
    with ep.Playtest(ep.Game(lambda scene: None, size=(16, 16))) as play:
        play.screenshot(path)


WRITERS = {
    "slot": lambda path: ep.World().save(path),
    "run.json": lambda path: ep.Recording("Game", 7).save(path),
    "beep.wav": lambda path: ep.Sound.tone(440, 0.01).save(path),
    "shot.png": screenshot,
    "chart.svg": lambda path: draw_ratios({"pile": {"ecsphys": 1.0, "pyb2d3": 2.0}}, path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_write_that_fails_halfway_leaves_the_old_file(
    tmp_path, monkeypatch, request, name, mishap
):
    if name.endswith(".png"):
        request.getfixturevalue("opengl")

    def cut_short(descriptor):
        os.ftruncate(descriptor, 5)
        raise mishap

    (path := tmp_path / name).write_bytes(b"old")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", cut_short)
        with pytest.raises((ep.EcsphysError, type(mishap))):
            WRITERS[name](path)
    assert path.read_bytes() == b"old" and os.listdir(tmp_path) == [name]
    WRITERS[name](path)
    assert len(path.read_bytes()) > 5 and os.listdir(tmp_path) == [name]


@posix
def test_a_link_is_followed_and_the_mode_is_kept(tmp_path):
    (real := tmp_path / "real").write_bytes(b"old")
    real.chmod(0o600)
    (link := tmp_path / "link").symlink_to(real)
    files.replace_file(link, b"new")
    assert link.is_symlink() and real.read_bytes() == b"new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    files.replace_file(pipe, b"new")
    assert os.read(reader, 9) == b"new" and pipe.is_fifo()
    os.close(reader)


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        files.replace_file(path := tmp_path / "no" / "file", b"")
    assert caught.value.filename == str(path)


@pytest.mark.parametrize("refusals, content", [(2, b"new"), (3, b"old")])
def test_a_file_that_a_scanner_holds_is_waited_for(tmp_path, monkeypatch, refusals, content):
    replace, left = os.replace, list(range(refusals))

    def held(source, target):
        if left and left.pop() >= 0:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(files, "_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", held)
    (path := tmp_path / "slot").write_bytes(b"old")
    with suppress(PermissionError):
        files.replace_file(path, b"new")
    assert path.read_bytes() == content and os.listdir(tmp_path) == ["slot"]


@pytest.mark.parametrize("exists", [False, True])
def test_a_new_folder_appears_whole_or_not_at_all(tmp_path, exists):
    folder = tmp_path / "game"
    if exists:
        folder.mkdir()
    with pytest.raises(KeyboardInterrupt), files.new_folder(folder) as draft:
        (draft / "half").touch()
        raise KeyboardInterrupt
    assert list(tmp_path.rglob("*")) == [folder] * exists
    with files.new_folder(folder) as draft:
        (draft / "whole").touch()
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "whole"]


@pytest.mark.parametrize(
    "name, module, title",
    [
        ("Pokémon", "pokemon", "Pokémon"),
        ("Poke\u0301mon", "pokemon", "Pokémon"),
        ("größe-øl", "grosse_ol", "Größe Øl"),
    ],
)
def test_a_new_project_spells_its_name_in_ascii(tmp_path, name, module, title):
    assert main(["new", str(tmp_path / name)]) == 0
    assert f'title="{title}"' in (tmp_path / name / f"{module}.py").read_text("utf-8")
