"""Puts the cases of a check to a program."""

import copy
from collections.abc import Sequence

from grader.judge.cases import Case, reference_scope
from grader.judge.check import Check
from grader.judge.compare import differences
from grader.judge.student import Callee, Ended, Line, Student
from grader.judge.trial import Step, Trial, Wrong, current_trial
from sandbox.facts import Raised, Returned


def try_cases(program: Callee, check: Check, cases: Sequence[Case]) -> list[Trial]:
    """The cases are all public or all hidden. They end early where the program cannot go on."""
    likeness = program.suite.likeness(check)
    trials = [Trial(case, likeness) for case in cases]
    with program.suite.blaming(check):
        if failure := program.begin(check.function, hidden=cases[0].hidden):
            trials[0].failure, trials[0].output = failure, program.take_output()
            return trials[:1]
        program.take_output()  # from the import, or from earlier checks
        return (_with_body if check.body else _against_reference)(program, check, trials)


def failed(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.failure]


def _against_reference(program: Callee, check: Check, trials: list[Trial]) -> list[Trial]:
    outcomes = program.ask([trial.case.request for trial in trials])
    for trial, outcome in zip(trials, outcomes, strict=False):
        trial.steps.append(Step(check.function, trial.case.args, {}, "result", outcome))
        trial.comparisons.append(("result", trial.case.expected, trial.likeness))
        if not isinstance(outcome, Returned):
            trial.failure = outcome
            continue
        result = Line(program, trial).receive(outcome.value, "result")
        if found := list(differences(result, trial.case.expected, trial.likeness)):
            trial.failure = Wrong(found[0].problem, found)
    answered, output = [trial for trial in trials if trial.steps], program.take_output()
    for trial in answered:
        trial.output = output
    return answered


def _with_body(program: Callee, check: Check, trials: list[Trial]) -> list[Trial]:
    assert check.body
    for count, trial in enumerate(trials, 1):
        token = current_trial.set(trial)
        try:
            with reference_scope(program.suite.reference, trial.case.seed):
                check.body(Student(program, trial), *copy.deepcopy(trial.case.args))
            if not trial.steps:
                raise ValueError("the check never called the student's code")
        except Wrong as wrong:
            trial.failure = wrong.with_traceback(None)
        except Ended as ended:
            trial.failure = ended.failure
        finally:
            current_trial.reset(token)
        trial.output = program.take_output()
        if trial.failure and (trial.case.hidden or not isinstance(trial.failure, Wrong | Raised)):
            return trials[:count]
    return trials
