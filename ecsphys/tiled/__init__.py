"""Levels made in the Tiled map editor."""

from ecsphys.components.tiles.tile import FLIP_DIAGONAL, FLIP_X, FLIP_Y
from ecsphys.tiled.files import MapError
from ecsphys.tiled.layers import Group, ImageLayer, Layer, ObjectLayer, TileLayer
from ecsphys.tiled.model import Map
from ecsphys.tiled.objects import MapObject, Text
from ecsphys.tiled.reader import load_map
from ecsphys.tiled.spawning import Placed
from ecsphys.tiled.tiles import Frame, Image, Tile, Tileset

__all__ = [
    "FLIP_DIAGONAL",
    "FLIP_X",
    "FLIP_Y",
    "Frame",
    "Group",
    "Image",
    "ImageLayer",
    "Layer",
    "Map",
    "MapError",
    "MapObject",
    "ObjectLayer",
    "Placed",
    "Text",
    "Tile",
    "TileLayer",
    "Tileset",
    "load_map",
]
