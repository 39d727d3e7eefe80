import asyncio

import httpx
import pytest
from sqlalchemy import event

from grader.accounts.logins import start_login
from grader.intake.upload import Source
from grader.store.models import Role
from grader.web.access import COOKIE
from grader.web.app import create_app
from grader.web.code import changes, highlighted
from grader.web.site import Services
from grader.web.statement import rendered


def test_a_statement_has_formulas_and_tables_but_no_script():
    html = rendered(
        "# Title\n\n$a^2$ <script>alert(1)</script> [x](javascript:alert(1))\n\n"
        "$$\\text{<img/src=x/onerror=alert(1)>}$$\n\n| a |\n|---|\n| $\\frac{1}{2}$ |"
    )
    assert all(tag in html for tag in ("<msup>", '<math display="block">', "<table>", "<mfrac>"))
    assert not any(bad in html for bad in ("Title", "<script", 'href="javascript', 'onerror="'))


def test_arg_min_is_typeset():
    assert "\\" not in rendered(r"$\arg\min_d d$")


def test_a_broken_formula_is_shown_as_written():
    assert "<code>x^</code>" in rendered("$x^$")


def test_code_keeps_pythons_line_numbers():
    lines = highlighted('\n\ntext = """a\n\x0c<b>\n"""\nlast = 1\n')
    assert len(lines) == 6
    assert "&lt;b&gt;" in lines[3]
    assert "last" in lines[5]


def test_a_diff_numbers_both_sides_and_skips_unchanged_files():
    same = {"same.py": Source("same.py", "pass\n")}
    old, new = (same | {"a.py": Source("a.py", text)} for text in ("a\nb\n", "new\na\n"))
    assert changes(old, new) == {
        "a.py": [[("added", None, 1, "new"), ("same", 1, 2, "a"), ("removed", 2, None, "b")]]
    }


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_no_page_asks_more_queries_for_a_larger_class(room, worker):
    app = create_app(room.database, room.settings)
    app.state.services = Services(room.database, None, None)
    student, ta = room.person(), room.person(Role.TA)
    first = room.upload(student, room.sample("wrong"))
    shared = ["", "/assignments/bayes", f"/submissions/{first}"]
    pages = {
        student: [*shared, "/standing"],
        ta: [*shared, "/gradebook", f"/students/{student.id}", f"/students/{student.id}/bayes"],
    }
    pages[ta] += ["/tests", "/tests/test-1", "/extensions", "/audit?student=student"]
    pages[ta] += ["/insight/bayes", "/exports", "/exports/gradebook.csv"]
    queries = []
    event.listen(room.database.engine, "before_cursor_execute", lambda *_: queries.append(1))

    async def count(person, path):
        with room.database.writing() as db:
            cookies = {COOKIE: start_login(db, person.user)}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), cookies=cookies) as client:
            queries.clear()
            assert (await client.get(f"http://site/courses/{room.term.slug}{path}")).status_code == 200
        return len(queries)

    def counts():
        worker.work()
        return [asyncio.run(count(person, path)) for person, paths in pages.items() for path in paths]

    small = counts()
    for _ in range(3):
        room.upload(student), room.upload(room.person())
    assert counts() == small
    assert min(small) > 0
