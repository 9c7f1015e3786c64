"""Getting a Python: from a channel, which here is a local server, or from the author."""

import hashlib
import io
import json
import shutil
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import ecsphys as ep
from ecsphys.shipping import interpreter, runtimes
from ecsphys.shipping.bundle import ship
from ecsphys.shipping.systems import PYTHON, SYSTEMS

WINDOWS = SYSTEMS["windows"]
FILE = "win-64/python-3-0.tar.bz2"
HEADER = b"MZ..PE\0\0\x64\x86"


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """Serves one package, which is pinned. Gives its file."""
    pytest.importorskip("rattler", reason="It comes with the extra `ship`.")
    (package := tmp_path / "channel" / FILE).parent.mkdir(parents=True)
    with tarfile.open(package, "w:bz2") as archive:
        for name, content in {interpreter.DLL: HEADER, "info/licenses/LICENSE": b"PSF"}.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    pins = {f"win-64 {PYTHON}": {FILE: hashlib.sha256(package.read_bytes()).hexdigest()}}
    (tmp_path / "pins.json").write_text(json.dumps(pins))
    monkeypatch.setattr(runtimes, "PINS", tmp_path / "pins.json")
    monkeypatch.setenv("ECSPHYS_CACHE_DIR", str(tmp_path / "cache"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        address = f"http://127.0.0.1:{server.server_port}/channel"
        monkeypatch.setenv("ECSPHYS_RUNTIME_CHANNEL", address)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield package
        server.shutdown()


def test_a_runtime_is_downloaded_once_with_its_licence(channel):
    prefix = runtimes.download(WINDOWS)
    interpreter.check(prefix, WINDOWS)
    assert (prefix / "licenses/python-3/LICENSE").read_text() == "PSF"
    channel.unlink()
    assert runtimes.download(WINDOWS) == prefix


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:-1]), "not the pinned"),
        (lambda file: file.unlink(), "Cannot download.*--runtime"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(channel, tmp_path, spoil, cause):
    whole = channel.read_bytes()
    spoil(channel)
    with pytest.raises(ep.EcsphysError, match=cause):
        runtimes.download(WINDOWS)
    assert not list(tmp_path.glob("cache/ship/*"))
    channel.write_bytes(whole)
    interpreter.check(runtimes.download(WINDOWS), WINDOWS)


def test_every_system_has_a_pin_for_this_python():
    pins = json.loads(runtimes.PINS.read_bytes())
    for system in SYSTEMS.values():
        files = pins[f"{system.conda} {PYTHON}"]
        assert any(name.startswith(f"{system.conda}/python-{PYTHON}.") for name in files)
        assert {len(bytes.fromhex(checksum)) for checksum in files.values()} == {32}


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("top", [".", "python"])
def test_a_runtime_may_be_an_archive_with_or_without_a_top_folder(tmp_path, kind, top):
    (folder := tmp_path / "made" / top).mkdir(parents=True)
    (folder / interpreter.DLL).write_bytes(HEADER)
    archive = tmp_path / shutil.make_archive(tmp_path / "given", kind, tmp_path / "made")
    interpreter.check(runtimes.unpacked(archive, tmp_path / "scratch"), WINDOWS)


@pytest.mark.parametrize(
    ("file", "given", "cause"),
    [
        ("python27.dll", ".", f"has no {interpreter.DLL}"),
        (interpreter.DLL, ".", "not built for windows-x86_64"),
        ("python.zip", "python.zip", "not a whole zip or tar"),
        ("python.zip", "absent", "There is no runtime"),
    ],
)
def test_a_wrong_runtime_is_named_and_the_last_bundle_kept(project, tmp_path, file, given, cause):
    (tmp_path / "given").mkdir()
    (tmp_path / "given" / file).write_bytes(b"MZ")
    (last := tmp_path / "out/mine-windows/game-files/game.json").parent.mkdir(parents=True)
    last.touch()
    with pytest.raises(ep.EcsphysError, match=cause):
        ship(project().game, "windows", tmp_path / "out", tmp_path / "given" / given)
    assert [each for each in (tmp_path / "out").rglob("*") if each.is_file()] == [last]


def test_a_folder_that_is_no_bundle_is_not_replaced(project, tmp_path):
    (tmp_path / "mine-windows").mkdir()
    with pytest.raises(ep.EcsphysError, match="is not a shipped game"):
        ship(project().game, "windows", tmp_path, None)
    with pytest.raises(ep.EcsphysError, match="'windows'"):
        ship(project().game, "window", tmp_path, None)
