"""The GLSL that draws quads. Each variant leaves out what its quads do not need."""

from ecsphys.render import quads
from ecsphys.render.atlas import MIP_LEVELS

# Polygons' corners are kept in a texture this wide.
CORNERS_A_ROW = 1024

_FLAGS = ("FLIP_DIAGONAL", "FLIP_Y", "FLIP_X", "ADDITIVE", "SPOKE", "BEVEL", "STROKE", "CRISP")

_VERTEX = """
layout(location = 0) in vec3 pose;
layout(location = 1) in vec4 in_box;
layout(location = 2) in vec4 in_form;    // angle, radius, outline, flags
layout(location = 3) in vec4 in_fill;
layout(location = 4) in vec4 in_edge;
layout(location = 5) in vec4 in_region;
layout(location = 6) in vec4 in_extra;   // first corner, corners, repeat, page

out vec2 point;
out vec2 texel;
flat out vec4 box, form, fill, edge, region, extra;
flat out vec4 sampling;                  // mipmap level, pixels a texel (2), soft edge

vec4 premultiplied(vec4 color) { return vec4(color.rgb * color.a, color.a); }

void main() {
    box = in_box; form = in_form; region = in_region; extra = in_extra;
    fill = premultiplied(in_fill); edge = premultiplied(in_edge);
    int flags = int(form.w);
    float angle = pose.z + form.x;
    bvec2 corner = bvec2(gl_VertexID & 1, gl_VertexID >> 1);

    // Room for the soft edge. Upright images have none, so that they can meet without a seam.
#if defined(SHAPE)
    float margin = 2.0 * pixel;
#elif defined(IMAGE)
    float margin = abs(sin(2.0 * angle)) > 1e-4 && (flags & CRISP) == 0 ? pixel : 0.0;
#else
    float margin = 0.0;
#endif
    point = mix(box.xy - margin, box.zw + margin, corner);

    vec2 size = max(box.zw - box.xy, 1e-20);
#ifdef SHAPE
    vec2 density = vec2(region.z / max(extra.z, 1e-20));
    texel = vec2(point.x, -point.y) * density + region.zw / 2.0;
#else
    vec2 unit = (point - box.xy) / size;
    unit.y = 1.0 - unit.y;
    if ((flags & FLIP_X) != 0) unit.x = 1.0 - unit.x;
    if ((flags & FLIP_Y) != 0) unit.y = 1.0 - unit.y;
    if ((flags & FLIP_DIAGONAL) != 0) { unit = unit.yx; size = size.yx; }
    texel = unit * region.zw;
    vec2 density = region.zw / size;
#endif
    vec2 texels = max(density * pixel, 1e-9);
    float level = clamp(log2(max(texels.x, texels.y)) - 0.3, 0.0, TOP_LEVEL);
    sampling = vec4(level, 1.0 / texels, margin);

    float c = cos(angle), s = sin(angle);
    gl_Position = vec4((pose.xy + mat2(c, s, -s, c) * point) * to_clip, 0.0, 1.0);
}
"""

_FRAGMENT = """
in vec2 point;
in vec2 texel;
flat in vec4 box, form, fill, edge, region, extra, sampling;
uniform sampler2D page;
uniform sampler2D corners;
out vec4 color;

vec4 picture(vec2 at) {
#ifdef PIXEL_ART
    // Square texels, blended only across the one pixel where two meet.
    vec2 seam = floor(at + 0.5);
    at = seam + clamp((at - seam) * max(sampling.yz, 1.0), -0.5, 0.5);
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

void main() {
    int flags = int(form.w);
#if defined(SHAPE)
    float radius = form.y, distance = box_distance(radius);
#ifdef POLYGONS
    if (extra.y > 0.0) distance = polygon_distance() - radius;
#endif
    if ((flags & STROKE) != 0) distance -= max(0.5 * pixel - radius, 0.0);
    // Plain fills reach half a pixel out, so that neighbours hide the background between them.
    else if (radius == 0.0 && form.z == 0.0 && box.z > box.x) distance -= 0.5 * pixel;
    float facing_up = dFdy(distance) / pixel;
    color = fill;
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
    color *= cover(distance);
#elif defined(IMAGE)
    color = fill * picture(texel);
    if (sampling.w > 0.0) color *= cover(box_distance(0.0));
#elif defined(GLYPH)
    float inward = (2.0 * picture(texel).a - 1.0) * extra.z;
    // In tiny text the field ends within a pixel of the letter, and must be clear there.
    float soft = min(pixel, 1.8 * (extra.z - form.y));
    color = fill * clamp(0.5 + (inward + form.y) / max(soft, 1e-20), 0.0, 1.0);
#else
    color = mix(edge, fill, (point.y - box.y) / (box.w - box.y));
#endif
    if ((flags & ADDITIVE) != 0) color.a = 0.0;
}
"""


def sources(*defines: str) -> tuple[str, str]:
    """The vertex and fragment shaders of one variant."""
    header = "\n".join(
        [
            "#version 330 core",
            *(f"#define {name}" for name in defines),
            *(f"#define {name} {getattr(quads, name)}" for name in _FLAGS),
            f"#define CORNERS_A_ROW {CORNERS_A_ROW}",
            f"#define TOP_LEVEL {MIP_LEVELS - 1}.0",
            # One uniform, because the driver drops those that a variant does not use.
            "uniform vec3 view;",
            "#define to_clip view.xy",
            "#define pixel view.z",
        ]
    )
    return header + _VERTEX, header + _FRAGMENT
