"""Prints a report for a terminal. Every text in a report is already free of control characters."""

import textwrap

import typer

from grader.judge.report import CheckResult, Evidence, Grid, Report, Verdict

_SHADES = dict(zip("0123456789?", " .:-=+*#%@?", strict=True))
_MAX_SNIPPET_LINES = 60


def print_report(report: Report) -> None:
    for note in report.notes:
        typer.secho(f"Note: {note}", fg="yellow")
    told: set[tuple[str, str]] = set()
    for check in report.checks:
        if check.verdict is Verdict.MISSING and not check.required:
            typer.echo(f"- Not attempted {check.name} (optional)")
            continue
        passed = check.verdict is Verdict.PASSED
        mark = typer.style(
            f"{'✓' if passed else '✗'} {check.verdict.label:<13}", fg="green" if passed else "red"
        )
        typer.echo(f"{mark} {check.name}{'' if check.required else ' (optional)'}")
        # One bug often fails several checks, and one full account of it is enough.
        if check.message and (cause := (check.function, check.mistake or check.message)) not in told:
            told.add(cause)
            typer.echo(textwrap.indent("\n\n".join(_paragraphs(check)), "    ") + "\n")
    typer.secho(f"{report.assignment}: {summary(report)}", bold=True)


def summary(report: Report) -> str:
    required = [check for check in report.checks if check.required]
    count = sum(check.verdict is Verdict.PASSED for check in required)
    return f"{'passed' if report.passed else 'not passed'}, {count} of {len(required)} required checks"


def _paragraphs(check: CheckResult) -> list[str]:
    example = check.example or Evidence()
    paragraphs = [check.message]
    places = example.traceback or ([check.location] if check.location else [])
    paragraphs += ["\n".join(f"{place.label}\n    {place.code}" for place in places)]
    if example.grid:
        paragraphs += _grid(example.path, example.grid)
    else:
        paragraphs += [_titled("Expected", example.expected), _titled(f"Your {example.path}", example.actual)]
    long = example.snippet.count("\n") > _MAX_SNIPPET_LINES
    snippet = "(a long one; --json has it)" if long else example.snippet
    paragraphs += [_titled("To reproduce", snippet), _titled("Printed", example.output.rstrip())]
    return [paragraph for paragraph in paragraphs if paragraph]


def _titled(title: str, text: str) -> str:
    return f"{title}:\n{textwrap.indent(text, '    ')}" if text else ""


def _grid(path: str, grid: Grid) -> list[str]:
    width = max(len(cell) for rows in (grid.expected, grid.actual) for row in rows for cell in row)

    def draw(rows: list[list[str]]) -> str:
        return "\n".join(
            "".join(map(cell, row, marks, strict=True)) for row, marks in zip(rows, grid.differs, strict=True)
        )

    def cell(text: str, differs: bool) -> str:
        if grid.picture:
            return _SHADES[text]
        return f"{text:>{width}}" + (typer.style("* ", fg="red") if differs else "  ")

    sides = [
        _titled(f"Expected, {grid.caption}", draw(grid.expected)),
        _titled(f"Your {path}", draw(grid.actual)),
    ]
    marks = "\n".join("".join("x" if differs else "." for differs in row) for row in grid.differs)
    return [*sides, _titled("They differ at x", marks)] if grid.picture else sides
