"""SVG without titles, editors' notes or script. It is also served in a sandbox."""

import re
from xml.etree.ElementTree import Element, ParseError, register_namespace, tostring

from defusedxml import DefusedXmlException, ElementTree

from shortlist.errors import InvalidInputError, LimitError
from shortlist.media.cleaned import Cleaned

MAX_BYTES = 5 * 2**20

_SVG = "http://www.w3.org/2000/svg"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_UNWANTED = {"title", "desc", "metadata", "script", "foreignObject"}
_REFERENCE = re.compile(r"#([^\s\"'(){},]+)")

register_namespace("", _SVG)


def clean(data: bytes) -> Cleaned | None:
    if len(data) > MAX_BYTES:
        raise LimitError(f"An SVG may have {MAX_BYTES // 2**20} MB; simplify it, or use PNG.")
    try:
        root = ElementTree.fromstring(data)
    except DefusedXmlException as error:
        raise InvalidInputError("The SVG declares XML entities; save it as plain SVG.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InvalidInputError(f"This is not a valid SVG ({error}); export it again.") from error
    if root.tag == "svg":
        raise InvalidInputError(f'Browsers draw no SVG without xmlns="{_SVG}"; add it.')
    if root.tag != f"{{{_SVG}}}svg":
        return None
    try:
        _strip(root, set(_REFERENCE.findall(tostring(root, "unicode"))))
        return Cleaned(tostring(root, "utf-8"), "image/svg+xml")
    except RecursionError as error:
        raise LimitError("The SVG is nested too deeply; flatten its groups.") from error


def _strip(element: Element, referenced: set[str]) -> None:
    element.attrib = {
        name: value for name, value in element.items() if _is_drawn(name, value, referenced)
    }
    kept: list[Element] = []
    for child in element:
        namespace, _, name = child.tag.removeprefix("{").partition("}")
        if namespace == _SVG and name not in _UNWANTED:
            _strip(child, referenced)
            kept.append(child)
        elif kept:  # The text that follows a child is stored on it.
            kept[-1].tail = (kept[-1].tail or "") + (child.tail or "")
        else:
            element.text = (element.text or "") + (child.tail or "")
    element[:] = kept


def _is_drawn(name: str, value: str, referenced: set[str]) -> bool:
    if name in ("href", _XLINK_HREF):
        return value.startswith(("#", "data:image/"))
    if name == "id":  # Editors name the top layer after the file.
        return value in referenced
    return name == _XML_SPACE or not name.startswith(("{", "on", "data-", "aria-"))
