"""Images as 8-bit sRGB with alpha, looking as they do in the tools that made them."""

from __future__ import annotations

import io
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ecsphys.errors import InvalidValueError

if TYPE_CHECKING:
    from PIL.Image import Image


def read_image(path: Path) -> Image:
    """A file's pixels, turned upright if a camera has marked them as on their side."""
    import PIL.Image
    from PIL import ImageOps

    try:
        with PIL.Image.open(path) as image:
            return to_rgba(_in_srgb(ImageOps.exif_transpose(image)))
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError) as error:
        raise InvalidValueError(f"The image {path} cannot be read: {error}.") from error


def to_rgba(image: Image) -> Image:
    """The image itself, if it is RGBA already."""
    import PIL.Image

    if image.mode.startswith("I;16"):
        # Pillow would clip 16-bit grey to 255, and not scale it.
        deep = np.asarray(image)
        grey = ((deep.astype(np.uint32) + 128) // 257).astype(np.uint8)
        alpha = np.where(deep == image.info.get("transparency"), 0, 255).astype(np.uint8)
        return PIL.Image.fromarray(np.dstack([grey, grey, grey, alpha]))
    return image if image.mode == "RGBA" else image.convert("RGBA")


def _in_srgb(image: Image) -> Image:
    """Apply a colour profile such as Display P3 or a printer's. Viewers ignore a damaged one."""
    if not image.info.get("icc_profile") or image.mode not in ("RGB", "RGBA", "P", "CMYK"):
        return image
    from PIL import ImageCms

    with suppress(OSError, ImageCms.PyCMSError):
        profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
        if "sRGB" not in ImageCms.getProfileDescription(profile):
            source = image if image.mode == "CMYK" else image.convert("RGBA")
            mode = "RGB" if image.mode == "CMYK" else "RGBA"
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(source, profile, srgb, outputMode=mode) or image
    return image
