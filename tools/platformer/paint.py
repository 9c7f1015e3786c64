"""A small painter: shapely forms in metres, with y up, become smooth cel-shaded pictures."""

import shapely
from PIL import Image, ImageChops, ImageColor, ImageDraw
from shapely import affinity

INK = "#3a2a3f"
OVERSAMPLE = 3


def oval(x, y, rx, ry=None, turn=0):
    form = affinity.scale(shapely.Point(x, y).buffer(1, 24), rx, ry or rx)
    return affinity.rotate(form, turn)


def box(left, bottom, right, top, radius=0):
    return soften(shapely.box(left, bottom, right, top), radius)


def poly(*points, radius=0):
    return soften(shapely.Polygon(points), radius)


def stroke(*points, width):
    return shapely.LineString(points).buffer(width / 2)


def soften(form, radius):
    return form.buffer(-radius).buffer(radius) if radius else form


def join(*forms):
    return shapely.union_all(forms)


def mix(color, other, amount):
    pairs = zip(ImageColor.getrgb(color), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * amount):02x}" for a, b in pairs)


class Picture:
    """A canvas whose origin is the middle of its bottom edge."""

    def __init__(self, width, height, pixels_per_metre=96):
        self.width, self.height = width, height
        self.size = round(width * pixels_per_metre), round(height * pixels_per_metre)
        self.scale = pixels_per_metre * OVERSAMPLE
        self.image = Image.new("RGBA", [side * OVERSAMPLE for side in self.size])

    def mask(self, form):
        mask = Image.new("L", self.image.size)
        for part in shapely.get_parts(form):
            if part.area:
                layer = Image.new("L", self.image.size) if part.interiors else mask
                for number, ring in enumerate((part.exterior, *part.interiors)):
                    points = [
                        ((x + self.width / 2) * self.scale, (self.height - y) * self.scale)
                        for x, y in ring.coords
                    ]
                    ImageDraw.Draw(layer).polygon(points, 0 if number else 255)
                if layer is not mask:
                    mask = ImageChops.lighter(mask, layer)
        return mask

    def fill(self, form, color):
        self.image.paste(color, mask=self.mask(form))

    def solid(self, form, color, *, line=0.028, shade=0.06):
        """Fill a form, with an outline, a shadow below and a light rim above."""
        if line:
            self.fill(form.buffer(line), mix(color, INK, 0.78))
        self.fill(form, mix(color, "#4a2560", 0.22))
        self.fill(form & affinity.translate(form, -shade / 2, shade), color)
        self.fill(form - affinity.translate(form, 0, -shade / 2), mix(color, "#fffbe0", 0.35))

    def done(self):
        return self.image.resize(self.size, Image.Resampling.BOX)


def sheet(images, columns=None):
    width, height = images[0].size
    columns = columns or len(images)
    result = Image.new("RGBA", (width * columns, height * -(-len(images) // columns)))
    for index, image in enumerate(images):
        result.paste(image, (index % columns * width, index // columns * height))
    return result
