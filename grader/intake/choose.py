"""Decides which file each graded name comes from: where only one can be meant, and never by a guess."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from grader.intake import names
from grader.intake.candidates import Candidate, Candidates, Module
from grader.refusal import Refusal


@dataclass(frozen=True)
class Choice:
    """For one wanted module: a file that stands for it, or else a home for each name, or nothing."""

    module: Module | None = None
    homes: Mapping[str, Candidate] = field(default_factory=dict)
    passed_over: Sequence[Candidate] = ()


class Chooser:
    def __init__(self, found: Candidates, modules: Mapping[str, Sequence[str]], module: str) -> None:
        self._found, self._module, self._graded = found, module, modules[module]
        self._others = [other for other in modules if other != module]

    def choose(self) -> Choice:
        named = [m for m in self._found.modules if names.resembles(m.file.name, self._module)]
        if len(named) == self._found.size == 1:
            return Choice(named[0])
        if not (begun := [module for module in named if not self._is_template(module)]):
            pool = self._pool(set(named))
            if working := [candidate for candidate in pool if self._count(candidate, True)]:
                return self._by_content(working, pool, named)
            if not named:
                return self._by_content(pool, pool, named)
        chosen = self._only(begun or named, self._module, "", self._misnamed, self._defines_nothing)
        return Choice(chosen, passed_over=_differing(named, chosen))

    def spelling(self, candidate: Candidate, name: str) -> str:
        """The name or alias under which the candidate has its best definition."""
        rank = {True: 0, False: 1, None: 2}
        return min(self._found.spellings(name), key=lambda spelling: rank[candidate.is_written(spelling)])

    def _pool(self, named: set[Module]) -> list[Candidate]:
        """Notebooks and files of other names that define something graded."""
        notebooks = self._found.notebooks
        modules = [
            module
            for module in (*self._found.modules, *self._found.written)
            if module not in named
            and not any(names.resembles(module.file.name, other) for other in self._others)
            and self._belongs(module)
        ]
        return [*modules, *(notebook for notebook in notebooks if not self._defines_nothing(notebook))]

    def _belongs(self, module: Module) -> bool:
        """Labs reuse each other's functions, so a file that is mostly about something else is not ours."""
        if module.cells and names.resembles(module.file.name, self._module):
            return True
        spellings = (spelling for name in self._graded for spelling in self._found.spellings(name))
        if not any(spelling.encode() in module.file.data for spelling in spellings):
            return False
        defined = self._count(module, True, False)
        if defined in (0, len(self._graded)):
            return defined > 0
        if len(module.unrelated(self._found.graded)) <= defined:
            return True
        self._found.doubts.append(
            f"{module.label} looks like another assignment's file: it defines only {defined} of the "
            f"{len(self._graded)} graded names. Upload {self._module}, or rename this file if it is right."
        )
        return False

    def _by_content(self, working: list[Candidate], pool: list[Candidate], named: list[Module]) -> Choice:
        whole = [
            module
            for module in working
            if isinstance(module, Module)
            and (self._count(module, True, False) == len(self._graded) or not self._unlike(module))
        ]
        if whole:
            chosen = self._only(whole, self._module, "", self._unlike)
            return Choice(chosen, passed_over=_differing([*named, *whole], chosen))
        homes = {}
        for name in self._graded:
            written = [candidate for candidate in pool if self._state(candidate, name)]
            if written:
                homes[name] = self._only(written, name, name, _is_notebook, self._unlike)
            elif stubs := [candidate for candidate in pool if self._state(candidate, name) is False]:
                homes[name] = max(stubs, key=lambda stub: self._count(stub, True))
        used = set(homes.values())
        passed_over = [*named, *(candidate for candidate in working if candidate not in used)]
        if len(used) == 1 and isinstance(only := used.pop(), Module):
            return Choice(only, passed_over=passed_over)
        return Choice(homes=homes, passed_over=passed_over)

    def _only[C: Candidate](
        self, found: Sequence[C], sought: str, name: str, *flaws: Callable[[C], bool]
    ) -> C:
        """The candidate with the fewest flaws, the earlier flaws weighing more. Copies count as one."""
        for flaw in (lambda candidate: names.age(candidate.file.name), *flaws):
            if len(found) > 1:
                least = min(map(flaw, found))
                found = [candidate for candidate in found if flaw(candidate) == least]
        if len(found) == 1:
            return found[0]
        folders = [names.folder(candidate.file.name) for candidate in found]
        # Each lab has its folder, and files get copied.
        if not all(folder.startswith(min(folders)) for folder in folders):
            found = [c for c in found if names.in_folder_of(c.file.name, self._module)] or found
        found = sorted(found, key=lambda c: (c.file.name.count("/"), len(c.file.name), c.file.name))
        if len({c.essence(self.spelling(c, name) if name else "") for c in found}) == 1:
            return found[0]
        labels = names.listing([candidate.label for candidate in found])
        if name:
            raise Refusal(f"{labels} define {sought} differently. Keep it in only one of them.")
        raise Refusal(f"{labels} could each be {sought}. Upload only the one to grade, named {sought}.")

    def _state(self, candidate: Candidate, name: str) -> bool | None:
        return candidate.is_written(self.spelling(candidate, name))

    def _count(self, candidate: Candidate, *states: bool) -> int:
        return sum(self._state(candidate, name) in states for name in self._graded)

    def _is_template(self, module: Module) -> bool:
        return self._count(module, False) > 0 and self._count(module, True) == 0

    def _defines_nothing(self, candidate: Candidate) -> bool:
        return self._count(candidate, True, False) == 0

    def _misnamed(self, candidate: Candidate) -> bool:
        return names.base(candidate.file.name) != self._module

    def _unlike(self, candidate: Candidate) -> bool:
        return not names.resembles(candidate.file.name, self._module)


def _is_notebook(candidate: Candidate) -> bool:
    return not isinstance(candidate, Module)


def _differing(modules: Sequence[Module], chosen: Module) -> list[Module]:
    return [module for module in modules if module.file.data != chosen.file.data]
