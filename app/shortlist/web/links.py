"""Links that are handed to other people."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import segno
from fastapi import Request
from markupsafe import Markup

from shortlist.api.dependencies import base_url

__all__ = ["base_url", "is_loopback", "join_link", "qr_svg"]


def join_link(request: Request, join_code: str) -> str:
    return f"{base_url(request)}/join/{join_code}"


def is_loopback(url: str) -> bool:
    """Whether the link would open on this machine only."""
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def qr_svg(url: str) -> Markup:
    """Black on white in either theme: many cameras cannot read an inverted code."""
    code = segno.make_qr(url, error="m")
    return Markup(
        code.svg_inline(
            omitsize=True, light="#fff", svgclass="qr", lineclass=None, title="QR code of the link"
        )
    )
