import pytest

from nnsim.configuration.columns import TableOptions
from nnsim.configuration.samples import build_dataset
from nnsim.core.errors import InputError
from nnsim.io.tabular.lines import Lines
from nnsim.io.tabular.text import read_text


def read(text, **roles):
    return build_dataset(read_text(Lines.of(text)), TableOptions(**roles))


def rows(template, count=12):
    return "\n".join(template.format(n=n, x=n * n % 7 + 0.5, c="ab"[n % 2]) for n in range(1, count + 1))


@pytest.mark.parametrize(
    ("text", "inputs", "target"),
    [
        ("a,b,c\n" + rows("{x},{x},{x}"), ("a", "b"), "c"),
        ("class,b,c\n" + rows("{c},{x},{x}"), ("b", "c"), "class"),
        ("u,v,c\n" + rows("{c},{x},{c}"), ("u=a", "u=b", "v"), "c"),
        ("id,b,c\n" + rows("{n},{x},{c}", 3), ("b",), "c"),
        ("No.,b,c\n" + rows("{n},{x},{c}"), ("b",), "c"),
        (",b,c\n" + rows("{n},{x},{c}"), ("b",), "c"),
        ("x,b,c\n" + rows("{n},{x},{c}"), ("x", "b"), "c"),
        ("id,y\n" + rows("{n},{x}"), ("id",), "y"),
        ("a,b,id\n" + rows("{x},{x},{n}"), ("a",), "b"),
        ("name,b,c\n" + rows("n{n},{x},{x}"), ("b",), "c"),
        ("day,b,c\n" + rows("{n}/01/2024,{x},{x}"), ("b",), "c"),
        ("a,b,c,d\n" + rows("{x},,{x},"), ("a",), "c"),
        ("a,b,remark\n1,2,odd\n" + rows("{x},{x},"), ("a",), "b"),
        ("a,a,,b\n" + rows("{x},{x},{x},{x}"), ("a", "a (2)", "column 3"), "b"),
        ("doors,y\n" + "2,a\n4,b\nmore,a\n" * 3, ("doors=2", "doors=4", "doors=more"), "y"),
        (rows("{n},{x}"), ("column 1",), "column 2"),
        (rows("{x},{n}"), ("column 1",), "column 2"),
        (rows("{n},{x},{x}", 4), ("column 1", "column 2"), "column 3"),
        (rows("{n},{x},{x}"), ("column 2 of 3",), "column 3"),
    ],
)
def test_guessed_roles(text, inputs, target):
    data = read(text)
    assert (data.inputs, data.targets, data.tabular) == (inputs, (target,), True)
    assert any(note.startswith("The target is") and target in note for note in data.notes)


def test_named_roles_override_the_guess():
    data = read("id,a,B,c\n1,2,3,x\n2,4,5,?\n3,6,7,y", inputs=(1,), targets=("b", "2"))
    assert (data.P.tolist(), data.T.tolist(), data.labels) == ([[1, 2, 3]], [[3, 5, 7], [2, 4, 6]], ())


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"targets": ("z",)}, "no column “z”. The table has “a”, “b”"),
        ({"targets": (0,)}, "no column “0”"),
        ({"inputs": (1,), "targets": ("a",)}, "both an input and a target"),
        ({"targets": (2, 3)}, "only target"),
        ({"targets": ("d",)}, "nothing in “d”"),
    ],
)
def test_bad_roles(roles, message):
    with pytest.raises(InputError, match=message):
        read("a,b,c,d\n" + rows("{x},{x},{c},"), **roles)


def test_rows_with_missing_cells_are_counted_and_named():
    data = read("x,c,y\n1,a,2\n,a,3\n?,gone,4\n5,b,NA\n6,b,7\nNaN,a,8", targets=("y",))
    assert data.P.tolist() == [[1, 6], [1, 0], [0, 1]]
    assert "Left out 4 rows with a missing cell in “x”, “y”: lines 3–5, 7." in data.notes


def test_dates_are_the_input_when_nothing_else_is():
    assert read("m,y\n1749-01,5\n1749-07,6").P[0] == pytest.approx([1749, 1749.5], abs=0.01)
    with pytest.raises(InputError, match=r"Line 2.*year-month-day"):
        read("m,y\n01/02/2024,5\n01/03/2024,6")


def test_words_that_look_alike_are_noted():
    data = read("x,y\n1,cat\n2,Cat\n4,dog")
    assert any("“Cat” and “cat”" in note for note in data.notes)


def test_one_word_in_every_row_is_no_target_unless_it_is_named_a_class():
    data = read("a,y,remark\n" + rows("{x},{c},checked"))
    assert (data.inputs, data.targets) == (("a",), ("y",))
    assert "Left out “remark”: it is the same in every row." in data.notes
    with pytest.raises(InputError, match="Every sample has the class cat"):
        read("a,b,class\n" + rows("{x},{x},cat"))
