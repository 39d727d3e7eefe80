"""Proves that an assignment's checks accept the reference and catch what is wrong."""

import ast
from collections.abc import Iterator, Sequence

from grader.judge.check import Check, Mistake
from grader.judge.examination import Finding, examine
from grader.judge.feedback.hints import recognize
from grader.judge.feedback.result import verdict, write_result
from grader.judge.impostors import JUNK, Parrot, Vandal
from grader.judge.loading import BrokenAssignment
from grader.judge.program import Program
from grader.judge.report import Verdict
from grader.judge.suite import Suite
from grader.judge.template import template_files, template_modules, withheld
from grader.judge.trying import failed, try_cases
from grader.syntax import parse
from sandbox.host import Sandbox

_MAX_PARTS = 16  # of a result, to replace with junk
_TELLING_LENGTH = 30  # a shorter statement may well stand in a supplied helper by chance


def verify(sandbox: Sandbox, suite: Suite, seeds: Sequence[int]) -> Iterator[str]:
    """What is wrong, a sentence each."""
    try:
        if not (statement := suite.assignment.folder / "statement.md").is_file():
            yield f"{statement} is missing; students need it to know what to do."
        if rejections := list(_reference(sandbox, suite, seeds)):
            yield from rejections
            return
        yield from _template(sandbox, suite, seeds[0])
        for mistake in suite.mistakes:
            yield from _mistake(sandbox, suite, mistake, seeds)
        yield from _memorized(sandbox, suite, seeds)
        for check in suite.checks:
            _withstands_junk(sandbox, suite, check)
    except BrokenAssignment as error:
        yield str(error)


def _reference(sandbox: Sandbox, suite: Suite, seeds: Sequence[int]) -> Iterator[str]:
    upload = suite.own_upload
    for seed in seeds:
        with Program(sandbox, suite, upload) as program:
            findings = examine(program, suite.checks, seed, search=False)
        results = [write_result(suite, upload, finding) for finding in findings]
        if faulted := [result for result in results if result.message]:
            for result in faulted:
                problem = result.hidden.problem if result.hidden else result.message
                yield f"The reference fails {result.name!r} with seed {seed}: {problem}"
            return


def _template(sandbox: Sandbox, suite: Suite, seed: int) -> Iterator[str]:
    template_files(suite)  # the examples can be written
    modules = template_modules(suite)
    upload = suite.read_sources(modules)
    with Program(sandbox, suite, upload) as program:
        for finding in examine(program, suite.checks, seed, search=False):
            if (found := verdict(suite, finding)) is not Verdict.MISSING:
                message = write_result(suite, upload, finding).message
                yield f"The template gets {found} in {finding.check.name!r}, not missing. {message}"
    for file, source in suite.solution.items():
        yield from (f"The template of {file} {leak}." for leak in _leaks(suite, source, modules[file]))


def _leaks(suite: Suite, source: str, template: str) -> Iterator[str]:
    tree = parse(template)
    given = ast.unparse(tree) + template
    for node, _ in withheld(suite, source):
        for part in ast.walk(node):
            solves = isinstance(part, ast.Return | ast.Assign | ast.AugAssign) and part.value
            if solves and len(code := ast.unparse(part)) >= _TELLING_LENGTH and code in given:
                yield f"gives away `{code}`; take it out of the supplied code and the docstrings"
    for name in sorted({part.id for part in ast.walk(tree) if isinstance(part, ast.Name)}):
        if name.startswith("_") and not name.endswith("__") and name in suite.reference:
            yield f"uses {name}, which students do not get; make it public or do without it"


def _mistake(sandbox: Sandbox, suite: Suite, mistake: Mistake, seeds: Sequence[int]) -> Iterator[str]:
    upload = suite.read_sources(suite.spoiled(mistake))
    checks = [check for check in suite.checks if check.function == mistake.function]
    for seed in seeds:
        with Program(sandbox, suite, upload) as program:
            findings = examine(program, checks, seed, search=seed == seeds[0])
        if mistake.slow:
            if not any(finding.loop for finding in findings) or any(map(_fails, findings)):
                yield f"The mistake {mistake.name!r} is marked slow, so it should be right and have a loop."
            return
        if not any(map(_fails, findings)):
            yield f"The mistake {mistake.name!r} passes with seed {seed}; add a check whose inputs expose it."
            return
        hintable = seed == seeds[0] and (suite.assignment.counterexamples or any(f.shown for f in findings))
        if hintable and mistake not in recognize(sandbox, suite, findings).values():
            message = write_result(suite, upload, next(filter(_fails, findings))).message
            yield (
                f"The mistake {mistake.name!r} does not get its own hint. It must import, return or raise, "
                f"and differ from the other mistakes on a public input. It gets: {message}"
            )
        if any(failed(finding.public) for finding in findings):  # which are the same for every seed
            return


def _fails(finding: Finding) -> bool:
    return bool(finding.shown or finding.hidden)


def _memorized(sandbox: Sandbox, suite: Suite, seeds: Sequence[int]) -> Iterator[str]:
    upload = suite.own_upload
    for seed in seeds:
        with Parrot(sandbox, suite, upload) as parrot:
            findings = examine(parrot, suite.checks, seed, search=False)
        if fooled := suite.functions.keys() - {
            finding.check.function for finding in findings if _fails(finding)
        }:
            yield f"{min(fooled)} passes with seed {seed} by repeating public answers; vary the inputs more."
            return


def _withstands_junk(sandbox: Sandbox, suite: Suite, check: Check) -> None:
    """A check that trips over a malformed result raises BrokenAssignment now, and not on deadline night."""
    if check.body is None:
        return
    cases = suite.public_cases(check)
    cases = [case for case in cases if case.size == cases[0].size]
    with Vandal(sandbox, suite, suite.own_upload) as vandal:
        try_cases(vandal, check, cases)
        for vandal.path in list(vandal.paths)[:_MAX_PARTS]:  # noqa: B020
            for vandal.junk in JUNK:
                try_cases(vandal, check, cases)
