"""A statement's Markdown as safe HTML, with its formulas as MathML."""

import re
from functools import lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

_MATH_TAGS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow"),
    *("mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr"),
    *("munder", "munderover"),
}
_MATH_ATTRIBUTES = {
    *("accent", "columnalign", "depth", "display", "displaystyle", "fence", "form", "height", "largeop"),
    *("linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rspace"),
    *("scriptlevel", "stretchy", "width"),
}


def _formula(latex: str, options: dict[str, Any]) -> str:
    latex = re.sub(r"\\arg(?![a-zA-Z])", r"\\operatorname{arg}\\,", latex)  # the converter lacks it
    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter's errors share no base class
        return Markup("<code>{}</code>").format(latex)


_markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_markdown.use(dollarmath_plugin, renderer=_formula, double_inline=True, allow_labels=False)


@lru_cache(maxsize=128)
def rendered(source: str) -> Markup:
    """Without the opening heading, which the page has already. Cleaned last: formulas can carry HTML."""
    source = source.lstrip()
    html = _markdown.render(source.partition("\n")[2] if source.startswith("# ") else source)
    attributes = nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES)
    return Markup(nh3.clean(html, tags=nh3.ALLOWED_TAGS | _MATH_TAGS, attributes=attributes))
