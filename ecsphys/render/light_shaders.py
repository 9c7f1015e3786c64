"""The GLSL of lights and soft shadows.

A light is a disc of radius `softness`. Seen from a point p, an edge hides the part of the disc
between the lines from p through its two ends. The line through an end v passes the disc's centre at

    offset(v) = cross(v, p) / |v - p|

and leaves a share hidden(offset / softness) of the disc to one side, so the edge hides the
difference between its two ends' shares. Neighbouring edges have an end in common, so their shares
add up to that of the whole outline, with no cracks. The penumbra is then sharp at the caster and
widens with distance, as a real one does.

The shadow texture gathers, for one light:

    red    the share that is hidden
    green  the share that is hidden by edges more than `depth` away
    blue   1 inside a collider, and otherwise a fifth for each chain that the light has crossed
    alpha  how far the light has faded since it first met one (the greatest, not the sum)

Outside a collider only red counts. Inside, the others let the light in by `depth`. Either
side of a chain may be the solid one, so the light fades behind it, and ends at a second crossing.
"""

_COMMON = """#version 330 core
#define PI 3.14159265
uniform vec2 to_clip;
uniform vec2 turn;    // the cosine and sine of the view's angle

vec4 projected(vec2 at) { return vec4(mat2(turn.x, -turn.y, turn.y, turn.x) * at * to_clip, 0, 1); }
float cross2(vec2 a, vec2 b) { return a.x * b.y - a.y * b.x; }
"""

LIGHT_VERTEX = (
    _COMMON
    + """
layout(location = 0) in vec4 in_pose;     // x, y, direction, spread
layout(location = 1) in vec4 in_color;    // and radius
layout(location = 2) in vec4 in_more;     // softness, depth, flicker, phase
uniform float time;
out vec2 point;                           // in radii, with x along the light's direction
out vec2 place;
flat out vec4 tone;                       // colour, half the spread

void main() {
    // Unrelated frequencies make a flame that never repeats.
    vec3 waves = sin(time * vec3(7.3, 12.9, 21.7) + in_more.w * vec3(2.4, 4.1, 7.7));
    float dip = in_more.z * (0.5 + dot(waves, vec3(0.24, 0.16, 0.1)));
    tone = vec4(in_color.rgb * (1.0 - 0.6 * dip), in_pose.w / 2.0);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    float c = cos(in_pose.z), s = sin(in_pose.z);
    point = mat2(c, -s, s, c) * corner;
    gl_Position = projected(in_pose.xy + corner * in_color.w * (1.0 - 0.15 * dip));
    place = 0.5 + 0.5 * gl_Position.xy;
}
"""
)

LIGHT_FRAGMENT = """#version 330 core
in vec2 point;
in vec2 place;
flat in vec4 tone;
uniform sampler2D shadows;
uniform bool shadowed;
out vec4 color;

void main() {
    // The inverse square, rounded off at the source and brought smoothly to zero at the radius.
    float square = dot(point, point), window = max(1.0 - square, 0.0);
    float strength = window * window / (1.0 + 2.0 * square);
    if (tone.w < 3.1415) {
        float blur = 0.4 * min(tone.w, 3.1416 - tone.w) + 1e-4;
        strength *= 1.0 - smoothstep(tone.w - blur, tone.w, abs(atan(point.y, point.x + 1e-9)));
    }
    if (shadowed) {
        vec4 found = texture(shadows, place);
        float hidden = found.b > 0.99 ? min(found.r, max(found.g, found.a))
            : max(found.r, smoothstep(0.22, 0.38, found.b));
        // Shares are rounded to eight bits, so a full shadow may fall a little short of 1.
        strength *= max(1.0 - 1.03 * hidden, 0.0);
    }
    color = vec4(tone.rgb * strength, 0.0);
}
"""

SHADOW_VERTICES = 12
"""For each edge: a triangle of its collider's inside, and three that cover its shadow."""

SHADOW_VERTEX = (
    _COMMON
    + """
layout(location = 0) in vec4 in_edge;     // from the light to each end
layout(location = 1) in vec3 in_inside;   // and whether it is a link
uniform vec2 origin;
uniform vec3 source;                      // radius, softness, depth
flat out vec4 edge;
flat out vec2 kind;                       // inside, link

// The angle from `along` of the shadow's outer border at an end. `side` is 1 at the start.
float border(vec2 end, vec2 along, float ahead, float side) {
    float angle = atan(ahead, dot(end, along));
    if (angle < -PI / 2.0) angle += 2.0 * PI;
    return clamp(angle + side * asin(min(source.y / length(end), 0.8)), 0.0, PI);
}

void main() {
    edge = in_edge;
    kind = vec2(gl_VertexID < 3, in_inside.z);
    vec2 a = edge.xy, b = edge.zw, at = a;
    vec2 along = (b - a) / max(length(b - a), 1e-20);
    mat2 frame = mat2(along, -along.y, along.x);
    float ahead = dot(a, frame[1]);       // how far the light is in front of the edge
    if (gl_VertexID < 3) {
        at = gl_VertexID == 0 ? a : gl_VertexID == 1 ? b : in_inside.xy;
    } else if (ahead > 0.0 || (ahead > -source.y && dot(a, along) * dot(b, along) > 0.0)) {
        float first = border(a, along, ahead, 1.0), last = border(b, along, ahead, -1.0);
        // The corners, from 0: a, b, and far points beyond a, their middle and b.
        int corner = int[](0, 2, 3, 0, 3, 1, 1, 3, 4)[gl_VertexID - 3];
        float share = corner < 2 ? float(corner) : float(corner - 2) / 2.0;
        float angle = mix(first, last, share);
        at = mix(a, b, share);
        if (corner > 1) at += frame * vec2(cos(angle), sin(angle)) * (4.0 * source.x + length(at));
    }
    gl_Position = projected(origin + at);
}
"""
)

SHADOW_FRAGMENT = (
    _COMMON
    + """
flat in vec4 edge;
flat in vec2 kind;
uniform vec2 origin;
uniform vec3 source;
uniform vec2 size;                        // in pixels
out vec4 color;

float hidden(vec2 end, vec2 p) {
    vec2 way = end - p;
    float offset = cross2(end, p) / max(length(way), 1e-20);
    // An end that lies away from the light is to one side of all of it.
    if (dot(way, p) >= 0.0) return step(0.0, offset);
    return smoothstep(-1.0, 1.0, offset / min(source.y, 0.8 * length(end)));
}

void main() {
    if (kind.x > 0.0) { color = vec4(0, 0, 1, 0); return; }
    vec2 seen = (2.0 * gl_FragCoord.xy / size - 1.0) / to_clip;
    vec2 p = mat2(turn.x, turn.y, -turn.y, turn.x) * seen - origin, a = edge.xy, b = edge.zw;
    float share = max(hidden(b, p) - hidden(a, p), 0.0);
    // How far the light has come since it crossed the edge, or passed the end of it.
    float slant = cross2(b - a, p);
    float crossing = abs(slant) > 1e-12 ? clamp(cross2(p, a) / slant, 0.0, 1.0) : 0.0;
    float beyond = distance(p, mix(a, b, crossing)) / max(source.z, 1e-4);
    float faded = smoothstep(0.0, 1.0, beyond);
    color = kind.y > 0.0 ? vec4(vec2(share * faded), share / 5.0, 0)
        : vec4(share, share * smoothstep(0.9, 1.1, beyond), 0, faded * min(2.0 * share, 1.0));
}
"""
)
