"""What the manual names exists, and the README's commands work."""

import re
import shlex
import shutil
from pathlib import Path

import typer
from markdown_it import MarkdownIt

from grader.cli.main import app

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
GRADER = typer.main.get_command(app)


def blocks(page):
    return MarkdownIt("js-default").parse(page.read_text())


def tokens(page):
    return [token for block in blocks(page) for token in block.children or [block]]


def anchors(page):
    found = blocks(page)
    headings = [found[at + 1].content for at, block in enumerate(found) if block.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code(page):
    return "\n".join(token.content for token in tokens(page) if token.type in ("fence", "code_inline"))


def test_relative_links_lead_to_files_and_headings():
    links = [
        (page, token.attrs.get("href") or token.attrs.get("src")) for page in PAGES for token in tokens(page)
    ]
    links = [(page, link) for page, link in links if link and ":" not in link]
    assert links
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), (page.name, link)
        assert not anchor or anchor in anchors(target), (page.name, link)


def test_named_commands_and_options_exist():
    pattern = r"(?:^|\$ |admin )grader ([a-z][^#|>\n]*)"
    lines = [(page, line) for page in PAGES for line in re.findall(pattern, code(page), re.MULTILINE)]
    assert lines
    for page, line in lines:
        command, words = GRADER, line.split()
        while words and hasattr(command, "commands"):
            assert words[0] in command.commands, (page.name, line)
            command = command.commands[words.pop(0)]
        options = {"--help"} | {name for one in command.params for name in one.opts + one.secondary_opts}
        assert set(re.findall(r"--[a-z-]+", line)) <= options, (page.name, line)


def test_help_lists_every_command(grader):
    listed = re.findall(r"^  ([a-z][a-z-]*)  ", grader("--help").stdout, re.MULTILINE)
    assert sorted(listed) == sorted(GRADER.commands)


def test_the_readme_works_without_a_server(grader, tmp_path):
    shutil.copytree(ROOT / "reference/rpz/bayes", tmp_path / "reference/rpz/bayes")
    section = (ROOT / "README.md").read_text().split("## Without a server")[1]
    lines = section.split("```")[1].splitlines()[1:]
    assert lines
    for line in lines:
        program, *args = shlex.split(line, comments=True)
        done = grader(*args)
        assert (program, done.returncode) == ("grader", 0), (line, done.stdout, done.stderr)
