"""Makes untrusted text safe to store and to print."""

import re
import unicodedata
from functools import lru_cache

# Control characters but tab and newline, direction overrides, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Letters whose accent Unicode does not take apart, and apostrophes.
_UNDIVIDED = str.maketrans(
    "łđøħ\N{LATIN SMALL LETTER DOTLESS I}", "ldohi", "'\N{RIGHT SINGLE QUOTATION MARK}"
)


def printable(text: str, limit: int | None = None) -> str:
    """The text, cut to `limit` characters, with whatever could steer a terminal spelled out."""
    if limit is not None and len(text) > limit:
        text = text[:limit] + "…"
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


@lru_cache(maxsize=32_768)
def folded(text: str) -> str:
    """Without case or accents, for comparing what people type."""
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_UNDIVIDED)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
