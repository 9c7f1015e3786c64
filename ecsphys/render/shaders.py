"""The GLSL that draws quads. Each variant leaves out what its quads do not need."""

from ecsphys.render import quads
from ecsphys.render.quads import Family
from ecsphys.render.slots import MIP_LEVELS

# Polygons' corners are kept in a texture this wide.
CORNERS_A_ROW = 1024

_FLAGS = ("FLIP_DIAGONAL", "FLIP_Y", "FLIP_X", "ADDITIVE", "SPOKE", "BEVEL", "STROKE", "CRISP")

# The blend modes that look at the picture, for `b`ehind and `s`ource. The formulas are those of
# the W3C's Compositing and Blending Level 1.
BLEND_FORMULAS = {
    "multiply": "b * s",
    "overlay": "mix(2.0 * b * s, 1.0 - 2.0 * (1.0 - b) * (1.0 - s), step(0.5, b))",
    "darken": "min(b, s)",
    "lighten": "max(b, s)",
    "color-dodge": "min(b / max(1.0 - s, 1e-6), 1.0)",
    "color-burn": "1.0 - min((1.0 - b) / max(s, 1e-6), 1.0)",
    "hard-light": "mix(2.0 * b * s, 1.0 - 2.0 * (1.0 - b) * (1.0 - s), step(0.5, s))",
    "soft-light": "b + (2.0 * s - 1.0) * mix(b * (1.0 - b),"
    " mix(((16.0 * b - 12.0) * b + 4.0) * b, sqrt(b), step(0.25, b)) - b, step(0.5, s))",
    "difference": "abs(b - s)",
}

_VERTEX = """
layout(location = 0) in vec3 pose;
layout(location = 1) in vec4 in_box;
layout(location = 2) in vec4 in_form;    // angle, radius, outline, flags
layout(location = 3) in vec4 in_fill;
layout(location = 4) in vec4 in_edge;
layout(location = 5) in vec4 in_region;
layout(location = 6) in vec4 in_extra;   // first corner, corners, repeat, page
layout(location = 7) in vec4 in_flash;
layout(location = 8) in float in_family;

uniform vec2 turn;                       // the cosine and sine of the view's angle
uniform vec4 clip;

out vec2 point;
out vec2 texel;
out vec2 place;                          // in the viewport, from 0 to 1
flat out vec4 box, form, fill, edge, region, extra, flash;
flat out int family;
flat out vec4 sampling;                  // mipmap level, pixels a texel (2), soft edge

vec4 premultiplied(vec4 color) { return vec4(color.rgb * color.a, color.a); }

void main() {
    box = in_box; form = in_form; region = in_region; extra = in_extra;
    flash = in_flash; family = int(in_family);
    fill = premultiplied(in_fill); edge = premultiplied(in_edge);
    int flags = int(form.w);
    float angle = pose.z + form.x;
    bvec2 corner = bvec2(gl_VertexID & 1, gl_VertexID >> 1);

    // Room for the soft edge. Upright images have none, so that they can meet without a seam.
    bool soft = FAMILY == IMAGE && abs(sin(2.0 * angle)) > 1e-4 && (flags & CRISP) == 0;
    float margin = FAMILY == SHAPE ? 2.0 * pixel : soft ? pixel : 0.0;
    point = mix(box.xy - margin, box.zw + margin, corner);

    vec2 size = max(box.zw - box.xy, 1e-20);
    vec2 density;
    if (FAMILY == SHAPE) {
        density = vec2(region.z / max(extra.z, 1e-20));
        texel = vec2(point.x, -point.y) * density + region.zw / 2.0;
    } else {
        vec2 unit = (point - box.xy) / size;
        unit.y = 1.0 - unit.y;
        if ((flags & FLIP_X) != 0) unit.x = 1.0 - unit.x;
        if ((flags & FLIP_Y) != 0) unit.y = 1.0 - unit.y;
        if ((flags & FLIP_DIAGONAL) != 0) { unit = unit.yx; size = size.yx; }
        texel = unit * region.zw;
        density = region.zw / size;
    }
    vec2 texels = max(density * pixel, 1e-9);
    float level = clamp(log2(max(texels.x, texels.y)) - 0.3, 0.0, TOP_LEVEL);
    sampling = vec4(level, 1.0 / texels, margin);

    float c = cos(angle), s = sin(angle);
    vec2 at = pose.xy + mat2(c, s, -s, c) * point;
    gl_Position = vec4(mat2(turn.x, -turn.y, turn.y, turn.x) * at * to_clip, 0.0, 1.0);
    place = 0.5 + 0.5 * gl_Position.xy;
#ifdef CLIPPED
    gl_ClipDistance[0] = at.x - clip.x; gl_ClipDistance[1] = at.y - clip.y;
    gl_ClipDistance[2] = clip.z - at.x; gl_ClipDistance[3] = clip.w - at.y;
#endif
}
"""

_FRAGMENT = """
in vec2 point;
in vec2 texel;
in vec2 place;
flat in vec4 box, form, fill, edge, region, extra, flash, sampling;
flat in int family;
uniform sampler2D page, corners, behind, light;
out vec4 color;

vec4 picture(vec2 at) {
#ifdef PIXEL_ART
    // Square texels, blended only across the one pixel where two meet.
    vec2 seam = floor(at + 0.5);
    if (FAMILY != GLYPH) at = seam + clamp((at - seam) * max(sampling.yz, 1.0), -0.5, 0.5);
#endif
    at = clamp(at, vec2(-0.5), region.zw + 0.5);
    return textureLod(page, (region.xy + at) / vec2(textureSize(page, 0)), sampling.x);
}

float box_distance(float radius) {
    // Measured from each side and not from the centre, which may be kilometres away.
    vec2 beyond = max(box.xy - point, point - box.zw) + radius;
    return length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - radius;
}

vec2 corner(int i) {
    return texelFetch(corners, ivec2(i % CORNERS_A_ROW, i / CORNERS_A_ROW), 0).xy;
}

float polygon_distance() {
    int first = int(extra.x), count = int(extra.y);
    float nearest = 1e30;
    bool inside = false;
    vec2 a = corner(first + count - 1);
    for (int i = 0; i < count; i++) {
        vec2 b = corner(first + i);
        vec2 side = b - a, from = point - a;
        vec2 gap = from - side * clamp(dot(from, side) / max(dot(side, side), 1e-20), 0.0, 1.0);
        nearest = min(nearest, dot(gap, gap));
        if ((a.y > point.y) != (b.y > point.y) && from.x < side.x * from.y / side.y)
            inside = !inside;
        a = b;
    }
    return inside ? -sqrt(nearest) : sqrt(nearest);
}

float cover(float distance) { return clamp(0.5 - distance / pixel, 0.0, 1.0); }

vec4 shape(int flags) {
    float radius = form.y, distance = box_distance(radius);
#ifdef POLYGONS
    if (extra.y > 0.0) distance = polygon_distance() - radius;
#endif
    if ((flags & STROKE) != 0) distance -= max(0.5 * pixel - radius, 0.0);
    // Plain fills reach half a pixel out, so that neighbours hide the background between them.
    else if (radius == 0.0 && form.z == 0.0 && box.z > box.x) distance -= 0.5 * pixel;
    float facing_up = dFdy(distance) / pixel;
    vec4 color = fill;
#ifdef TEXTURED
    if (region.z > 0.0) color *= picture(mod(texel, region.zw));
#endif
    if (form.z > 0.0) {
        float width = max(form.z, pixel);
        if ((flags & BEVEL) != 0) {
            float light = facing_up * (1.0 - cover(distance + 2.2 * width));
            color.rgb = mix(color.rgb, vec3(light > 0.0 ? color.a : 0.0),
                            abs(light) * (light > 0.0 ? 0.35 : 0.14));
        }
        float ink = 1.0 - cover(distance + width);
        if ((flags & SPOKE) != 0) {
            vec2 from = point - (box.xy + box.zw) / 2.0;
            ink = max(ink, cover(length(vec2(min(from.x, 0.0), from.y)) - width / 2.0));
        }
        color = mix(color, edge + color * (1.0 - edge.a), ink);
    }
    return color * cover(distance);
}

vec4 image() {
    vec4 color = fill * picture(texel);
    return sampling.w > 0.0 ? color * cover(box_distance(0.0)) : color;
}

vec4 glyph() {
    float inward = (2.0 * picture(texel).a - 1.0) * extra.z;
    // In tiny text the field ends within a pixel of the letter, and must be clear there.
    float soft = min(pixel, 1.8 * (extra.z - form.y));
    return fill * clamp(0.5 + (inward + form.y) / max(soft, 1e-20), 0.0, 1.0);
}

vec4 gradient() { return mix(edge, fill, (point.y - box.y) / (box.w - box.y)); }

void main() {
    int flags = int(form.w);
    if (FAMILY == SHAPE) color = shape(flags);
    else if (FAMILY == IMAGE) color = image();
    else if (FAMILY == GLYPH) color = glyph();
    else color = gradient();
    bool adds = (flags & ADDITIVE) != 0;
#ifdef LIT
    // What adds to the picture gives light, and needs none.
    if (!adds) {
        // Beyond white, more light does less and less, and never more than double.
        vec3 level = texture(light, place).rgb, excess = max(level - 1.0, 0.0);
        color.rgb = min(color.rgb * (min(level, 1.0) + excess / (1.0 + excess)), color.a);
    }
#endif
    color.rgb = mix(color.rgb, flash.rgb * color.a, flash.a);
#ifdef BLEND
    vec4 below = texture(behind, place);
    vec3 own = color.rgb / max(color.a, 1e-6);
    color.rgb = color.a * mix(own, blend(below.rgb / max(below.a, 1e-6), own), below.a);
#endif
    if (adds) color.a = 0.0;
}
"""


def sources(family: Family | None, blend: str, *defines: str) -> tuple[str, str]:
    """The vertex and fragment shaders of one variant. With no `family` it draws them all."""
    formula = BLEND_FORMULAS.get(blend)
    header = "\n".join(
        [
            "#version 330 core",
            *(f"#define {name}" for name in defines),
            *(f"#define {name} {getattr(quads, name)}" for name in _FLAGS),
            *(f"#define {each.name} {each.value}" for each in Family),
            f"#define FAMILY {'family' if family is None else family.name}",
            f"#define BLEND\nvec3 blend(vec3 b, vec3 s) {{ return {formula}; }}" if formula else "",
            f"#define CORNERS_A_ROW {CORNERS_A_ROW}",
            f"#define TOP_LEVEL {MIP_LEVELS - 1}.0",
            # One uniform, because the driver drops those that a variant does not use.
            "uniform vec3 view;",
            "#define to_clip view.xy",
            "#define pixel view.z",
        ]
    )
    return header + _VERTEX, header + _FRAGMENT
