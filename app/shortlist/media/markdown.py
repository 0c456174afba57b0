"""Markdown as HTML that cannot run script, load anything or restyle the page."""

from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

# An item's headings sit below the page's own.
_TOP_HEADING = 3


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return url.lower().startswith(("http://", "https://", "mailto:"))


# A picture belongs in `upload` or `url`, where its name is hidden and its failure is noticed.
_PARSER = _Parser("js-default", {"html": False}).disable("image")


def render(text: str) -> str:
    tokens = _PARSER.parse(text)
    for token in _walk(tokens):
        if token.type == "link_open":
            token.attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
        elif token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + _TOP_HEADING - 1)}"
        elif style := token.attrs.pop("style", None):
            # A table's alignment. The pages' security policy forbids inline styles.
            token.attrs["class"] = str(style).replace("text-align:", "align-")
    html: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return html


def _walk(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _walk(token.children or ())
