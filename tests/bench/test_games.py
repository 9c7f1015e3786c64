from ecsphys.bench.suites import games as bench_games
from ecsphys.bench.suites import sprites


def test_the_tables_give_each_games_frame_and_the_sprites_ratios(monkeypatch, capsys):
    costs = {"slingshot": ([1.0, 2.0], [3.0, 4.0]), "platformer": ([1.0, 1.0], [3.0, 3.0])}
    monkeypatch.setattr(bench_games, "frame_costs", lambda names: costs)
    monkeypatch.setattr(sprites, "moving_costs", lambda: (0.6, 30.0))
    monkeypatch.setattr(sprites, "sorting_costs", lambda: (0.34, 0.2))
    monkeypatch.setattr(sprites, "editing_costs", lambda field: (len(field), 8.0))
    monkeypatch.setenv("COLUMNS", "120")
    bench_games.run()
    output = capsys.readouterr().out
    assert all(words in output for words in ("slingshot", "1.50", "3.50", "5.00", "1.25"))
    assert all(ratio in output for ratio in ("0.02", "1.70", "0.62", "0.50"))
    assert "Target" not in output


def test_the_measurements_run(opengl):
    ticks, drawings = bench_games.frame_costs(["slingshot"], frames=5)["slingshot"]
    assert len(ticks) == len(drawings) == 5
    costs = [sprites.moving_costs(50, 2), sprites.sorting_costs(50, 2)]
    costs += [sprites.editing_costs(field, 50, 2) for field in ("image", "tint")]
    assert min(map(min, costs)) > 0
