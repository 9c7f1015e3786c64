from ecsphys.bench.suites import tiles


def test_every_room_can_be_reached():
    rooms = tiles.rooms(30)
    field = rooms.flow_field(rooms.center((1, 1)))
    assert all(field.distance(rooms.center(cell)) < 100 for cell in rooms.find(0))


def test_each_figure_is_measured():
    figures = [*tiles.edit_costs((40, 50), edits=2), *tiles.search_costs(20, agents=3)]
    assert len(figures) == 4 and min(*figures, tiles.spawn_cost(6)) > 0
