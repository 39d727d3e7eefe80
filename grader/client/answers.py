"""Those parts of the API's answers that the client reads."""

from datetime import datetime

from msgspec import Struct

from grader.judge.report import Report


class Person(Struct):
    username: str
    name: str


class Course(Struct):
    slug: str
    name: str
    title: str
    timezone: str


class Score(Struct):
    total: str
    status: str


class Offer(Struct):
    accepted: bool
    reason: str


class Assignment(Struct):
    slug: str
    modules: list[str]
    maximum: str
    due: datetime | None
    offer: Offer
    grading: bool
    score: Score | None


class Result(Struct):
    id: int
    number: int
    place: str | None
    score: Score | None
    report: Report | None


class Credit(Struct):
    eligible: bool
    granted: bool


class Standing(Struct):
    total: str
    maximum: str
    credit: Credit | None
    letter: str | None
