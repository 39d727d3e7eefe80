import subprocess

import pytest
from playwright.sync_api import expect

from grader.store.models import Role
from grader.terms import suite_of
from tests.server.browsing import signed_in, upload
from tests.server.services import eventually, free_port
from tests.server.stack import GRADER, grader, is_healthy, on_sqlite_stack, stop

pytestmark = pytest.mark.browser


def test_wrong_then_right_then_a_bonus_and_a_regrade_leave_2_1(stack, new_page):
    student = stack.account(name=f"Jiří Zkoušený {stack.port}")
    page = signed_in(new_page, stack, student)
    page.locator("a[href$='/assignments/bayes']").click()
    expect(page.locator("#offer")).to_contain_text("earns 1.3 points")
    expect(page.locator(".statement math").first).to_be_visible()

    upload(page, stack.sample("wrong"))
    expect(page.locator("h1")).to_contain_text("Not passed")
    mistake = suite_of(stack.term, "bayes").mistakes[0]
    expect(page.locator(".check[open]", has_text=mistake.hint).first).to_be_visible()

    page.get_by_role("link", name="Upload again").click()
    upload(page, stack.sample("right"))
    expect(page.locator(".banner.good")).to_contain_text("1.3 points")
    page.get_by_role("link", name="Changes in upload 2").click()
    expect(page.locator("tr.added, tr.removed").first).to_be_visible()

    ta = signed_in(new_page, stack, stack.account(Role.TA))
    ta.get_by_role("link", name="Gradebook").click()
    ta.get_by_role("row", name=student.user.name).get_by_role("link", name="1.3").click()
    ta.get_by_label("Points").fill("0.8")
    ta.get_by_role("button", name="Save bonus").click()
    expect(ta.locator("#total")).to_have_text("2.1")

    regrade = grader(stack.settings, "regrade", "rpz/bayes", "--student", student.user.username)
    assert regrade.returncode == 0, regrade.stderr
    assert "graded 2 uploads" in regrade.stdout
    ta.goto(f"{stack.course}/gradebook")
    expect(ta.get_by_role("row", name=student.user.name).get_by_role("link", name="2.1")).to_be_visible()
    page.goto(f"{stack.course}/standing")
    expect(page.locator("tr.total")).to_contain_text("2.1")


@on_sqlite_stack
def test_a_dropped_file_is_graded_without_a_reload_and_its_failing_line_is_marked(stack, new_page):
    page = signed_in(new_page, stack, stack.account())
    page.goto(f"{stack.course}/assignments/bayes")
    code = "import time\ntime.sleep(1.5)\ndef find_strategy_2normal(*args):\n    return 1 / 0\n"
    text = stack.solution_with(code)[0].data.decode()
    dropped = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'bayes.py')); return d }", text
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    loads = []
    page.on("domcontentloaded", loads.append)
    page.keyboard.press("Enter")
    expect(page.locator("#announcer")).to_contain_text("Not passed")
    expect(page.locator("tr.marked")).to_contain_text("return 1 / 0")
    assert len(loads) == 1


@on_sqlite_stack
def test_uploading_works_on_a_phone_without_javascript(stack, new_page):
    phone = {"java_script_enabled": False, "viewport": {"width": 360, "height": 740}}
    page = signed_in(new_page, stack, stack.account(), **phone)
    page.goto(f"{stack.course}/assignments/bayes")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    upload(page, stack.sample("right"))
    expect(page.locator("h1")).to_have_text("Passed")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_demo_has_a_class_and_leaves_bayes_for_the_visitor(new_page):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    demo = subprocess.Popen([*GRADER, "demo", "--port", str(port)])
    try:
        eventually(lambda: demo.poll() is not None or is_healthy(url), seconds=180)
        page = new_page(url)
        page.goto("/courses/rpz-demo/assignments/bayes")
        page.get_by_role("button", name="Demo student").click()
        expect(page.locator("#offer")).to_contain_text("earns 1.3 points")
        page.get_by_role("button", name="Upload a wrong one").click()
        page.get_by_role("link", name="Upload again").click()
        page.get_by_role("button", name="Upload a right one").click()
        expect(page.locator(".banner.good")).to_contain_text("1.3 points")

        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("button", name="Demo TA").click()
        page.wait_for_url(f"{url}/")
        for course in ("rpz", "foundations"):
            page.goto(f"/courses/{course}-demo/gradebook")
            expect(page.locator("tbody tr")).to_have_count(40)
            assert page.locator("td a.good").count() > 10
        page.goto("/courses/rpz-demo-finished/gradebook")
        assert page.locator("td a.good").count() > 150
    finally:
        stop(demo)
