"""Lays out a level in metres, and writes it as Tiled would."""

import random
from xml.etree import ElementTree as xml

import land
from land import TILE
from paint import sheet

FULL = (1, 1)
# Sizes in metres. A prop with several frames shows its first in Tiled.
PROPS = {
    "hero": (1.5, 1.5), "slime": (1.25, 1), "bee": (1.25, 1), "coin": (0.75, 0.75),
    "lever": (1, 1), "flag": (2, 2), "crate": (1, 1), "raft": (3, 0.5), "gate": (1, 3),
    "den": (4, 3), "tree": (4, 5), "bush": (2, 1), "sign": (1, 1.25),
}  # fmt: skip
SCENERY = ("tree", "bush")
FIRST_LAND_GID = len(PROPS) + 1


def add(parent, tag, **attributes):
    text = {
        k.rstrip("_"): f"{v:g}" if isinstance(v, float) else str(v) for k, v in attributes.items()
    }
    return xml.Element(tag, text) if parent is None else xml.SubElement(parent, tag, text)


def add_properties(parent, **values):
    holder = add(parent, "properties") if values else None
    for name, value in values.items():
        kind = {bool: "bool", int: "int", float: "float"}.get(type(value), "string")
        kind = {"opens": "object", "route": "object", "sky": "color"}.get(name, kind)
        add(
            holder,
            "property",
            name=name,
            type=kind,
            value=str(value).lower() if kind == "bool" else value,
        )


def points(pairs):
    return " ".join(f"{x * TILE:g},{y * TILE:g}" for x, y in pairs)


def write(root, path):
    xml.indent(root, " ")
    path.write_bytes(xml.tostring(root, "UTF-8", xml_declaration=True) + b"\n")


def write_props(folder, pictures):
    root = add(
        None,
        "tileset",
        version="1.10",
        name="props",
        tilewidth=384,
        tileheight=480,
        tilecount=len(PROPS),
        columns=0,
        objectalignment="bottom",
    )
    for id, (name, (width, height)) in enumerate(PROPS.items()):
        tile = add(
            root, "tile", id=id, x=0, y=0, width=round(width * 96), height=round(height * 96)
        )
        if name not in SCENERY:
            tile.set("type", name)
        add(
            tile,
            "image",
            source=f"{name}.png",
            width=pictures[name].width,
            height=pictures[name].height,
        )
    write(root, folder / "props.tsx")


class LandTiles:
    """The tileset, which grows as levels ask for tiles."""

    def __init__(self):
        self.tiles, self.known = {}, {}

    def gid(self, painter, *arguments, heights=None, kind="", **properties):
        if (painter, arguments) not in self.known:
            image = painter(*arguments)
            entry = len(self.tiles), image, heights, kind, properties
            self.known[painter, arguments] = self.tiles.setdefault(
                (image.tobytes(), heights), entry
            )[0]
        return FIRST_LAND_GID + self.known[painter, arguments]

    def write(self, folder):
        image = sheet([entry[1] for entry in self.tiles.values()], 16)
        image.save(folder / "land.png", optimize=True)
        count = image.width * image.height // TILE**2
        root = add(
            None,
            "tileset",
            version="1.10",
            name="land",
            tilewidth=TILE,
            tileheight=TILE,
            tilecount=count,
            columns=16,
        )
        add(root, "image", source="land.png", width=image.width, height=image.height)
        for id, _, heights, kind, properties in self.tiles.values():
            if heights in (None, FULL) and not properties:
                continue
            tile = add(root, "tile", id=id, **({"type": kind} if kind else {}))
            add_properties(tile, **properties)
            if heights not in (None, FULL):
                corners = dict.fromkeys([(0, 1), (0, 1 - heights[0]), (1, 1 - heights[1]), (1, 1)])
                shape = add(add(tile, "objectgroup"), "object", id=1, x=0, y=0)
                add(shape, "polygon", points=points(corners))
        write(root, folder / "land.tsx")


class Level:
    def __init__(self, tiles, size, title, sky, horizon, haze="#ffffff", light="#ffffff"):
        self.tiles, (self.width, self.height) = tiles, size
        self.title, self.sky, self.horizon, self.haze, self.light = title, sky, horizon, haze, light
        self.earth, self.built, self.behind = {}, {}, {}
        self.scenery, self.things = xml.Element("objectgroup"), xml.Element("objectgroup")
        self.count = 0

    def ground(self, left, right, top, bottom=0):
        self.earth |= {(x, y): FULL for x in range(left, right) for y in range(bottom, top)}

    def ramp(self, left, right, start, end):
        step = (end - start) / (right - left)
        for x in range(left, right):
            a, b = start + step * (x - left), start + step * (x + 1 - left)
            base = int(min(a, b))
            self.ground(x, x + 1, base)
            self.earth[x, base] = (a - base, b - base)

    def cave(self, left, right, bottom, top):
        for x in range(left, right):
            for y in range(bottom, top):
                self.behind[x, y] = self.tiles.gid(land.earth, (FULL,) * 9, (x * 7 + y * y) % 4)

    def planks(self, left, right, top):
        for x in range(left, right):
            self.built[x, top - 1] = self.tiles.gid(
                land.plank, x == left, x == right - 1, one_way=True
            )

    def bricks(self, left, right, bottom, top):
        gid = self.tiles.gid(land.bricks)
        self.built |= {(x, y): gid for x in range(left, right) for y in range(bottom, top)}

    def spikes(self, left, right, y):
        gid = self.tiles.gid(land.spikes, heights=(0.35, 0.35), kind="spikes", sensor=True)
        self.built |= {(x, y): gid for x in range(left, right)}

    def _object(self, layer, x, y, **attributes):
        self.count += 1
        return add(
            layer, "object", id=self.count, **attributes, x=x * TILE, y=(self.height - y) * TILE
        )

    def put(self, name, x, y, scale=1, **properties):
        """Stand a prop on a point, and return its id."""
        width, height = (side * scale * TILE for side in PROPS[name])
        layer = self.scenery if name in SCENERY else self.things
        item = self._object(
            layer, x, y, gid=list(PROPS).index(name) + 1, width=width, height=height
        )
        add_properties(item, **properties)
        return self.count

    def coins(self, *places):
        for x, y in places:
            self.put("coin", x, y - 0.375)

    def route(self, start, end):
        line = self._object(self.things, *start, type="route")
        add(line, "polyline", points=points([(0, 0), (end[0] - start[0], start[1] - end[1])]))
        return self.count

    def water(self, left, right, bottom, top):
        self._object(
            self.things,
            left,
            top,
            type="water",
            width=(right - left) * TILE,
            height=(top - bottom) * TILE,
        )

    def _earth_gids(self):
        def cell(x, y):
            return self.earth.get((min(max(x, 0), self.width - 1), min(max(y, 0), self.height - 1)))

        gids = {}
        for (x, y), heights in self.earth.items():
            patch = tuple(cell(x + dx, y + dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
            variant = random.Random(x * 1000 + y).randrange(6) if set(patch) == {FULL} else x % 2
            gids[x, y] = self.tiles.gid(land.earth, patch, variant, heights=heights)
        return gids

    def _plant_gids(self):
        chance, taken = random.Random(self.title), self.earth | self.built | self.behind
        bare = [
            (x, y + 1) for (x, y), h in self.earth.items() if h == FULL and (x, y + 1) not in taken
        ]
        return {
            (x, y): self.tiles.gid(land.plant, chance.choice((0, 0, 1, 2, 3, 4)))
            for x, y in bare
            if y < self.height and chance.random() < 0.55
        }

    def _tile_layer(self, parent, name, gids, solid=False, **attributes):
        layer = add(parent, "layer", name=name, width=self.width, height=self.height, **attributes)
        add_properties(layer, solid=solid)
        rows = (
            ",".join(str(gids.get((x, y), 0)) for x in range(self.width))
            for y in reversed(range(self.height))
        )
        add(layer, "data", encoding="csv").text = "\n" + ",\n".join(rows) + "\n"

    def write(self, path, pictures):
        root = add(
            None, "map", version="1.10", orientation="orthogonal", renderorder="right-down",
            width=self.width, height=self.height, tilewidth=TILE, tileheight=TILE, infinite=0,
            parallaxoriginx=0, parallaxoriginy=(self.height - 6) * TILE,
            backgroundcolor=self.horizon, nextobjectid=self.count + 1,
        )  # fmt: skip
        add_properties(root, title=self.title, sky=self.sky)
        add(root, "tileset", firstgid=1, source="props.tsx")
        add(root, "tileset", firstgid=FIRST_LAND_GID, source="land.tsx")
        distance = add(root, "group", name="distance", tintcolor=self.haze)
        for name, top, factor in (
            ("mountains", 10, 0.08),
            ("clouds", 12.2, 0.14),
            ("far_hills", 9.4, 0.25),
            ("near_hills", 8, 0.45),
        ):
            layer = add(
                distance,
                "imagelayer",
                name=name,
                offsetx=-11 * TILE,
                offsety=(self.height - top) * TILE,
                parallaxx=factor,
                parallaxy=factor,
                repeatx=1,
            )
            add(
                layer,
                "image",
                source=f"{name}.png",
                width=pictures[name].width,
                height=pictures[name].height,
            )
        near = add(root, "group", name="land", tintcolor=self.light)
        self._tile_layer(near, "cave", self.behind, tintcolor="#8a7f9c")
        self.scenery.set("name", "scenery")
        near.append(self.scenery)
        self._tile_layer(near, "plants", self._plant_gids())
        self._tile_layer(near, "ground", self._earth_gids() | self.built, solid=True)
        self.things.attrib.update(name="things", draworder="index")
        root.append(self.things)
        layers = [
            e for e in root.iter() if e.tag in ("group", "layer", "imagelayer", "objectgroup")
        ]
        for id, layer in enumerate(layers, 1):
            layer.set("id", str(id))
        root.set("nextlayerid", str(len(layers) + 1))
        write(root, path)
