import pytest


@pytest.mark.parametrize("argument", ["x", "x=x"])
def test_a_large_input_is_not_written_out_however_it_is_passed(lab, argument):
    checks = f"""
        def vectors(rng, size): return (rng.normal(size=size),)

        @check("double", vectors, public=(6000,))
        def doubles(student, x): expect_equal(student.double({argument}), 2 * x)
    """
    example = lab("def double(x): return 2 * x", checks).grade("def double(x): return x").example
    assert example.grid and len(example.snippet) == 0
