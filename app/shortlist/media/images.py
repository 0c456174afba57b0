"""Pictures, saved again with their pixels, colours and orientation and nothing else."""

from io import BytesIO
from typing import Any

from PIL import ExifTags, Image, ImageOps, ImageSequence, JpegImagePlugin, UnidentifiedImageError

from shortlist.errors import InvalidInputError, LimitError
from shortlist.media.cleaned import Cleaned

MAX_PIXELS = 64_000_000
"""Of all frames together."""
MAX_FRAMES = 2000

_SAVED_AS = {
    "JPEG": "JPEG",
    "PNG": "PNG",
    "GIF": "WEBP",  # Pillow would choose an animation's colours anew.
    "WEBP": "WEBP",
    "AVIF": "WEBP",
    "TIFF": "PNG",
    "BMP": "PNG",
}
_AFFECTS_LOOKS = ("icc_profile", "transparency", "loop")
_MODES = {"PNG": ("1", "L", "LA", "I;16", "I;16B", "P", "RGB", "RGBA"), "WEBP": ("RGB", "RGBA")}
_TOO_LARGE = (
    f"The image has over {MAX_PIXELS:,} pixels, counting every frame, or over {MAX_FRAMES:,} "
    "frames; scale it down."
)


def clean(data: bytes) -> Cleaned | None:
    try:
        with Image.open(BytesIO(data), formats=list(_SAVED_AS)) as image:
            return _save_again(image)
    except UnidentifiedImageError:
        return None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise LimitError(_TOO_LARGE) from error
    except LimitError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, IndexError, RuntimeError) as error:
        raise InvalidInputError("The image is damaged or cut short; export it again.") from error


def _save_again(image: Image.Image) -> Cleaned:
    _check_size(image, frames=1)
    saved = BytesIO()
    # This covers MPO, which is how Pillow names a phone's JPEG with a depth map attached.
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        target, options = "JPEG", _jpeg_options(image)
    else:
        target, options = _SAVED_AS[image.format or ""], {"lossless": True, "method": 1}
        if image.format != "TIFF" and getattr(image, "is_animated", False):
            image, animation = _animation(image)
            options |= animation
        else:
            image = _upright(image, _MODES[target])
    options |= {key: image.info[key] for key in _AFFECTS_LOOKS if key in image.info}
    image.info = {}
    image.save(saved, target, **options)
    return Cleaned(saved.getvalue(), f"image/{target.lower()}")


def _check_size(image: Image.Image, frames: int) -> None:
    if image.width * image.height * frames > MAX_PIXELS or frames > MAX_FRAMES:
        raise LimitError(_TOO_LARGE)


def _jpeg_options(image: JpegImagePlugin.JpegImageFile) -> dict[str, Any]:
    """With its own tables and its blocks where they were, a JPEG hardly changes."""
    exif = Image.Exif()
    if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in range(2, 9):
        exif[ExifTags.Base.Orientation] = orientation
    image.load()
    return {
        "qtables": image.quantization,
        "subsampling": JpegImagePlugin.get_sampling(image),
        "exif": exif.tobytes() if exif else b"",
        "optimize": True,
    }


def _upright(image: Image.Image, modes: tuple[str, ...]) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode in modes:
        return image
    image.info.pop("icc_profile", None)  # It describes the old colour space.
    return image.convert("RGBA")


def _animation(image: Image.Image) -> tuple[Image.Image, dict[str, Any]]:
    """The first frame, and the options that save the rest after it."""
    kept = {"loop": image.info.get("loop", 1), "icc_profile": image.info.get("icc_profile")}
    frames: list[Image.Image] = []
    durations = []
    for frame in ImageSequence.Iterator(image):
        _check_size(frame, len(frames) + 1)
        frames.append(frame.convert("RGBA"))
        durations.append(frame.info.get("duration", 0))
        frames[-1].info = dict(kept.items())
    return frames[0], {"save_all": True, "append_images": frames[1:], "duration": durations}
