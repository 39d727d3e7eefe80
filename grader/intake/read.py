"""Finds an assignment's code in an upload. Deterministic, and never runs any of that code."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from grader.intake import formats, names
from grader.intake.archive import unpack
from grader.intake.candidates import Candidate, Candidates
from grader.intake.choose import Choice, Chooser
from grader.intake.layout import Layout
from grader.intake.upload import File, Upload, Wanted
from grader.refusal import Refusal

_MOST_PROBLEMS = 3


def read_upload(files: Sequence[File], wanted: Wanted) -> Upload:
    """Raises Refusal, and nothing else, where nothing can be graded or it is unclear what to grade."""
    contents, problems = unpack(files)
    found = Candidates(contents, wanted)
    choosers = {module: Chooser(found, wanted.modules, module) for module in wanted.modules}
    choices = {module: chooser.choose() for module, chooser in choosers.items()}
    problems += found.problems

    layout = Layout(wanted.importable)
    homes: dict[str, str] = {}
    used: list[Candidate] = []
    scattered: dict[Candidate, dict[str, str]] = defaultdict(dict)
    for module, choice in choices.items():
        if choice.module:
            layout.place(module, choice.module.program(()))
            homes |= dict.fromkeys(wanted.modules[module], module)
            used.append(choice.module)
        for name, home in choice.homes.items():
            scattered[home][name] = choosers[module].spelling(home, name)
    for home, spellings in scattered.items():
        path = layout.free_path(home.file)
        layout.place(path, home.program(list(spellings.values())))
        homes |= dict.fromkeys(spellings, path)
        used.append(home)
    if not used:
        raise Refusal(_nothing_to_grade(contents, [*problems, *found.doubts], wanted))

    if len(contents) > 1 or found.written:
        placed = {candidate.file.name for candidate in used}
        beside = {file.name: (file, None) for file in contents}
        written = {module.file.name: (module.file, module.cells) for module in found.written}
        roots = dict.fromkeys(names.folder(candidate.file.name) for candidate in used)
        layout.surround(roots, [pair for name, pair in (written | beside).items() if name not in placed])
    notes = [*_choice_notes(choices, wanted), *problems[:_MOST_PROBLEMS], *layout.notes]
    return Upload(layout.files, layout.sources, homes, contents, notes)


def _choice_notes(choices: Mapping[str, Choice], wanted: Wanted) -> list[str]:
    notes = []
    for module, choice in choices.items():
        chosen = choice.module
        if choice.passed_over:
            graded = [chosen.label] if chosen else [*dict.fromkeys(h.label for h in choice.homes.values())]
            others = names.listing([candidate.label for candidate in choice.passed_over])
            notes.append(f"Graded {names.listing(graded)}, not {others}.")
        elif chosen and names.base(chosen.file.name) != module:
            notes.append(f"{chosen.label} was graded as {module}.")
        if chosen:
            continue
        if not choice.homes:
            together = "both" if len(choices) == 2 else "all of them"
            notes.append(
                f"{module} is not in this upload, so its checks are missing. Each upload is graded alone: "
                f"to have {names.listing(list(choices))} graded, upload {together} together."
            )
        elif absent := [name for name in wanted.modules[module] if name not in choice.homes]:
            notes.append(
                f"Nothing in this upload defines {names.listing(absent)}. Upload all your work together."
            )
    return notes


def _nothing_to_grade(contents: Sequence[File], problems: Sequence[str], wanted: Wanted) -> str:
    needed = names.listing(list(wanted.modules))
    if problems:
        return next((p for p in problems if any(module in p for module in wanted.modules)), problems[0])
    if not contents:
        return f"The upload is empty. Upload {needed}."
    code = [file.name for file in contents if formats.is_module(file) or formats.is_notebook(file)]
    if not code:
        held = names.listing([file.name for file in contents], 3)
        return f"The upload holds no Python file or notebook, only {held}. Upload {needed}."
    graded = names.listing([name for graded in wanted.modules.values() for name in graded], 4)
    return (
        f"Nothing in {names.listing(code, 3)} defines what is graded here ({graded}). "
        f"Is it for another assignment? Upload {needed}."
    )
