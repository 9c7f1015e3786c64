"""Tile maps. In reading order:

- `tile`: what one kind of cell looks like, and is made of.
- `grid`: the cells, in chunks that snapshots share.
- `palette`: the keys by which a game names tiles, and the codes that the grid holds.
- `links`: the edges of tiles, joined into chains that run on into the next chunk.
- `outlines`: all of a chunk's shapes.
- `pieces`: the static entities that hold those shapes.
- `routes`: paths and flow fields.
- `tile_map`: the component that joins them.
"""
