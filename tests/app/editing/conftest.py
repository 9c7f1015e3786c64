import pytest

import ecsphys as ep
from ecsphys.app.widgets.robot import Job
from ecsphys.gameplay.input import Change


class Person:
    """Stands in for the window, and for whoever is at it."""

    def __init__(self, host):
        self.host, self.pushed, self.mouse = host, {}, ep.Vec2(0, 0)

    def frames(self, count=1):
        for _ in range(count):
            self.host.frame(1 / 60, self.pushed, self.mouse, lambda steps: None)

    def set(self, key, value):
        self.pushed.update({key: value}) if value else self.pushed.pop(key)
        self.host.feed(Change(key, value))
        if value:
            self.host.key(key)

    def tap(self, key):
        for value in (1.0, 0.0):
            self.set(key, value)
            self.frames()

    def click(self, point):
        self.mouse = ep.Vec2(*point)
        self.host.feed(Change("mouse", *point))
        self.tap("mouse_left")

    def use(self, label, value=None):
        for _ in Job(self.host.inspector.tools, label, value, None).ticks():
            self.frames()
        self.frames()

    @property
    def texts(self):
        self.frames()
        return self.host.session.frame_builder.texts


@pytest.fixture
def make_person():
    return Person
