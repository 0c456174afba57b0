"""Telling a file's type from its bytes, and passing it to the cleaner for that type."""

from collections.abc import Callable

import filetype  # type: ignore[import-untyped]

from shortlist.errors import InvalidInputError
from shortlist.media import clips, documents, drawings, images
from shortlist.media.cleaned import Cleaned

SUPPORTED = (
    "Upload an image (JPEG, PNG, GIF, WebP, AVIF, TIFF, BMP, SVG), audio (MP3, WAV, FLAC, Ogg, "
    "M4A), video (MP4, MOV, WebM) or a PDF."
)


def clean(data: bytes) -> Cleaned:
    if not data:
        raise InvalidInputError("The file is empty; send its bytes as the request's body.")
    cleaned = _cleaner_for(data)(data)
    if cleaned is None:
        raise InvalidInputError(
            f"Workers cannot be shown this type of file, or it is damaged. {SUPPORTED}"
        )
    return cleaned


def _cleaner_for(data: bytes) -> Callable[[bytes], Cleaned | None]:
    media_type = filetype.guess_mime(data) or ""
    if media_type == "application/pdf":
        return documents.clean
    if media_type.startswith("image/"):
        return images.clean
    if not media_type and b"<svg" in data[:4096].replace(b"\x00", b""):
        return drawings.clean
    # FFmpeg knows more kinds of clip by their bytes than `filetype` does.
    return clips.clean
