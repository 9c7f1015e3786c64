import json

import pytest

import ecsphys as ep

SHEET = '<image source="sheet.png" width="64" height="32"/>'


class Folder:
    """Writes small maps: 16-pixel tiles, and eight of them in the default tileset."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def xml(self, body="", *, size=(3, 2), tiles="", tileset=None, attributes=""):
        if tileset is None:
            tileset = (
                '<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16" tilecount="8" '
                f'columns="4">{SHEET}{tiles}</tileset>'
            )
        return (
            f'<map width="{size[0]}" height="{size[1]}" tilewidth="16" tileheight="16" '
            f"{attributes}>{tileset}{body}</map>"
        )

    def tmx(self, body="", **options):
        return ep.load_map(self.write("level.tmx", self.xml(body, **options)))

    def json(self, *layers, tileset=(), **fields):
        sheet = {"firstgid": 1, "name": "sheet", "tilewidth": 16, "tileheight": 16}
        sheet |= {"image": "sheet.png", "imagewidth": 64, "imageheight": 32, **dict(tileset)}
        document = {"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
        document |= {"tilesets": [sheet], "layers": layers, **fields}
        return ep.load_map(self.write("level.tmj", document))

    def objects(self, objects, **options):
        return self.tmx(
            f'<objectgroup draworder="index">{objects}</objectgroup>', **options
        ).objects


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
