"""Recasts Tiled's XML as its JSON, so that one reader serves both. Numbers stay strings."""

from typing import Any
from xml.etree.ElementTree import Element

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}


def to_json(root: Element) -> dict[str, Any]:
    """The JSON form of a map, tileset or template."""
    document: dict[str, Any] = {}
    if root.tag == "map":
        document = _common(root)
        document["tilesets"] = [_tileset(child) for child in root.findall("tileset")]
        document["layers"] = _layers(root)
    elif root.tag == "tileset":
        document = _tileset(root)
    elif root.tag == "template":
        for child in root:
            document[child.tag] = _tileset(child) if child.tag == "tileset" else _object(child)
    return document | {"type": root.tag}


def _common(element: Element) -> dict[str, Any]:
    return {**element.attrib, "properties": _properties(element)}


def _properties(element: Element) -> list[dict[str, Any]]:
    return [_property(child) for child in element.findall("properties/property")]


def _property(element: Element) -> dict[str, Any]:
    value: Any
    match element.get("type"):
        case "class":
            value = _properties(element)
        case "list":
            value = [_property(item) for item in element.findall("item")]
        case _:
            # A string of several lines is the element's text.
            value = element.get("value", element.text or "")
    return {**element.attrib, "value": value}


def _image(owner: Element) -> dict[str, Any]:
    image = owner.find("image")
    if image is None:
        return {}
    return {
        "image": image.get("source"),
        "imagedata": image.findtext("data"),
        "imagewidth": image.get("width"),
        "imageheight": image.get("height"),
        "transparentcolor": image.get("trans"),
    }


def _tileset(element: Element) -> dict[str, Any]:
    tileset = _common(element) | _image(element)
    tileset["tiles"] = [_tile(child) for child in element.findall("tile")]
    if (offset := element.find("tileoffset")) is not None:
        tileset["tileoffset"] = offset.attrib
    return tileset


def _tile(element: Element) -> dict[str, Any]:
    tile = _common(element) | _image(element)
    tile["animation"] = [frame.attrib for frame in element.findall("animation/frame")]
    if (group := element.find("objectgroup")) is not None:
        tile["objectgroup"] = _layer(group)
    return tile


def _layers(parent: Element) -> list[dict[str, Any]]:
    return [_layer(child) for child in parent if child.tag in _LAYER_TYPES]


def _layer(element: Element) -> dict[str, Any]:
    layer = _common(element) | _image(element)
    layer["type"] = _LAYER_TYPES[element.tag]
    layer["layers"] = _layers(element)
    layer["objects"] = [_object(child) for child in element.findall("object")]
    if (data := element.find("data")) is not None:
        layer |= data.attrib
        if chunks := data.findall("chunk"):
            layer["chunks"] = [{**c.attrib, "data": _cells(c, data)} for c in chunks]
        else:
            layer["data"] = _cells(data, data)
    return layer


def _cells(holder: Element, data: Element) -> str:
    if data.get("encoding"):
        return holder.text or ""
    return ",".join(tile.get("gid", "0") for tile in holder.findall("tile"))


def _object(element: Element) -> dict[str, Any]:
    result = _common(element)
    for child in element:
        if child.tag in ("ellipse", "capsule", "point"):
            result[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            result[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif child.tag == "text":
            result["text"] = {**child.attrib, "text": child.text or ""}
    return result
