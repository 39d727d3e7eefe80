import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.copying import students
from benchmarks.copying.classes import copy, make_class
from benchmarks.copying.disguises import transplanted
from grader.intake.upload import Source
from grader.similarity.compare import compare
from grader.similarity.sources import Version


def version(person, text, **more):
    return Version(person, [Source("kmeans.py", text)], **more)


def people(pair):
    return {pair.a.person, pair.b.person}


def honest(size, seed=0):
    return [version(name, text) for name, text in make_class(size, seed, copied=0).files.items()]


def text_of(version):
    return version.sources[0].text


@pytest.mark.parametrize("size", [3, 10, 120])
def test_a_disguised_copy_ranks_first_with_no_template(size):
    others = honest(size)
    found = compare([*others, version("eve", copy(text_of(others[0]), "stacked", random.Random(0)))], jobs=2)
    assert people(found.pairs[0]) == {"s0", "eve"}
    assert found.pairs[0].score > 0.9
    assert found.clusters[0] == ["eve", "s0"]
    assert sum(found.distribution) == size + 1


def test_one_copied_function_is_found_and_its_lines_are_linked():
    others = honest(20)
    text = transplanted(text_of(others[0]), students.independent(random.Random(5), 0), ["k_means"])
    found = compare([*others, version("eve", text)])
    pair = found.pairs[0]
    assert people(pair) == {"s0", "eve"}
    match = found.matches(pair)[0]
    for side, span in ((pair.a, match.a), (pair.b, match.b)):
        assert span.function == "k_means"
        assert "centroids" in "".join(text_of(side).split("\n")[span.first - 1 : span.last])


def test_helpers_that_only_two_people_were_given_count_for_nothing():
    others = honest(12)
    helper = (students.REFERENCE.partition("\n\n\ndef k_means_mul")[0]).replace("def k_means", "def given")
    main = "\ndef main():\n    a = np.load('x')['a'].T / 7\n    print(given(a[::2] - a.mean(), 3, 9))\n"
    same_year = [version(v.person, text_of(v) + helper + main) for v in others[:2]]
    found = compare([*same_year, *others[2:]])
    assert "given" in found.supplied
    assert not found.clusters


def test_the_template_counts_for_nothing():
    text = students.independent(random.Random(0), 0)
    both = [version("ann", text), version("bob", text)]
    assert compare(both).pairs[0].score > 0.9
    assert not compare(both, templates=[version("template", text)]).pairs


def test_an_earlier_attempt_is_covered_but_never_paired_with_its_author():
    others = honest(10)
    attempts = [
        first := version("eve", text_of(others[0])),
        version("eve", students.independent(random.Random(7), 0)),
    ]
    found = compare([*others, *attempts, version("s1", text_of(others[1]), current=False)])
    assert found.pairs[0].b is first
    assert all(len(people(pair)) == 2 for pair in found.pairs)
    assert found.clusters == [["eve", "s0"]]


def test_archives_are_compared_with_students_but_not_with_each_other():
    others = honest(10)
    archives = [version(name, text_of(others[0]), current=False) for name in ("old", "older")]
    found = compare([*others, *archives])
    assert [people(pair) for pair in found.pairs[:2]] == [{"s0", "old"}, {"s0", "older"}]
    assert {"old", "older"} not in map(people, found.pairs)


def test_a_leak_that_most_of_the_class_copied_is_found():
    rng = random.Random(0)
    leaks = [version(f"leak{n}", copy(students.REFERENCE, "stacked", rng)) for n in range(15)]
    found = compare([*honest(8), *leaks], reference=version("reference", students.REFERENCE))
    assert {pair.a for pair in found.reference} == set(leaks)
    assert found.matches(found.reference[0])


def test_scripts_are_compared_where_nobody_writes_functions():
    def script(n):
        return (
            f"t = {n}\nfor w in input().split('{n}'):\n"
            + "".join(f"    t = (t * {n + k} - len(w)) % {n * k + 5}\n" for k in range(5))
            + "print(t)"
        )

    others = [version(f"s{n}", script(10 * n)) for n in range(1, 7)]
    found = compare([*others, version("eve", script(10).replace("w", "word"))])
    assert found.clusters == [["eve", "s1"]]


@pytest.mark.parametrize("texts", [[], [""], ["", "def f(:"], ["", students.REFERENCE]])
def test_a_class_with_nothing_to_compare_has_no_pairs(texts):
    versions = [version(str(n), text) for n, text in enumerate(texts)]
    assert not compare(versions, reference=version("reference", students.REFERENCE)).pairs


@settings(max_examples=5, deadline=None)
@given(st.integers(0, 99), st.permutations(range(6)))
def test_scores_depend_on_neither_order_nor_repeated_uploads(seed, order):
    def scores(versions):
        return {frozenset(people(pair)): pair.score for pair in compare(versions).pairs}

    versions = honest(6, seed)
    again = [version(v.person, text_of(v)) for v in versions]
    assert scores([*(versions[n] for n in order), *again]) == pytest.approx(scores(versions))
