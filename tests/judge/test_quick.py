"""A quick check waits less, but only for an upload that can no longer pass."""

import pytest

STEP = "def step(x): return x - 1\n"
WRONG_STEP = "def step(x): return x + 1\n"
DESCEND = "def descend(x):\n    while x > 0: x = step(x)\n    return x\n"
SLOW_DESCEND = """
import time
def descend(x):
    until = time.process_time() + 0.15
    while time.process_time() < until: pass
    return 0
"""


@pytest.fixture
def descent(lab):
    return lambda step="", descend="quick=True": lab(
        STEP + DESCEND,
        f"""
        @matches_reference("descend", public=(2,), hidden=(3,), {descend})
        @matches_reference("step", {step})
        def heights(rng, size):
            return (size,)
        """,
    )


def test_a_loop_that_a_wrong_helper_keeps_going_is_cut_short(descent):
    step, descend = descent().report(WRONG_STEP + DESCEND).checks
    assert (step.verdict, descend.verdict) == ("wrong_answer", "time_limit")
    assert "stopped early because a check above fails" in descend.message


def test_a_right_function_still_passes_beside_a_wrong_helper(descent):
    assert descent().report(WRONG_STEP + "def descend(x): return 0").checks[1].verdict == "passed"


def test_slow_code_keeps_its_full_time_while_the_upload_can_pass(descent):
    assert descent().report(STEP + SLOW_DESCEND).passed
    assert descent(step="required=False").report(WRONG_STEP + SLOW_DESCEND).passed


def test_other_checks_always_keep_their_full_time(descent):
    assert descent(descend="").report(WRONG_STEP + SLOW_DESCEND).checks[1].verdict == "passed"
