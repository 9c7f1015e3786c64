"""The inspector: pausing, stepping, dragging back, and panels of an entity and of the scripts.

Its widgets live in a game of their own, with its own clock and input. So they answer while the
inspected game stands still, and nothing that they do is in that game's recording.
"""

from __future__ import annotations

import linecache
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ecsphys.app.camera_passes import Shot
from ecsphys.app.editing.fields import Field, NumberBox, fields_of, row_for
from ecsphys.app.editing.history import SECONDS, History, Place
from ecsphys.app.game import Game
from ecsphys.app.session import Session
from ecsphys.app.widgets.base import Button, Label, Widget
from ecsphys.app.widgets.layout import Column, Row, Scroll
from ecsphys.app.widgets.panel import Panel
from ecsphys.app.widgets.theme import Theme
from ecsphys.app.widgets.values import Slider
from ecsphys.components.appearance import Sprite
from ecsphys.components.transform import Transform
from ecsphys.gameplay.events import notify
from ecsphys.gameplay.input import Change, catch_up, feed, lose_track
from ecsphys.gameplay.keys import MOUSE
from ecsphys.render.overlay import draw_selection

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.geometry.vector import Vec2
    from ecsphys.render.canvas import Canvas
    from ecsphys.render.steps import Step
    from ecsphys.world.world import World

THEME = Theme(
    panel="#0b0f1ee8",
    face="#2a3352",
    text_size=16.5,
    row_height=25,
    gap=3,
    padding=12,
    radius=6,
    shadow=0,
)

_POINTER = frozenset({"mouse", "scroll", *MOUSE})
_MOST_SCRIPTS = 30
_REACH = 16 / 720  # how near a click must be to an entity's origin, as a share of the picture


class Inspector:
    """Opens paused. While the game runs under it, the game keeps the keys but not the mouse."""

    def __init__(self, session: Session, history: History) -> None:
        self.paused = True
        self.selected: Entity | None = None
        self.message = ""
        self._session, self._game, self._history = session, session.game, history
        self._pushed: dict[str, float] = {}
        self._retracing = False
        self._boxes: list[NumberBox] = []
        self._unfolded: dict[type, bool] = {}
        self._listed: object = None
        self._places: list[Place] | None = None
        self._chores: list[Callable[[], object]] = []

        self.tools = Game(lambda scene: None, size=map(int, self._game.size))
        self.tools.assets, self.tools.theme = self._game.assets, THEME
        self.tools.input.mouse = self._game.input.mouse
        self._tools = Session(self.tools, isolated=True)
        scene = self.tools.scene
        across = self._game.size.x * 720 / self._game.size.y - 48
        self._pause = Button("Resume", self._later(self._toggle_pause), key="f6")
        self._note = Label(self._status, align="left")
        controls = Row(
            self._pause,
            Button("Back", self._later(self.back), key="f7"),
            Button("Step", self._later(self.step), key="f8"),
        )
        time = Slider(
            "", low=-SECONDS, high=0, step=0.01, format="{:.2f} s", link=(self, "seconds")
        )
        panel = partial(Panel, scene, modal=False)
        self._scripts = Scroll(height=300)
        self._components = Scroll(height=560)
        self._panels = [
            panel(Row(controls, time), self._note, anchor="bottom", width=min(across, 860)),
            panel(self._scripts, anchor="top left", width=min(across / 2, 380)),
            panel(self._components, anchor="top right", width=min(across / 2, 400)),
        ]
        scene.on_press("mouse_left")(self._click)

    def close(self) -> None:
        self._tools.close()
        lose_track(self._game.input)

    def feed(self, change: Change) -> None:
        feed(self.tools.input, [change])
        if self.paused or self._typing or change.control in _POINTER:
            lose_track(self._game.input)
        elif not self._session.scripted:
            feed(self._game.input, [change])

    def frame(self, elapsed: float, pushed: dict[str, float]) -> list[Step]:
        self._pushed = {} if self._typing else pushed
        self._tools.advance(elapsed)
        for box in self._boxes:
            box.settle()
        while self._chores:
            self._chores.pop(0)()
        alpha = 1.0
        if not self.paused:
            self._hear_devices()
            alpha = self._session.advance(elapsed)
        self._refresh()
        builder = self._session.frame_builder
        try:
            steps = builder.build(alpha)
        except Exception:
            if self._history.shown is None:
                raise
            # The game's own drawing may use an entity that did not exist yet.
            steps = builder.build(alpha, canvases=False)
        return [*steps, *self._highlight(alpha), builder.over(self._draw)]

    # Time.

    @property
    def seconds(self) -> float:
        """How far the moment that is shown lies from the present. Assign to show the nearest."""
        shown = self._history.shown
        return 0.0 if shown is None else shown.time - self._history.now

    @seconds.setter
    def seconds(self, value: float) -> None:
        history, self.paused, self.message = self._history, True, ""
        wanted = history.now + value
        nearest = min(history.past, key=lambda each: abs(each.time - wanted), default=None)
        history.look(nearest if nearest and abs(nearest.time - wanted) < -value else None)

    def back(self) -> None:
        history, self.paused, self.message = self._history, True, ""
        before = history.now + self.seconds - self._game.dt / 2
        if earlier := [each for each in history.past if each.time < before]:
            history.look(earlier[-1])

    def step(self) -> None:
        """Run one tick. In the past it gets the input that it had, so the same thing happens."""
        history, session = self._history, self._session
        self.paused, self.message = True, ""
        if (shown := history.shown) is not None and shown.obstacle:
            history.look(next((each for each in history.past if each.time > shown.time), None))
            return
        self._retracing |= shown is not None
        history.go_on()
        if session.over:
            return
        history.note()
        again = history.inputs.get(session.ticks + 1) if self._retracing else None
        if again is None:
            self._retracing = False
            lose_track(self._game.input)
            self._hear_devices()
        elif not session.scripted:
            feed(self._game.input, [Change(*each) for each in again])
        session.tick()

    def resume(self) -> None:
        """Go on from the moment that is shown, or from the present if that cannot be."""
        self._history.go_on()
        self.paused, self.message, self._retracing = False, "", False
        lose_track(self._game.input)

    def _toggle_pause(self) -> None:
        if self.paused:
            self.resume()
        else:
            self.paused = True

    def _later(self, action: Callable[[], object]) -> Callable[[], None]:
        """The game's ticks must not run inside one of the tools'."""
        return lambda: self._chores.append(action)

    def _hear_devices(self) -> None:
        if not self._session.scripted:
            keys = {name: value for name, value in self._pushed.items() if name not in _POINTER}
            catch_up(self._game.input, keys, self._game.input.mouse)

    def _status(self) -> str:
        history, shown = self._history, self._history.shown
        if self.message:
            return self.message
        if history.trouble:
            return f"There is no past to show. {history.trouble}"
        if shown is None:
            return f"Tick {self._session.ticks}. Drag the slider to look back."
        if shown.obstacle:
            return f"Tick {shown.tick}, only to look at. {shown.obstacle}"
        return f"Tick {shown.tick}. Resuming, stepping or editing goes on from here."

    # Entities.

    @property
    def _world(self) -> World | None:
        scene = self._history.scene
        return None if scene is None else scene._world

    @property
    def _typing(self) -> bool:
        return any(box.widget._busy for box in self._boxes)

    def _click(self) -> None:
        """Each click on one place picks the next of the entities there."""
        point, scene = self.tools.input.mouse, self._history.scene
        if scene is None or any(panel.covers(point) for panel in self._panels):
            return
        camera = scene._views.camera_at(point)
        at = camera.to_world(point)
        reach = (camera.to_world(point + (0, _REACH * self._game.size.y)) - at).length  # noqa: RUF005
        found = _entities_at(scene.world, at, reach)
        after = [index + 1 for index, each in enumerate(found) if each is self.selected]
        self.selected = found[sum(after) % len(found)] if found else None

    def _edit(self, change: Callable[[], None]) -> None:
        self.message = ""
        if (shown := self._history.shown) is not None and shown.obstacle:
            return
        self._history.go_on()
        self._retracing |= shown is not None
        try:
            change()
        except Exception as error:
            self.message = str(error)

    def _refresh(self) -> None:
        self._pause.label = "Resume" if self.paused else "Pause"
        if (places := self._history.scripts()) != self._places:
            self._places, self._scripts.children = places, _script_rows(places)
            self._panels[1].visible = bool(places)
        entity = self._living()
        parts = [] if entity is None else list(entity.components)
        listed = id(entity), [*map(id, parts)], entity and set(entity.tags), self._unfolded.copy()
        if listed != self._listed:
            self._listed, self._boxes = listed, []
            self._components.children = self._entity_rows(entity, parts)

    def _living(self) -> Entity | None:
        entity = self.selected
        return (
            entity if entity is not None and entity.alive and entity.world is self._world else None
        )

    def _entity_rows(self, entity: Entity | None, parts: list[object]) -> list[Widget]:
        if entity is None:
            gone = self.selected is not None
            return [Label("That entity is not there now." if gone else "Click an entity.")]
        title = "   ".join([f"Entity {int(entity)}", *sorted(entity.tags)])
        rows: list[Widget] = [Label(title, align="left", bold=True, color=THEME.accent)]
        for part in parts:
            kind = type(part)
            own = kind is Transform or not kind.__module__.startswith("ecsphys.")
            unfolded = self._unfolded.get(kind, own)
            fold = partial(self._unfolded.__setitem__, kind, not unfolded)
            rows.append(Button(kind.__name__, fold, detail="hide" if unfolded else "show"))
            if unfolded:
                fields = fields_of(Field("", partial(entity.__getitem__, kind), None))
                rows.append(Column(*(row_for(f, self._edit, self._boxes) for f in fields), gap=0))
        return rows

    # Drawing.

    def _highlight(self, alpha: float) -> list[Step]:
        scene, entity = self._history.scene, self._living()
        if scene is None or entity is None or Transform not in entity:
            return []
        shots = [Shot(camera, scene._views, alpha) for camera in scene.cameras if camera.visible]
        over = self._session.frame_builder.over
        return [over(partial(draw_selection, entity), s.view, s.area) for s in shots]

    def _draw(self, hud: Canvas) -> None:
        notify(self.tools.scene._huds, hud)


def _entities_at(world: World, point: Vec2, reach: float) -> list[Entity]:
    """Those whose collider, sprite or origin is at a point, by the nearness of their origins."""
    touched = {overlap.entity for overlap in world.overlap_point(point, sensors=True)}
    distances = {}
    for entity, transform in world.query(Transform):
        offset = (point - transform.position).rotated(-transform.angle)
        sprite = entity.get(Sprite)
        if entity in touched or offset.length <= reach or (sprite and _covers(sprite, offset)):
            distances[entity] = offset.length
    return sorted(distances, key=distances.__getitem__)


def _covers(sprite: Sprite, point: Vec2) -> bool:
    """Near enough: one whose width is left to its image counts as a square."""
    if sprite.size is None or tuple(sprite.parallax) != (1, 1):
        return False
    width, height = sprite.size if isinstance(sprite.size, tuple) else (sprite.size, sprite.size)
    x, y = (point - sprite.offset).rotated(-sprite.angle) * 2
    return abs(x) <= width * sprite.scale and abs(y) <= height * sprite.scale


def _script_rows(places: list[Place]) -> list[Widget]:
    rows: list[Widget] = []
    for name, place in places[:_MOST_SCRIPTS]:
        file, line = place or ("", 0)
        heading = f"{name}   {Path(file).name}:{line}"
        code = Label(linecache.getline(file, line).strip(), align="left")
        rows.append(Column(Label(heading, align="left", bold=True), code, gap=0))
    if more := len(places[_MOST_SCRIPTS:]):
        rows.append(Label(f"and {more} more", align="left"))
    return rows
