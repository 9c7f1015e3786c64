"""The benchmark's bar chart, as SVG."""

from pathlib import Path

from ecsphys.errors import InvalidValueError
from ecsphys.files import replace_file

COLOURS = {"ecsphys": "#e8590c", "pyb2d3": "#4263eb", "pymunk": "#868e96"}
BAR, LEFT, LONGEST = 16, 90, 440


def draw_ratios(times: dict[str, dict[str, float]], path: Path) -> None:
    """A group of bars for each scene, scaled to its slowest engine."""
    parts, y = ['<text x="12" y="24" font-weight="bold">Time a step (shorter is faster)</text>'], 42
    for scene, engines in times.items():
        parts.append(f'<text x="12" y="{y + 12}" font-weight="bold">{scene}</text>')
        for engine, time in engines.items():
            width = LONGEST * time / max(engines.values())
            parts += [
                f'<rect x="{LEFT}" y="{y}" width="{width:.1f}" height="{BAR - 2}" rx="2"'
                f' fill="{COLOURS[engine]}"/>',
                f'<text x="{LEFT + width + 6:.1f}" y="{y + 11}">{engine} {time:.3g} ms</text>',
            ]
            y += BAR
        y += 12
    size = f'width="{LEFT + LONGEST + 140}" height="{y}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">',
        f'<rect {size} fill="white"/>',
        *parts,
        "</svg>\n",
    ]
    try:
        replace_file(path, "\n".join(lines).encode())
    except OSError as error:
        raise InvalidValueError(f"Cannot write {path}: {error.strerror}.") from error
