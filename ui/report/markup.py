"""HTML and SVG, built so that text can only ever be text."""

import html
from collections.abc import Iterable


class Markup(str):
    """Already escaped. Any other string is escaped as it goes into a tag."""


def tag(name: str, *children: str | Iterable[str], **attributes: object) -> Markup:
    """An attribute's underscores become hyphens, and a last one is dropped: `class_`, `text_anchor`."""
    spelt = "".join(f' {key.rstrip("_").replace("_", "-")}="{_safe(it)}"' for key, it in attributes.items())
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    return Markup(f"<{name}{spelt}>{''.join(map(_safe, parts))}</{name}>")


def _safe(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"  # a tenth of a pixel
    return value if isinstance(value, Markup) else html.escape(str(value))
