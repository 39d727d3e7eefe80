"""What a call may use, and how it can end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


@dataclass(frozen=True)
class Limits:
    """For each call. Memory is counted on top of the warm interpreter."""

    cpu_seconds: float = 2.0
    wall_seconds: float = 6.0
    memory_mb: int = 512
    output_mb: int = 4  # printed, and again returned


@dataclass
class Budget:
    """For all calls of a job together, in however many children."""

    seconds: float = math.inf  # of wall time that is left
    memory: float = math.inf  # bytes that results may still take up in the host; small ones always may


@dataclass(frozen=True)
class Returned:
    value: Any


@dataclass(frozen=True)
class Raised:
    """As told by the child, so any of it may be forged."""

    kind: str
    message: str
    frames: Sequence[tuple[str, int]]  # uploaded file and line, outermost first


class Cause(Enum):
    CPU = auto()
    WALL = auto()
    MEMORY = auto()
    PRINTED = auto()
    RESULT = auto()
    DISK = auto()
    CRASH = auto()


@dataclass(frozen=True)
class Stopped:
    """The child is gone."""

    cause: Cause
    detail: str = ""


Outcome = Returned | Raised | Stopped
