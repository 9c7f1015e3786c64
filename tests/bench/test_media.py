from ecsphys.bench.suites import media


def test_each_figure_is_measured():
    figures = [media.hud_cost(5, changing, repeats=2) for changing in (False, True)]
    figures += media.update_cost(64, repeats=2), media.mixing_cost(2, repeats=2)
    assert all(0 <= figure < 10_000 for figure in figures)
