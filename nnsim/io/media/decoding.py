"""One sound or image file, through scipy or Pillow."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.errors import InputError, placed
from nnsim.core.limits import MAX_CELLS, check_cells
from nnsim.core.messages import tr
from nnsim.data.features import MOST_RATE, Recording

if TYPE_CHECKING:
    from PIL.Image import Image

SOUNDS = (".wav", ".wave")
IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".gif", ".webp", ".pgm", ".ppm", ".pbm")
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "GIF", "WEBP", "PPM")
_ORIENTATION, _ON_ITS_SIDE = 0x0112, (5, 6, 7, 8)


def recording(path: Path, name: str, place: str) -> Recording:
    """Its size now, and its values when they are wanted. Whatever goes wrong is said of `place`."""
    heard = path.suffix.lower() in SOUNDS

    def load() -> np.ndarray:
        with _decoding(place, heard):
            values = _mono(_wav(path)[1]) if heard else _grey(_image(path))
            if not np.isfinite(values).all():
                raise InputError(tr("It holds values that are not finite."))
            return values

    with _decoding(place, heard):
        if heard:
            rate, values = _wav(path)
            return Recording(name, (len(values),), rate, load)
        with _image(path) as image:
            turned = image.getexif().get(_ORIENTATION) in _ON_ITS_SIDE
            return Recording(name, image.size if turned else image.size[::-1], 0, load)


@contextmanager
def _decoding(place: str, heard: bool) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of tags that are skipped
            yield
    except Exception as error:  # on a damaged file, both libraries raise errors of every sort
        if isinstance(error, InputError):
            cause = str(error)
        elif isinstance(error, OSError) and error.strerror:
            cause = error.strerror
        elif heard:
            cause = tr("This is no WAV file that can be read; save it as uncompressed PCM ({cause}).", cause=error)
        else:
            cause = tr("This image is damaged, or of a kind that cannot be read.")
        raise (placed(place, cause) if place else InputError(cause)) from None


def _wav(path: Path) -> tuple[int, np.ndarray]:
    from scipy.io import wavfile

    check_cells(path.stat().st_size / 4)
    # From memory, so that a header that claims more than the file holds takes none.
    rate, values = wavfile.read(BytesIO(path.read_bytes()))
    check_cells(len(values))
    if not 0 < rate <= MOST_RATE:
        raise InputError(tr("Its rate of {rate:,} Hz is not between 1 and {limit:,}.", rate=rate, limit=MOST_RATE))
    return rate, values


def _mono(values: np.ndarray) -> Array:
    """Whole numbers fill their type from the top, and 8-bit ones alone have no sign."""
    wave = values.mean(axis=1, dtype=float) if values.ndim > 1 else values.astype(float)
    if values.dtype.kind == "f":
        return wave
    return wave / 2.0 ** (8 * values.itemsize - 1) - (values.dtype.kind == "u")


def _image(path: Path) -> Image:
    from PIL import Image

    try:
        image = Image.open(path, formats=_FORMATS)  # which reads only the header
    except Image.DecompressionBombError:
        raise InputError(tr("Its pixels are over the limit of {limit:,}.", limit=MAX_CELLS)) from None
    check_cells(image.width * image.height)
    return image


def _grey(opened: Image) -> np.ndarray:
    from PIL import Image, ImageOps

    with opened:
        image = ImageOps.exif_transpose(opened)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 8 bits
        return np.asarray(image, np.float32) / (1 if image.mode == "F" else 65535)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("L"), np.float32) / 255
