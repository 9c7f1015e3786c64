import random
import warnings

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import ecsphys as ep
from ecsphys.render.text import fonts, typesetter
from ecsphys.render.text.direction import embedding_levels, visual_order

PROSE = "The quick brown fox, aged twenty-one, jumps over Größe and Ελλάδα to reach Москва."
HEBREW = "\u05d0\u05d1\u05d2\u05d3"


def write_font(path, characters, advance):
    """Each character is a solid block, 0.7 em high and `advance` ems wide."""
    pen, width = TTGlyphPen(None), round(1000 * advance)
    pen.moveTo((0, 0))
    for corner in (0, 700), (width, 700), (width, 0):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()}
    glyphs["space"] = glyphs[".notdef"]
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({32: "space", **dict.fromkeys(map(ord, characters), "block")})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (width, 0)))
    font.setupHorizontalHeader()
    font.save(path)


@pytest.fixture
def assets(tmp_path):
    write_font(tmp_path / "half.ttf", "abcdefgh-" + HEBREW, 0.5)
    write_font(tmp_path / "wide.ttf", "abc日本語。", 1)
    return ep.Assets(tmp_path)


def lit(play):
    """Which pixels are lit, with y up."""
    return np.asarray(play.screenshot().convert("L"))[::-1] > 127


def extents(pixels):
    columns = np.flatnonzero(pixels.any(axis=0))
    return columns[0], columns[-1] + 1


@pytest.mark.parametrize(
    "text",
    [
        "Café Größe — €5",
        "Zażółć gęślą jaźń, İstanbul, Tiếng Việt, Ærøskøbing",
        "Ξεσκεπάζω την ψυχοφθόρα",
        "Съешь ещё этих булок, ґанок і їжак",  # noqa: RUF001
        "← ↑ → ↓ ▲ ▶ ★ ♥ ✓ ✗ ● ■ … © ° ± ½ £ ¥ ≤ ∞ « » “ ”",
    ],
)
def test_the_built_in_font_has_a_glyph_of_its_own_for_each_character(assets, text):
    (line,) = assets._fonts.lay_out(text, 1, None, "left", None, False).lines
    glyphs = [glyph.number for run in line.runs for glyph in run.word.glyphs]
    assert len(glyphs) == len(text) and len(set(glyphs)) == len(set(text)) and 0 not in glyphs


def test_an_accent_is_drawn_above_its_letter_however_it_is_spelt(play):
    text = ep.Text("E", 4)
    play.world.spawn(ep.Transform((0, 0)), text)
    plain = lit(play)
    text.text = "É"
    composed = lit(play)
    text.text = "E\N{COMBINING ACUTE ACCENT}"
    assert (lit(play) == composed).all()
    assert np.flatnonzero((composed & ~plain).any(axis=1)).min() > 100 + 0.35 * 80


def test_a_missing_character_warns_once_under_a_playtest():
    def level(scene):
        scene.hud(lambda canvas: canvas.text(f"語 {scene.time}", (0, 0)))
        scene.world.spawn(ep.Transform(), ep.Text("a 語", bold=True))

    with ep.Playtest(ep.Game(level)) as play, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(3):
            play.run(0)
            assert play.texts[0].startswith("語")
    assert [warning.category for warning in caught] == [ep.EcsphysWarning]
    assert "U+8A9E" in str(caught[0].message) and "assets.fonts" in str(caught[0].message)


def test_each_character_comes_from_the_first_font_that_has_it(assets):
    built_in = assets.measure("Ж", 10).width
    assets.fonts = ["half.ttf", "wide"]
    assert assets.measure("a語Ж", 10).width == pytest.approx(5 + 10 + built_in)
    assert assets.measure("ad", 10, font="wide.ttf").width == pytest.approx(10 + 5)


def test_the_games_font_changes_text_that_is_showing(play, assets):
    play.world.spawn(ep.Transform((0, 2)), ep.Text("ab", 2))
    play.scene.hud(lambda canvas: canvas.text("abc", (100, 50), size=40))
    play.screenshot()
    play.game.assets.fonts = ["wide.ttf"]
    pixels = lit(play)
    assert (extents(pixels[100:]), extents(pixels[:100])) == ((60, 140), (40, 160))


def test_a_bad_font_is_named_when_it_is_set(assets):
    (assets.folder / "bad.ttf").write_text("not a font")
    for value, words in [
        (["bad.ttf"], "bad.ttf is not a TrueType"),
        (["hlaf.ttf"], "Did you mean 'half'"),
        ("half.ttf", "must be a list"),
    ]:
        with pytest.raises(ep.EcsphysError, match=words):
            assets.fonts = value
    assert assets.fonts == ()


@pytest.mark.parametrize(
    ("text", "letters", "lines"),
    [
        ("ab cd ef", 5, ("ab cd", "ef")),
        ("ab   cd", 2, ("ab", "cd")),
        ("ab-cd ef", 4, ("ab-", "cd", "ef")),
        ("a b\N{NO-BREAK SPACE}c", 4, ("a", "b\N{NO-BREAK SPACE}c")),
        ("abc\N{SOFT HYPHEN}def", 5, ("abc\N{SOFT HYPHEN}", "def")),
        ("a abcdefgh b", 3, ("a", "abc", "def", "gh", "b")),
        ("ab\r\n\ncd\n", 9, ("ab", "", "cd", "")),
        ("日本語。日", 6, ("日本", "語。日")),
        ("ab", 0, ("a", "b")),
        ("", 3, ("",)),
    ],
)
def test_lines_break_where_unicode_allows(assets, text, letters, lines):
    assets.fonts = ["half", "wide"]
    layout = assets.measure(text, 2, width=letters)
    assert layout.lines == lines
    assert layout.height == pytest.approx(2 * (0.7 + 1.3 * (len(lines) - 1)))


def test_wrapped_lines_fit_are_full_and_lose_nothing(assets):
    rng = random.Random(0)
    for _ in range(60):
        words = rng.choices(PROSE.replace("-", " ").split(), k=rng.randint(1, 25))
        size = rng.uniform(0.1, 40)
        width = size * rng.uniform(5, 30)
        lines = assets.measure(" ".join(words), size, width=width).lines
        assert " ".join(lines).split() == words
        for line, following in zip(lines, [*lines[1:], "W" * 40], strict=True):
            measured = assets.measure(line, size).width
            assert measured <= width < assets.measure(f"{line} {following.split()[0]}", size).width
            assert assets.measure(line, size, width=measured).lines == (line,)


@pytest.mark.parametrize(
    ("align", "first", "second"),
    [
        ("left", (20, 120), (20, 100)),
        (None, (50, 150), (60, 140)),
        ("right", (80, 180), (100, 180)),
        ("justify", (20, 180), (20, 100)),
    ],
)
@pytest.mark.parametrize("on_canvas", [False, True])
def test_lines_are_aligned_within_their_width(play, assets, on_canvas, align, first, second):
    style = {"font": "half", "align": align}
    if on_canvas:
        play.scene.hud(lambda c: c.text("ab cd efgh", (100, 100), size=40, width=160, **style))
    else:
        play.world.spawn(ep.Transform(), ep.Text("ab cd efgh", 2, width=8, **style))
    pixels = lit(play)
    assert (extents(pixels[100:]), extents(pixels[:100])) == (first, second)
    assert extents(pixels.T) == (60, 140)


def test_revealed_letters_stay_where_they_will_be(play, assets):
    text = ep.Text("ab cd efgh", 2, font="half", width=8, reveal=0)
    play.world.spawn(ep.Transform(), text)
    assert not lit(play).any()
    text.reveal = 0.7
    pixels = lit(play)
    assert (extents(pixels[100:]), extents(pixels[:100])) == ((50, 150), (60, 80))


def test_carets_stand_between_letters(assets):
    layout = assets.measure("ab cd efgh", 2, width=8, align="right", font="half")
    carets = np.array([layout.caret(index) for index in (0, 1, 5, 6, 10)])
    assert carets == pytest.approx(np.array([(3, -1.4), (4, -1.4), (8, -1.4), (4, -4), (8, -4)]))
    assert [layout.index_at(point) for point in [(-9, 9), (4.4, -1), (99, -1), (5.6, -99)]] == [
        *(0, 1, 5, 8)
    ]
    assert assets.measure("e\N{COMBINING ACUTE ACCENT}x", 1).stops == (0, 2, 3)
    assert assets.measure("", 1).caret(0) == (0, -0.7)


def test_a_click_on_a_caret_finds_its_index_in_any_text(assets):
    rng = random.Random(1)
    pieces = [
        *PROSE.split(),
        " ",
        " ",
        "  ",
        "\n",
        "\t",
        "ffi",
        "o\N{COMBINING DIAERESIS}",
        "\ud800",
    ]
    for _ in range(25):
        text = "".join(rng.choices(pieces, k=8))
        align = rng.choice(["left", "center", "right", "justify"])
        layout = assets.measure(text, 10, width=rng.uniform(20, 200), align=align)
        for stop in layout.stops:
            assert layout.caret(layout.index_at(layout.caret(stop))) == layout.caret(stop)


def test_pairs_are_kerned_and_digits_are_of_one_width(assets):
    def width(text):
        return assets.measure(text, 100).width

    assert width("AV") < width("A") + width("V") - 2
    assert width("111") == width("808")


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        # Capitals stand for right-to-left letters, as in the examples of UAX #9.
        ("ab ABC cd", "ab CBA cd"),
        ("AB cd ef CD.", ".DC cd ef BA"),
        ("AB 12.5% CD", "DC 12.5% BA"),
        ("ab AB 12 CD 34", "ab 34 DC 12 BA"),
    ],
)
def test_right_to_left_words_are_in_their_order(assets, typed, seen):
    text = typed.translate(str.maketrans("ABCD", HEBREW))
    assert "".join(typed[i] for i in visual_order(embedding_levels(text))) == seen
    (line,) = assets._fonts.lay_out(text, 1, None, "left", "half", False).lines
    shown = [typed[run.start + glyph.character] for run in line.runs for glyph in run.word.glyphs]
    assert "".join(shown) == seen


def test_a_hud_of_many_strings_is_set_once_and_forgotten_when_it_goes(monkeypatch):
    calls, labels = [], [f"Enemy {number}" for number in range(3000)]
    monkeypatch.setattr(
        fonts, "lay_out", lambda *a, real=fonts.lay_out: calls.append(a) or real(*a)
    )
    monkeypatch.setattr(
        typesetter, "_painted", lambda *a, real=typesetter._painted: calls.append(a) or real(*a)
    )
    with ep.Playtest(ep.Game(lambda scene: None)) as play:
        play.scene.hud(lambda canvas: [canvas.text(label, (0, 0)) for label in labels])
        assert play.texts == play.texts == labels
        # Each string is painted once, and each of its eleven words is set and measured once.
        assert len(calls) == len(labels) + 2 * 11
        labels.clear()
        assert play.texts == play.texts == []
        setter = play._session.frame_builder._resources.typesetter
        assert not setter._this_frame and not setter._last_frame


def test_a_menus_title_is_drawn_as_it_was_typed():
    def glyphs(title):
        with ep.Playtest(ep.Game(lambda scene: scene.menu(title, {"Go": print}))) as play:
            assert title in play.texts
            return {number for _, number in play._session.frame_builder.atlas._slots}

    # Each of é, ö, ß, — and € brings a glyph of its own, and none is the box.
    new = glyphs("Café Größe — €5") - glyphs("Caf Gre 5")
    assert len(new) == 5 and 0 not in new


@pytest.mark.parametrize("bold", [False, True])
@pytest.mark.parametrize("anchor", ["top left", "center", "bottom right"])
def test_a_plain_line_is_set_just_as_a_block_would_be(monkeypatch, anchor, bold):
    texts = [PROSE, "Score: 1,204 ★", " 0:07 ", "x", " ", "fi 1e\u0301 (3/4)"]

    def rows():
        with ep.Playtest(ep.Game(lambda scene: None)) as play:
            setter = play._session.frame_builder._resources.typesetter
            look = (1, 1, 1, 1), (0, 0, 0, 1), anchor, None, bold, None, None, 1.0
            return [setter.rows(text, 20, *look) for text in texts]

    quick = rows()
    monkeypatch.setattr(typesetter, "plain_words", lambda text: None)
    for line, block in zip(quick, rows(), strict=True):
        assert line == pytest.approx(block, abs=1e-3)
