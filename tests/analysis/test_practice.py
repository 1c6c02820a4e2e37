import numpy as np
import pytest

import nnsim
from nnsim.analysis import step_table
from nnsim.analysis.practice import Question, exercise, mistake
from nnsim.core.numbers import shown
from nnsim.io.examples import examples


def posed(run):
    step = run.next_step()
    return exercise(step, run.experiment.rule.explain(step))


def test_the_courses_perceptron_by_hand():
    run = nnsim.start([[2, 1, -2, -1], [2, -2, 2, 1]], [0, 1, 0, 1], init="zeros")
    answers = {"n": "0", "a": "1", "e": "−1", "ΔW": "-2 -2", "new W": "[-2, -2]", "Δb": "0-1", "new b": "-1"}
    questions = posed(run).questions
    assert [each.name for each in questions] == list(answers)
    assert [mistake(each, answers[each.name]) for each in questions] == [""] * 7
    lines = [step_table.row(step, 4, shown) for step in step_table.replayed(run.finish(), 4, 6)]
    assert [(line["sample"], line["W"], line["b"]) for line in lines[::2]] == [
        ("4", "[−3 −1]", "0"),
        ("2", "[−2 −3]", "1"),
    ]
    assert list(lines[0]) == ["epoch", "sample", "p", "t", "n", "a", "e", "ΔW", "Δb", "W", "b"]


@pytest.mark.parametrize(
    ("answer", "typed", "words"),
    [
        (0.32137, "0.32", ""),
        (0.32137, ".3214", ""),
        (0.32137, "0.3", "is wrong"),
        (0.32137, "0.3221", "is wrong"),
        (0.00495, "0.005", ""),
        (0.00495, "0", "is wrong"),
        (1 / 3, "1/3", ""),
        ([1, -2], "1 2", "Number 2"),
        ([1, -2], "1", "2 numbers, not 1"),
        ([[1, 2], [3, 4]], "1 2; 3 4", ""),
        (1, "l", "l"),
    ],
)
def test_an_answer_is_right_but_for_rounding(answer, typed, words):
    said = mistake(Question("x", np.atleast_2d(answer), ()), typed)
    assert words in said
    assert bool(said) == bool(words)


@pytest.mark.parametrize("name", examples())
def test_the_numbers_that_are_shown_pass_and_every_step_has_a_line(name):
    run = nnsim.load(name)
    for question in posed(run).questions:
        assert mistake(question, "; ".join(" ".join(map(shown, row)) for row in question.answer)) == ""
    steps = list(step_table.replayed(run.seek(3), 1, 3))
    assert [step.number for step in steps] == list(range(1, run.steps + 1))
    assert len({tuple(step_table.row(step, 1, shown)) for step in steps}) == 1
