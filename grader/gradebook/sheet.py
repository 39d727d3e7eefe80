"""Which of the class's rows the gradebook shows, in what order and on which page."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from grader.accounts.people import is_named
from grader.course.rules import Rules
from grader.gradebook.records import Row
from grader.scoring.points import ZERO, rounded
from grader.text import folded

STUDENTS_ON_A_PAGE = 1000  # a longer table makes the browser slow


class Page[T](NamedTuple):
    items: Sequence[T]
    number: int
    pages: int


class Filter(NamedTuple):
    label: str
    keeps: Callable[[Row], object]


FILTERS = {
    "at-risk": Filter("Credit at risk", lambda row: row.standing.credit and row.standing.credit.at_risk),
    "eligible": Filter(
        "Eligible for credit", lambda row: row.standing.credit and row.standing.credit.eligible
    ),
    "flagged": Filter("Credit or grade flagged", lambda row: row.standing.flagged),
    "older": Filter("Graded by older checks", lambda row: row.older),
    "unmarked": Filter("Waiting for a mark by hand", lambda row: row.record.unmarked),
}


@dataclass(frozen=True)
class View:
    """Its fields are the page's query parameters. A filter or a column that does not exist is ignored."""

    q: str = ""  # words that must all be in the name, username, university id or e-mail address
    group: str = ""
    show: str = ""  # a key of FILTERS
    sort: str = "name"  # a column, after "-" for descending


def filters_of(rules: Rules) -> dict[str, Filter]:
    """Those that mean something in this course."""
    by_hand = any(policy.hand_marked for policy in rules.assignments.values())
    needs = {
        "at-risk": rules.credit,
        "eligible": rules.credit,
        "unmarked": by_hand,
        "flagged": rules.credit or rules.letters,
    }
    return {key: one for key, one in FILTERS.items() if needs.get(key, True)}


def viewed(rules: Rules, rows: Sequence[Row], view: View) -> list[Row]:
    """Ties are in the order of surnames, and empty cells come last in both directions."""
    words, chosen = set(folded(view.q[:200]).split()), filters_of(rules).get(view.show)
    kept = [
        row
        for row in rows
        if (not view.group or row.student.lab_group == view.group)
        and (chosen is None or chosen.keeps(row))
        and (not words or is_named(row.student.user, words))
    ]
    kept.sort(key=_surname_first)
    if (key := _sort_keys(rules).get(view.sort.removeprefix("-"))) is None:
        return kept
    filled = sorted((row for row in kept if key(row) is not None), key=key, reverse=view.sort.startswith("-"))
    return filled + [row for row in kept if key(row) is None]


def paged[T](items: Sequence[T], number: int, *, holding: T | None = None) -> Page[T]:
    """The page with this item if there is one, or else the one nearest to this number."""
    size = STUDENTS_ON_A_PAGE
    pages = max(1, math.ceil(len(items) / size))
    if holding is not None and holding in items:
        number = items.index(holding) // size + 1
    number = min(number, pages)
    return Page(items[(number - 1) * size : number * size], number, pages)


def bonuses(rules: Rules, row: Row) -> Decimal:
    return sum((score.bonus for slug, score in row.record.scores.items() if slug in rules.assignments), ZERO)


def percent(category: str, row: Row) -> Decimal | None:
    """Of a weighted category; None where all of it is excused."""
    own = next(one for one in row.standing.categories if one.name == category)
    return rounded(100 * own.earned / own.possible) if own.possible else None


def _surname_first(row: Row) -> tuple[str, str]:
    name = folded(row.student.user.name)
    return name.rpartition(" ")[2], name


def _assignment_key(slug: str, row: Row) -> tuple[Decimal, bool] | None:
    score = row.record.scores.get(slug)
    if score is None or (score.status == "absent" and not score.points + score.bonus):
        return None
    return score.points + score.bonus, score.passed


def _test_key(slug: str, row: Row) -> Decimal | None:
    mark = row.record.tests.get(slug)
    if mark is None or mark.excused:
        return None
    return Decimal(-1) if mark.points is None else mark.points


def _sort_keys(rules: Rules) -> dict[str, Callable[[Row], Any]]:
    return {
        "name": _surname_first,
        "group": lambda row: row.student.lab_group,
        "total": lambda row: row.standing.total,
        "credit": lambda row: (one := row.standing.credit) and (one.granted, -one.outlook),
        "grade": lambda row: rules.letters.get(row.standing.letter or ""),
        "exam": lambda row: row.standing.exam and row.standing.exam.points,
        "bonuses": partial(bonuses, rules),
        **{f"assignment.{slug}": partial(_assignment_key, slug) for slug in rules.assignments},
        **{f"test.{slug}": partial(_test_key, slug) for slug in rules.tests},
        **{f"category.{name}": partial(percent, name) for name in rules.weights},
    }
