"""A TA's week, in a browser."""

import csv
import secrets
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from grader.scoring.schedule import schedule
from grader.store.models import Role
from tests.server.browsing import signed_in, upload
from tests.server.stack import on_sqlite_stack

pytestmark = [
    pytest.mark.browser,
    pytest.mark.gradebook,
    on_sqlite_stack,
]


def tab(page, name):
    page.get_by_role("navigation", name="Course").get_by_role("link", name=name).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def type_down(page, first, *marks):
    page.get_by_label(first.user.name).click()
    for mark in marks:
        page.keyboard.type(mark)
        page.keyboard.press("Enter")


def line(page, student):
    return page.get_by_role("row").filter(has_text=student.user.name)


def test_a_tas_week(stack, new_page):
    group, zone = secrets.token_hex(3), stack.term.rules.zone
    dates = schedule(stack.term.rules, "bayes")
    people = [stack.account(name=f"{name} {group}", lab_group=group) for name in ("Žofie", "Šimon", "Čeněk")]
    first, second, third = sorted(people, key=lambda one: one.user.username)
    ta = signed_in(new_page, stack, stack.account(Role.TA, name=f"Tomáš {group}"))
    colleague = signed_in(new_page, stack, stack.account(Role.TA, name="Eva Kolegová"))
    student = signed_in(new_page, stack, first)

    # Monday: work that came by e-mail is handed in, commented on, and earns a bonus.
    tab(ta, "Gradebook")
    ta.get_by_label("Search").fill(first.user.username)
    ta.keyboard.press("Enter")
    line(ta, first).locator("a[href$='/bayes']").click()
    ta.get_by_text("Upload for the student").click()
    form = ta.get_by_role("form", name="Upload for the student")
    form.get_by_label("Handed in on").fill(str(dates.release.astimezone(zone).date()))
    form.get_by_label("Time").fill("18:30")
    form.get_by_label("Reason").fill("Came by e-mail")
    upload(ta, stack.sample("right"))
    expect(ta.locator("h1")).to_have_text("Passed")
    ta.get_by_label("Comment on line 3", exact=True).click()
    ta.locator("textarea").fill("Why <b>this</b> import?")
    press(ta, "Add comment")
    ta.get_by_role("link", name="Marks and history").click()
    ta.get_by_label("Points").fill("0,8")
    press(ta, "Save bonus")
    expect(ta.locator("#total")).to_have_text("2.1")
    student.goto(f"{stack.course}/assignments/bayes")
    student.get_by_role("link", name="1 comment").click()
    expect(student.locator("#code-0-3 + .comment")).to_contain_text("Why <b>this</b> import?")

    # Tuesday: the group's lab was cancelled.
    tab(ta, "Extensions")
    ta.get_by_label(f"Group {group}").check()
    for slug in ("bayes", "minimax"):
        ta.locator(f"[name=assignment][value={slug}]").check()
    ta.get_by_label("Until").fill(str((dates.closes + timedelta(days=3)).date()))
    ta.get_by_label("Reason").fill("The lab was cancelled")
    press(ta, "Preview")
    expect(ta.locator("#preview").get_by_text("past the cut-off")).to_have_count(6)
    press(ta, "Move 6 deadlines")
    expect(ta.locator(".notice.good")).to_be_visible()

    # Wednesday: two TAs type one test, and the network drops.
    for page in (ta, colleague):
        tab(page, "Tests")
        page.get_by_role("link", name="Test 2").click()
        page.get_by_role("link", name=group, exact=True).click()
        expect(page.locator("#tally")).to_have_text("0 of 3 entered")
    type_down(colleague, third, "4")
    expect(line(colleague, third)).to_contain_text("Saved")
    type_down(ta, first, "9,5", "a", "6")
    expect(line(ta, third)).to_contain_text("Eva Kolegová set this mark to 4")
    press(ta, "Save marks")
    expect(ta.locator("#tally")).to_have_text("1 not saved")
    ta.get_by_label(third.user.name).press("Enter")
    expect(line(ta, third)).to_contain_text("✓ Saved")

    ta.context.set_offline(True)
    type_down(ta, second, "7 r")
    expect(line(ta, second)).to_contain_text("does not answer")
    ta.context.set_offline(False)
    ta.once("dialog", lambda warning: warning.accept())
    ta.reload()
    expect(ta.get_by_label(second.user.name)).to_have_value("7 r")
    press(ta, "Save marks")
    expect(line(ta, second)).to_contain_text("✓ Saved")

    # Thursday: corrections come in a spreadsheet, and the marks are published.
    ta.get_by_role("link", name="Import").click()
    for mark in ("21", "10,5"):
        table = f"Opravy, září\r\nLogin;Jméno;Body\r\n{first.user.username};{first.user.name};{mark}\r\n"
        file = {"name": "opravy.csv", "mimeType": "text/csv", "buffer": table.encode("cp1250")}
        ta.locator("[type=file]").set_input_files(file)
        press(ta, "Preview")
        expect(ta.locator("main")).to_contain_text(
            "Line 3: Test 2 takes 0 to 12" if mark == "21" else "1 replaced"
        )
    press(ta, "Import 1 mark")
    tab(student, "Standing")
    expect(student.locator("tr.total")).to_contain_text("= 2.1 ")
    press(ta, "Publish")
    expect(ta.get_by_role("button", name="Hide from students")).to_be_visible()
    student.reload()
    expect(student.locator("tr.total")).to_contain_text("= 12.6 ")

    # Friday: a look at the class, a regrade for the teacher to decide, the log and an export.
    ta.goto(f"{stack.course}/insight/bayes")
    expect(ta.get_by_role("heading", name="Students over time")).to_be_visible()
    tab(ta, "Regrades")
    ta.get_by_label("Lab group").select_option(group)
    press(ta, "Grade again and preview")
    expect(ta.locator("h1")).to_have_text("0 would gain, 0 would lose")
    press(ta, "Discard")

    ta.get_by_role("navigation", name="Course").get_by_text("More").click()
    tab(ta, "Audit log")
    ta.get_by_label("Student").fill(third.user.username)
    ta.get_by_label("Action").select_option("test")
    press(ta, "Filter")
    expect(ta.locator("tbody tr")).to_have_count(2)
    expect(ta.locator("tbody tr").first.locator("td")).to_contain_text(
        [f"Tomáš {group}", "test-2", group, "4", "6", "Typed"]
    )

    ta.goto(f"{stack.course}/gradebook?group={group}")
    with ta.expect_download() as download:
        ta.get_by_role("link", name="CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {row["Username"]: row["Total"] for row in rows} == {
        first.user.username: "12.6",
        second.user.username: "7",
        third.user.username: "6",
    }
