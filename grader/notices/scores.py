"""Puts a change of score into words. `rescore` calls it, so no way of changing a score can forget to."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from grader.course.rules import Rules
from grader.notices.inbox import News
from grader.scoring.points import ZERO, format_points, points_phrase
from grader.scoring.schedule import Grace, Schedule
from grader.scoring.score import Score, Status
from grader.scoring.wording import format_time
from grader.store.columns import now


class Worth(NamedTuple):
    points: Decimal = ZERO
    bonus: Decimal = ZERO
    passed: bool = False

    @property
    def total(self) -> Decimal:
        return self.points + self.bonus


def score_news(
    rules: Rules, person: int, slug: str, old: Worth, new: Score, dates: Schedule, graces: Sequence[Grace]
) -> News:
    change = f"your score {'rose' if new.total > old.total else 'fell'} from {format_points(old.total)} to"
    if new.total == old.total:
        change = "your score stays at"
    title = f"{rules.assignments[slug].title}: {change} {points_phrase(new.total)}"
    if new.passed != old.passed:
        title += ", and it now counts as passed" if new.passed else ", and it no longer counts as passed"
    sentences = list(new.explanation)
    if new.total < old.total or new.passed < old.passed:
        sentences.append(_remedy(rules, slug, old, new, dates, graces, now()))
    return News(person, title, " ".join(sentences))


def removal_news(person: int, slug: str, old: Worth) -> News:
    text = f"Your {points_phrase(old.total)} for it no longer count. Your uploads are kept."
    return News(person, f"{slug} is no longer part of the course", text)


def _remedy(
    rules: Rules, slug: str, old: Worth, new: Score, dates: Schedule, graces: Sequence[Grace], at: datetime
) -> str:
    ask = "If this looks wrong, write to your teacher."
    only_bonus = new.points >= old.points and new.passed >= old.passed
    if only_bonus or new.status in (Status.OVERRIDDEN, Status.EXCUSED):
        return f"No upload changes this. {ask}"
    owed = [grace.until for grace in graces if grace.until >= at]
    if owed and not (new.attempt and new.attempt.passed):
        until = format_time(max(owed).replace(second=0), rules.zone)
        return f"You can fix it until {until}: an upload by then counts as made when your original one was."
    if dates.is_closed(at):
        return f"Uploads are closed. {ask}"
    rate = dates.rate(at)
    earns = rate.earns(rules.assignments[slug])
    if new.passed and new.counted and earns <= new.counted.points:
        return f"A new upload would earn no more. {ask}"
    until = f"until {format_time(rate.until.replace(second=0), rules.zone)}" if rate.until else "at any time"
    return f"You can fix it {until}: a passing upload earns {points_phrase(earns)}."
