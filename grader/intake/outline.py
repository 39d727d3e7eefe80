"""What a piece of code defines, read from its layout alone, so that syntax errors do not matter."""

import re
from dataclasses import dataclass

_LONG_STRING = re.compile(r'""".*?"""' r"|'''.*?'''", re.DOTALL)
_LINE = re.compile(r"^([ \t]*+)([^\s#)].*)", re.MULTILINE)
_DEFINITION = re.compile(r"(?:async[ \t]++)?(?:def|class)[ \t]++(\w++)")
_ASSIGNMENT = re.compile(r"(\w++)[ \t]*+=(?!=)")
_FILLER = re.compile(r"(pass|\.\.\.|return|return None|[rR]?\"\")\s*+(#.*)?")


@dataclass
class Definition:
    lines: list[str]
    is_assignment: bool = False
    raises: bool = False  # it, or one of its methods, is sure to raise NotImplementedError

    @property
    def is_stub(self) -> bool:
        if self.is_assignment:
            return False
        only_filler = self.lines[0].rstrip().endswith(":") and all(map(_FILLER.fullmatch, self.lines[1:]))
        return self.raises or only_filler


def outline(text: str) -> dict[str, Definition]:
    """The last top-level definition of each name."""
    found: dict[str, Definition] = {}
    current = Definition([])
    blocks: list[tuple[int, bool]] = []  # enclosing lines: indentation, and whether a def is yet to return
    for indent, line in _LINE.findall(_LONG_STRING.sub('""', text)):
        while blocks and blocks[-1][0] >= len(indent):
            blocks.pop()
        if not indent:
            match = _DEFINITION.match(line) or _ASSIGNMENT.match(line)
            current = Definition([])
            if match:
                current.is_assignment = match.re is _ASSIGNMENT
                found[match[1]] = current
        current.lines.append(line)
        is_def = line.startswith("def ")
        if is_def and ": raise NotImplementedError" in line:
            current.raises = True
        elif blocks and blocks[-1][1]:
            current.raises |= line.startswith("raise NotImplementedError")
            if line.startswith(("return ", "return(")):
                blocks[-1] = (blocks[-1][0], False)
        blocks.append((len(indent), is_def))
    return found
