"""Which installed files belong to the packages that a course declares."""

import csv
import functools
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from sandbox.errors import SandboxError


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    entries: frozenset[Path]  # its files and folders directly in site-packages

    @property
    def modules(self) -> set[str]:
        """The top-level names under which it is imported."""
        code = (entry for entry in self.entries if entry.suffix in ("", ".py", ".so"))
        return {name for entry in code if (name := entry.name.partition(".")[0]).isidentifier()}


@functools.cache
def with_dependencies(declared: tuple[str, ...]) -> tuple[Package, ...]:
    found: dict[str, Package] = {}
    pending = ["numpy", *declared]  # arrays are how values travel
    while pending:
        name = canonicalize_name(pending.pop())
        if name in found:
            continue
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise SandboxError(f"The course needs the package {name}: install it beside Grader.") from None
        about = distribution.metadata
        found[name] = Package(name, about["Version"], _entries(distribution))
        needs = map(Requirement, about.get_all("Requires-Dist") or [])
        pending += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return tuple(found[name] for name in sorted(found))


def importable(declared: tuple[str, ...]) -> frozenset[str]:
    return frozenset(module for package in with_dependencies(declared) for module in package.modules)


def _entries(distribution: metadata.Distribution) -> frozenset[Path]:
    record = csv.reader((distribution.read_text("RECORD") or "").splitlines())
    # Scripts lie outside site-packages, and the top-level bytecode folder is shared with other packages.
    names = {row[0].partition("/")[0] for row in record if row} - {"..", "", "__pycache__"}
    return frozenset(Path(str(distribution.locate_file(name))) for name in names)
