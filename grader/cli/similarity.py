"""Looking for copied solutions with no server."""

import dataclasses
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.arguments import Jobs, Json
from grader.refusal import Refusal
from grader.text import printable

if TYPE_CHECKING:
    from grader.similarity.compare import Comparison, Pair
    from grader.similarity.matches import Span
    from grader.similarity.sources import Version

commands = typer.Typer()

_MATCHES_SHOWN = 3


@commands.command()
def similarity(
    folder: Annotated[
        Path, typer.Argument(help="Holds a file, notebook, folder or archive for each student.")
    ],
    template: Annotated[
        list[Path] | None, typer.Option(help="Code that students were given. Repeat it for several years.")
    ] = None,
    reference: Annotated[Path | None, typer.Option(help="The teacher's solution, in case it leaked.")] = None,
    top: Annotated[int, typer.Option(min=0, help="How many pairs to show with their matching lines.")] = 20,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Rank pairs of students by the rare code that they share. A score is a reason to look, not a verdict."""
    from grader.intake.disk import student_entries
    from grader.similarity.compare import compare
    from grader.similarity.sources import version_at

    found = compare(
        [version_at(name, path) for name, path in student_entries(folder).items()],
        templates=[_given(path) for path in template or ()],
        reference=_given(reference) if reference else None,
        jobs=jobs or len(os.sched_getaffinity(0)),
    )
    if as_json:
        typer.echo(json.dumps(_as_json(found, top)))
    else:
        _print(found, top)


def _given(path: Path) -> Version:
    """A template or reference that is only partly read would skew every score."""
    from grader.intake.disk import files_at
    from grader.similarity.fragments import units_of
    from grader.similarity.sources import read_version

    version = read_version(path.name, files_at(path))
    if problems := units_of(version)[1]:
        raise Refusal(f"Cannot use {path}: {problems[0]}")
    return version


def _as_json(found: Comparison, top: int) -> dict[str, object]:
    def place(version: Version, span: Span) -> dict[str, object]:
        source = version.sources[span.source]
        return dataclasses.asdict(span) | {"source": source.name, "label": source.label(span.first)}

    def evidence(rank: int, pair: Pair) -> dict[str, object]:
        if rank >= top:
            return {"score": round(pair.score, 4)}
        matches = [
            {"a": place(pair.a, match.a), "b": place(pair.b, match.b), "weight": round(match.weight, 1)}
            for match in found.matches(pair)
        ]
        return {"score": round(pair.score, 4), "matches": matches}

    return {
        "pairs": [{"a": p.a.person, "b": p.b.person, **evidence(n, p)} for n, p in enumerate(found.pairs)],
        "notable": round(found.notable, 4),
        "clusters": found.clusters,
        "distribution": found.distribution,
        "reference": [{"student": p.a.person, **evidence(n, p)} for n, p in enumerate(found.reference)],
        "supplied": found.supplied,
        "problems": [{"student": p.version.person, "message": p.message} for p in found.problems],
    }


def _print(found: Comparison, top: int) -> None:
    def place(version: Version, span: Span) -> str:
        count = span.last - span.first
        return (
            f"{span.function} ({version.sources[span.source].label(span.first)}{f' +{count}' * bool(count)})"
        )

    def ranking(pairs: list[Pair]) -> list[str]:
        lines = []
        for pair in pairs:
            lines.append(f"{pair.score:.2f}  {pair.a.person}  {pair.b.person}")
            for match in found.matches(pair)[:_MATCHES_SHOWN]:
                lines.append(f"      {place(pair.a, match.a)} ~ {place(pair.b, match.b)}")
        return lines

    counts = found.distribution
    sections = {
        "Most similar pairs": ranking(list(found.pairs[:top])) or ["None to show."],
        f"Clusters, from a score of {found.notable:.2f}": [", ".join(people) for people in found.clusters],
        "Close to the reference": [f"{pair.score:.2f}  {pair.a.person}" for pair in found.reference],
        "Students by their highest score": [
            f"{step / len(counts):.2f}  {count:>5}  {'#' * -(-40 * count // max(counts))}"
            for step, count in enumerate(counts)
            if count
        ],
        "Taken for supplied code, and ignored": [", ".join(found.supplied)] if found.supplied else [],
        "Not compared, or only in part": [f"{p.version.person}: {p.message}" for p in found.problems],
    }
    for title, lines in sections.items():
        if lines:
            typer.secho(title, bold=True)
            typer.echo("".join("  " + printable(line).replace("\n", " ") + "\n" for line in lines))
