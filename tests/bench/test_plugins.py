from ecsphys.bench.suites import plugins as bench_plugins


def test_benchmark_gives_its_three_figures():
    figures = [*bench_plugins.listeners(base=12, turns=1), bench_plugins.spatial_hash(6, 10)]
    subjects = ("on_pre_solve", "pre_solve_batch", "spatial hash")
    for subject, figure in zip(subjects, figures, strict=True):
        assert subject in figure.name and figure.plain > 0 and figure.ratio > 0


def test_the_table_gives_both_times_in_milliseconds_and_their_ratio(monkeypatch, capsys):
    monkeypatch.setattr(bench_plugins, "listeners", list)
    figure = bench_plugins.Figure("hash", 0.002, 1.5)
    monkeypatch.setattr(bench_plugins, "spatial_hash", lambda: figure)
    bench_plugins.run()
    (row,) = (line for line in capsys.readouterr().out.splitlines() if "hash" in line)
    assert row.replace("│", " ").split() == ["hash", "2.000", "3.000", "1.500"]
