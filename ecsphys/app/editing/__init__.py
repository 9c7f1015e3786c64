"""Looking into a game, and editing it, while it runs. In reading order:

host.py       what a window plays: a session, with the tools drawn over it
history.py    the last ten seconds, to look at or to go on from
inspector.py  pausing, stepping, and the panels that show entities and scripts
fields.py     a component's attributes as rows of widgets
watching.py   `--watch`: what each changed file leads to, and the replay after a reload
sources.py    a game's files: finding them, hearing of changes, and forgetting its modules
maps.py       changing a map's tiles in place
"""
