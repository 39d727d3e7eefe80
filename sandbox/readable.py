"""What a child may read: the standard library, shared libraries and the declared packages."""

import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from sandbox.errors import SandboxError
from sandbox.packages import with_dependencies

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_DEVICES_AND_INDEXES = [Path("/dev/null"), Path("/dev/urandom"), Path("/etc/ld.so.cache")]


def readable_paths(packages: tuple[str, ...]) -> list[Path]:
    """Granted entry by entry: site-packages, where references may lie, is inside these very folders."""
    standard = [entry for entry in STANDARD_LIBRARY.iterdir() if not entry.name.endswith("-packages")]
    declared = [entry for package in with_dependencies(packages) for entry in package.entries]
    paths = [*standard, *declared, *_shared_libraries(), *_DEVICES_AND_INDEXES]
    return sorted({path.resolve() for path in paths if path.exists()})


def _shared_libraries() -> list[Path]:
    folders = ["/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/local/lib", f"{sys.base_prefix}/lib"]
    libraries = [library for folder in folders for library in Path(folder).glob("*.so*")]
    # Debian's folder for one architecture holds libraries alone, and far too many to grant one by one.
    if multiarch := sysconfig.get_config_var("MULTIARCH"):
        libraries += [Path("/usr/lib", multiarch), Path("/lib", multiarch)]
    return libraries


def refuse_overlap(readable: Iterable[Path], protected: Iterable[Path]) -> None:
    granted = set(readable)
    for path in map(Path.resolve, protected):
        if exposed := granted.intersection([path, *path.parents]):
            raise SandboxError(f"Student code could read {path}: move it out of {exposed.pop()}.")
