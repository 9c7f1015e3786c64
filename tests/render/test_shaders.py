import math

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.render.effects import Effect, compile_error

SWAP = "vec4 effect(vec2 uv) { return texture(picture, uv).gbra; }"  # red to blue to green
FILL = "uniform vec3 paint;\nvec4 effect(vec2 uv) { return vec4(paint, 1.0); }"


def square(play, x, color="red", **options):
    return play.world.spawn(ep.Transform((x, 0)), ep.Style(color, shapes=[ep.Box(2, 2)], **options))


def pixel(play):
    return pytest.approx(np.array(play.screenshot().getpixel((100, 100))) / 255, abs=0.005)


def test_a_shader_is_given_its_layer_or_its_scene_or_the_whole_picture(play, colors):
    scene, places = play.scene, ((-3, 0), (0, 0), (3, 0), (-4.5, -4.5))
    for layer in (-1, 0, 1):
        square(play, 3 * layer, layer=layer)
    scene.hud(lambda canvas: canvas.rect((0, 0), (30, 30), "red"))
    scene.layer(0).shader = ep.Shader(SWAP)
    assert colors(*places) == "rbrr"
    scene.shader = ep.Shader(SWAP)
    assert colors(*places) == "bgbr"
    play.game.shader = ep.Shader(SWAP)
    assert colors(*places) == "grgb"
    scene.shader = play.game.shader = scene.layer(0).shader = None
    assert colors(*places) == "rrrr"


def test_a_layer_that_passes_through_a_shader_unchanged_looks_the_same(play):
    play.scene.background, play.scene.ambient = ("navy", "teal"), "gray"
    play.world.spawn(ep.Transform((1, 1)), ep.Light())
    square(play, 0, "#ff000080")
    square(play, 1, "#00ff0080")
    square(play, -1, "#0000ff80", blend="add")
    plain = np.asarray(play.screenshot(), int)
    play.scene.layer(0).shader = ep.Shader("vec4 effect(vec2 uv) { return texture(picture, uv); }")
    assert abs(np.asarray(play.screenshot(), int) - plain).max() <= 2


def test_a_shader_paints_a_layer_that_holds_nothing(play, colors):
    square(play, 0, layer=1)
    square(play, 3, layer=-1)
    play.scene.layer(0).shader = ep.Shader(FILL, paint="blue")
    assert colors((0, 0), (3, 0), (0, 3)) == "rbb"


@pytest.mark.parametrize(
    "declaration, value, expression, expected",
    [
        ("float x", 0.2, "vec3(x)", (0.2, 0.2, 0.2)),
        ("int x", 2, "vec3(x) / 5.0", (0.4, 0.4, 0.4)),
        ("bool x", True, "vec3(x, 0, 0)", (1, 0, 0)),
        ("vec2 x", ep.Vec2(0.2, 0.6), "vec3(x, 0)", (0.2, 0.6, 0)),
        ("vec3 x", (3, -1, 2), "x / 5.0 + 0.2", (0.8, 0, 0.6)),
        ("vec4 x", "#33669900", "x.rgb + x.a", (0.2, 0.4, 0.6)),
        ("vec2 y = vec2(0, 1), x[2]", np.eye(2) / 5, "vec3(x[1], y.y)", (0, 0.2, 1)),
        ("sampler2D x", "quarters", "texture(x, vec2(0.75)).rgb", (0, 1, 0)),
    ],
)  # fmt: skip
def test_each_kind_of_uniform_arrives(play, declaration, value, expression, expected):
    code = f"uniform {declaration}; vec4 effect(vec2 uv) {{ return vec4({expression}, 1); }}"
    play.scene.shader = ep.Shader(code, x=value)
    assert pixel(play) == expected


def test_a_uniform_is_assigned_and_tweened(play):
    shader = play.scene.shader = ep.Shader(FILL, paint="red")
    shader.paint = (0, 0, 1)
    play.scene.tween(shader, 0.5, ease="linear", paint="lime")
    play.run(0.1)
    assert pixel(play) == (0, 0.2, 0.8)


def test_a_shader_knows_the_time_the_resolution_and_the_place_in_the_world(play, colors):
    play.scene.shader = ep.Shader(
        "vec4 effect(vec2 uv) { return vec4(time, resolution / 1e3, 1); }"
    )
    play.run(0.4)
    assert pixel(play) == (0.4, 0.2, 0.2)
    spot = ep.Shader(
        "vec4 effect(vec2 uv) { return vec4(distance(to_world(uv), vec2(9, 3)) < 1); }"
    )
    camera = play.scene.camera
    camera.position, camera.angle, camera.viewport = (7, 2), math.pi / 5, ((50, 0), (200, 120))
    for owner in (play.scene, play.scene.layer(0)):
        play.scene.shader, owner.shader = None, spot
        assert colors((9, 3), (9.7, 3), (9, 2.3), (10.3, 3), (9, 4.3)) == "wwwkk"


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_an_error_in_a_file_names_its_line_and_the_game_carries_on(
    play, colors, tmp_path, encoding, newline
):
    code = "/* Größe\n */\nvec4 effect(vec2 uv) {\n    return vec4(missing);\n}\n"
    (tmp_path / "bad.glsl").write_text(code, encoding, newline=newline)
    (tmp_path / "good.glsl").write_text(code.replace("missing", "1"), encoding, newline=newline)
    play.scene.layer(0).shader = ep.Shader("bad.glsl")
    with pytest.raises(ep.EcsphysError, match=r"bad.glsl, line 4: .*\n    return vec4\(missing\);"):
        play.screenshot()
    play.scene.layer(0).shader = ep.Shader("good.glsl")
    assert colors((0, 0)) == "w"


@pytest.mark.parametrize(
    "log",
    [
        "0:2(9): error: `oops' undeclared",
        '0(2) : error C1008: undefined variable "oops"',
        "ERROR: 0:2: Use of undeclared identifier 'oops'",
    ],
)
def test_each_drivers_complaint_is_given_its_line(log):
    error = compile_error(Effect("one\n  two\nthree", "glow.glsl", [], None, 0), log)
    assert str(error).startswith("glow.glsl, line 2: ") and str(error).endswith("\n    two")


@pytest.mark.parametrize(
    "attempt, message",
    [
        (lambda: ep.Shader(3), "GLSL code or a file"),
        (lambda: ep.Shader("\nvoid main() {}"), "line 2: leave out `void main`"),
        (lambda: ep.Shader("vec4 efect(vec2 uv) {}"), "must define `vec4 effect"),
        (lambda: ep.Shader(FILL, pant="red"), "Did you mean 'paint'"),
        (lambda: ep.Shader(FILL, paint=1), "the vec3 paint"),
        (lambda: ep.Shader(FILL, paint=(0, math.nan, 0)), "the vec3 paint"),
        (lambda: ep.Shader("uniform mat4 m;" + SWAP, m=1), "cannot be set"),
        (lambda: ep.Shader("uniform float a[2];" + SWAP, a=[1, 2, 3]), "at most 2"),
        (lambda: ep.Shader("uniform float time;" + SWAP), "line 1: .*time`.* supplied"),
        (lambda: setattr(ep.Layer(), "shader", SWAP), "must be an ecsphys.Shader"),
    ],
)
def test_mistakes_are_found_without_opengl(attempt, message):
    with pytest.raises(ep.EcsphysError, match=message):
        attempt()


def test_a_missing_file_is_named_under_playtest():
    with ep.Playtest(ep.Game(lambda scene: None)) as play:
        play.scene.shader = ep.Shader("glow.glsl")
        with pytest.raises(ep.EcsphysError, match=r"glow\.glsl"):
            _ = play.texts
