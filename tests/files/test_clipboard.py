import pytest

from nnsim.core.errors import InputError
from nnsim.io.clipboard import parse_cells, parse_data, parse_variables


def test_clipboard_data():
    assert parse_data("P＝［−0.5，0.3］；T＝［0，1］").P.tolist() == [[-0.5, 0.3]]
    assert parse_data("P = -1:1; T = P.^2").T.tolist() == [[1, 0, 1]]
    assert parse_data("x\ty\r\n1,5\t2\r\n3\t4\r\n").P.tolist() == [[1.5, 3]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t = [0 1]", {"T": [[0, 1]]}),
        ("w=[1 2]; B=-0.5", {"W1": [[1, 2]], "b1": [[-0.5]]}),
        ("b = 0.5", {"b1": [[0.5]]}),
        ("P=[1 2]; net=newp(P); w=net.IW{1}", {"P": [[1, 2]]}),
        ("x = [1 2]", {}),
        ("1\t2\n3\t4", {}),
        ("[1 2]", {}),
        ("t=0\tt=1\n1\t2", {}),
    ],
)
def test_variables(text, expected):
    samples, network = parse_variables(text)
    assert {name: value.tolist() for name, value in (samples | network.weights).items()} == expected


@pytest.mark.parametrize("text", ["T=[1 l]", "P=[1 2]; W=[1 2; 3]", "W=sort(2)"])
def test_broken_variables(text):
    with pytest.raises(InputError, match="line 1"):
        parse_variables(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5\t2\r\n\tbig cat\r\n", [["1.5", "2"], ["", "big cat"]]),
        ("1,234\t2", [["1.234", "2"]]),
        ("1,234\t2.5", [["1234", "2.5"]]),
        ("1,2\n3,4", [["1", "2"], ["3", "4"]]),
        ("1 2\n3", [["1", "2"], ["3", ""]]),
        ("1,5\n2\n", [["1.5"], ["2"]]),
        ("1\n\n3\n", [["1"], [""], ["3"]]),
        ("big cat\nsmall dog", [["big cat"], ["small dog"]]),
        ("[1 -2; 1/2 4]", [["1", "-2"], ["0.5", "4"]]),
        ("T = [0 1]';", [["0"], ["1"]]),
        ("1 2; 3 4", [["1", "2"], ["3", "4"]]),
        ("7", [["7"]]),
        ("", []),
    ],
)
def test_cells(text, expected):
    assert parse_cells(text) == expected
