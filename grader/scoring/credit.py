"""The conditions for credit: which are met, and how worrying the rest are."""

from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from typing import Literal, NamedTuple

from grader.course.rules import CreditRules
from grader.scoring.points import format_points, points_phrase


class Outlook(IntEnum):
    """From best to worst."""

    ELIGIBLE = 0
    ON_TRACK = 1  # all that is missing is still to come
    AT_RISK = 2  # something is overdue or was missed, and can be made up
    NOT_ELIGIBLE = 3  # only staff can change it

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()


class Gap(NamedTuple):
    outlook: Outlook
    reason: str


@dataclass(frozen=True, slots=True)
class Credit:
    outlook: Outlook
    gaps: tuple[Gap, ...]  # the worst first; none when eligible
    granted: bool
    held: bool = False  # by an open case of plagiarism; only staff's view has it

    @property
    def eligible(self) -> bool:
        return self.outlook is Outlook.ELIGIBLE

    @property
    def at_risk(self) -> bool:
        return self.outlook >= Outlook.AT_RISK

    @property
    def flagged(self) -> bool:
        """Granted, though the conditions are not met now. A grant is never taken back by itself."""
        return self.granted and not self.eligible

    @property
    def label(self) -> str:
        return "Granted, flagged" if self.flagged else "Granted" if self.granted else self.outlook.label

    @property
    def obstacle(self) -> str | None:
        """Why it cannot be granted now. Every grant asks this, and nothing else."""
        if self.gaps:
            return self.gaps[0].reason
        return "A case of plagiarism is open." if self.held else None

    @property
    def reasons(self) -> list[str]:
        return [gap.reason for gap in self.gaps]


_PLAGIARISM = Gap(Outlook.NOT_ELIGIBLE, "A case of plagiarism is confirmed.")


def shortfall(gaps: list[Gap], count: int, needed: int | Literal["all"], what: str) -> list[Gap]:
    """What stands in the way, where `needed` of `count` items must be done and `gaps` are not."""
    if needed == "all":
        return gaps
    done = count - len(gaps)
    if done >= needed:
        return []
    # The student may pick the easiest of the remaining items.
    outlook = sorted(gaps)[needed - done - 1].outlook
    return [Gap(outlook, f"{what}: {done} of the {needed} needed.")]


def points_shortfall(rules: CreditRules, earned: Decimal, reachable: Decimal) -> list[Gap]:
    if earned >= rules.minimum_points:
        return []
    outlook = Outlook.ON_TRACK if reachable >= rules.minimum_points else Outlook.AT_RISK
    return [Gap(outlook, f"Has {format_points(earned)} of the {points_phrase(rules.minimum_points)} needed.")]


def credit(
    rules: CreditRules, gaps: list[Gap], *, plagiarism: bool, open_case: bool, granted: bool
) -> Credit:
    if plagiarism and rules.no_plagiarism:
        gaps = [_PLAGIARISM, *gaps]
    worst_first = tuple(sorted(gaps, key=lambda gap: gap.outlook, reverse=True))
    outlook = worst_first[0].outlook if gaps else Outlook.ELIGIBLE
    return Credit(outlook, worst_first, granted, held=open_case and rules.no_plagiarism)
