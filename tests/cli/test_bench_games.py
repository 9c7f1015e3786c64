from ecsphys.bench.suites import games as bench_games


def test_the_tables_judge_each_game_and_the_sprites(monkeypatch, capsys):
    monkeypatch.setattr(bench_games, "frame_costs", lambda name: ([1.0, 2.0], [3.0, 4.0]))
    monkeypatch.setattr(bench_games, "sprite_cost", lambda: 0.5)
    monkeypatch.setattr(bench_games, "pyglet_sprite_cost", lambda: 30.0)
    monkeypatch.setenv("COLUMNS", "120")
    bench_games.run()
    output = capsys.readouterr().out
    assert all(words in output for words in ("slingshot", "5.00", "4: missed", "60x", "20x: met"))


def test_the_measurements_run(opengl):
    ticks, drawings = bench_games.frame_costs("slingshot", frames=5)
    assert len(ticks) == len(drawings) == 5
    assert min(bench_games.sprite_cost(100, 2), bench_games.pyglet_sprite_cost(100, 2)) >= 0
