"""Images in the forms that every server takes."""

from base64 import b64encode
from io import BytesIO

from PIL import Image, ImageOps

from shortlist.crowds.llm.errors import NoVoteError

LONGEST_SIDE = 2048


def data_url(data: bytes) -> str:
    """Upright, no larger than models look at, and as JPEG or PNG."""
    saved = BytesIO()
    try:
        with Image.open(BytesIO(data)) as image:
            kind = "jpeg" if image.format == "JPEG" else "png"
            shown = ImageOps.exif_transpose(image)
            shown = shown.convert("RGBA" if shown.has_transparency_data else "RGB")
            shown.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            shown.save(saved, kind, quality=90)
    except (OSError, Image.DecompressionBombError) as error:
        raise NoVoteError("cannot be shown", "the file is not a bitmap image") from error
    return f"data:image/{kind};base64,{b64encode(saved.getvalue()).decode()}"
