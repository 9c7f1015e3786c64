from ecsphys.bench.suites import games as bench_games


def test_the_tables_give_each_games_frame_and_the_sprites_speed_up(monkeypatch, capsys):
    monkeypatch.setattr(bench_games, "frame_costs", lambda name: ([1.0, 2.0], [3.0, 4.0]))
    monkeypatch.setattr(bench_games, "sprite_cost", lambda: 0.5)
    monkeypatch.setattr(bench_games, "pyglet_sprite_cost", lambda: 30.0)
    monkeypatch.setenv("COLUMNS", "120")
    bench_games.run()
    output = capsys.readouterr().out
    assert all(words in output for words in ("slingshot", "1.50", "3.50", "5.00", "60x"))
    assert "Target" not in output


def test_the_measurements_run(opengl):
    ticks, drawings = bench_games.frame_costs("slingshot", frames=5)
    assert len(ticks) == len(drawings) == 5
    assert min(bench_games.sprite_cost(100, 2), bench_games.pyglet_sprite_cost(100, 2)) >= 0
