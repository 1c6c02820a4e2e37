import random
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnsim.core.errors import InputError
from nnsim.core.matlab import Formula, Script, matrix


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[1 -1.2; 3 4]", [[1, -1.2], [3, 4]]),
        ("P=[0 0 1 1;0 1 0 1];", [[0, 0, 1, 1], [0, 1, 0, 1]]),
        ("p = [-1, -.5, +.3]", [[-1, -0.5, 0.3]]),
        ("1 2; 3 4", [[1, 2], [3, 4]]),
        ("[1 2];", [[1, 2]]),
        ("1\t1e-3\r\n2.\t1E2 % last", [[1, 0.001], [2, 100]]),
        ("[1 2;\n 3 4\n]", [[1, 2], [3, 4]]),
        ("[1 2 ... more\n -3]", [[1, 2, -3]]),
        ("[1, 2, %注释\n3, 4]", [[1, 2], [3, 4]]),
        ("[1 -2]", [[1, -2]]),
        ("[1 - 2]", [[-1]]),
        ("[1-2 (3 -4)]", [[-1, -1]]),
        ("P＝［−0.5，0.3；1，2］", [[-0.5, 0.3], [1, 2]]),
        (">> P = [1 2]’", [[1], [2]]),
        ("[[1 2]' [3 4].']", [[1, 3], [2, 4]]),
        ("[1/2 2*pi -2^2 2^-1 2^3^2]", [[0.5, 2 * np.pi, -4, 0.5, 64]]),
        ("[1 2]*[3;4] + 1./[1 2].^2", [[12, 11.25]]),
        ("0:0.1:0.3", [[0, 0.1, 0.2, 0.3]]),
        ("[3:-1:1 5:4 1:0:2 []]", [[3, 2, 1]]),
        ("(1:1+1)'", [[1], [2]]),
        ("[sqrt(4) -abs(1 -3)^2 cos(0)']", [[2, -4, 1]]),
        ("floor(log10(exp(2:3)))", [[0, 1]]),
        ("round([-2.5 -0.5 0.49999999999999994 0.5 2.5])", [[-3, -1, 0, 1, 3]]),
        (
            "x = -1:1; P = [x<0; x <= 0; x==0; x~=0; x>=0; x>0]'",
            [[1, 1, 0, 1, 0, 0], [0, 1, 1, 0, 1, 0], [0, 0, 0, 1, 1, 1]],
        ),
        ("1:3 > 1+1", [[0, 0, 1]]),
        ("[1 | 0 & 0, 2>1 & 1>2, (1>0) + (1>0), -(1>0)]", [[1, 0, 2, -1]]),
        ("p = [1 2]; t = [3 4];", [[1, 2]]),
        ("linspace(0,1,3)'", [[0], [0.5], [1]]),
        ("full(ind2vec([1 3 1]))", [[1, 0, 1], [0, 0, 0], [0, 1, 0]]),
        ("ind2vec([2; 1], 3)", [[0, 1], [1, 0], [0, 0]]),
        ("x = ones(2,3); [R,Q] = size(x); [~, n] = size(x'); P = [R Q n]", [[2, 3, 2]]),
        ("data = [1 2 0; 3 4 1]; P = data(data(:,end)==1, 1:end-1)'", [[3], [4]]),
        ("x = 1:4; P = [x(round(end/2)) x([1 end]) x(x(end-1))]", [[2, 1, 4, 3]]),
        ("sign = [3 4]; P = sign(1);", [[3]]),
        ("[1 ~0 ~ 1, 1 ~= 1]", [[1, 1, 0, 0]]),
        ("mod([0.3 -1 5], [0.1 3 0])", [[0, 2, 5]]),
    ],
)
def test_values(text, expected):
    assert matrix(text, "P").tolist() == expected


@pytest.mark.parametrize(
    ("text", "count"),
    [("-1:0.04:1", 51), ("[1:10 10:10:100]", 20), ("1.8:0.05:1.9", 3), ("21.8:0.1:21.9", 1)],
)
def test_ranges_have_octaves_counts(text, count):
    assert matrix(text, "P").shape == (1, count)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1 2 3; 4 5]", "row 2 has 2 values, but row 1 has 3"),
        ("T=[1.0 l.0 0 0]", "line 1, character 8: “l” is neither"),
        ("1.0 l.0", "line 1, character 5: “l”"),
        ("[1.2.3]", "“.3” is not expected"),
        ("[1,,2]", "“,” is not expected"),
        ("[1 2", "unfinished"),
        ("P=[1 2\nT=[1 2]", "unfinished"),
        ("[1 [2;3]]", "different heights"),
        ("[1 2]+[1 2 3]", "1×2 . 1×3"),
        ("[1 2]^2", r"write \.\^"),
        ("[1 1/0]", "column 2.*not a finite"),
        ("sqrt(-1) < 1", "not a finite"),
        ("sin 1", "“sin” needs its argument in brackets"),
        ("", "P is empty"),
        ("P = 1 2.5 .", "not expected"),
        ("x = [1 2]; P = x(3)", "index 3 is no whole number from 1 to 2"),
        ("x = [1 2]; P = x(0)", "index 0"),
        ("ind2vec([0 1])", "index 0"),
        ("zeros(1.5)", "1.5 is no whole number"),
        ("sum([1 2], 3)", "1 or 2"),
        ("mod([1 2], [1 2 3])", "1×2 and 1×3"),
        ("max([1 sqrt(-1)])", "not a finite"),
        ("__import__('os')", "not expected"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        matrix(text, "P")


def test_statements_that_do_not_matter_are_passed_over():
    script = Script(
        """function demo
        clc; clear all; % P = [9]
        p1 = [1 2], p2 = p1 * 2; huge = 1:1e12;
        P = rand(3); P = [p1; p2]';
        %{
        P = [9]
        %}
        title('100% sure; P = [9'); net.P = 3; x(P) = 1;
        for i = 1:3, if P(end) == 1, p1 = 0; end; end
        T = [0 1]
        function helper
        T = 9"""
    )
    assert script.value("P").tolist() == [[1, 2], [2, 4]]
    assert script.value("T").tolist() == [[0, 1]]


@pytest.mark.parametrize(
    "line",
    [
        "P(1,2) = 5;",
        "P = sort(P);",
        "P = round(P, 2);",
        "P = P(1,1,1);",
        "P = data.x;",
        "[a, P] = max(P);",
        "[a, P] = size(P, 1);",
        "P += 1",
        "P++",
        "[P, ps] = mapminmax(P);",
        "for i = 1:2, P = [P i]; end",
        "if x P = 1; end",
        "for P = 1:3\nend",
        "net = newp(P, 1); P = sim(net, P);",
    ],
)
def test_what_would_have_to_be_run_is_refused_by_line(line):
    with pytest.raises(InputError, match="line 2,"):
        Script(f"P = [1 2];\n{line}").value("P")


@pytest.mark.parametrize(
    "text",
    [
        "1:1e12",
        "0:1e-320:1",
        "[1:6e7; 1:6e7]",
        "(1:1e5)'*(1:1e5)",
        "(1:1e5)'+(1:1e5)",
        "[" * 65 + "]" * 65,
        "zeros(1e5)",
        "eye(1e300)",
        "ones(0,1e12)",
        "[rand(1,6e7); randn(1,6e7)]",
        "linspace(0,1,1e9)",
        "repmat(1:1e4,1e5,1)",
        "ind2vec([1 1e8])",
        "(1:1e8)'*(1:1e8)",
        "rand(5e3)*rand(5e3)",
        "x=1; P=x(ones(1,2e4),ones(1,2e4))",
        "sin(" * 65 + "1" + ")" * 65,
    ],
)
def test_limits_hold_before_memory_is_taken(text):
    matrix("1", "P")
    tracemalloc.start()
    with pytest.raises(InputError, match="limit"):
        matrix(text, "P")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


def test_any_spelling_of_a_matrix_reads_back():
    choose = random.Random(0).choice
    rng = np.random.default_rng(0)
    for _ in range(100):
        values = (rng.normal(size=rng.integers(1, 5, 2)) * 10.0 ** rng.integers(-9, 9)).tolist()
        rows = [choose([" ", ",", " , ", "\t", " ...\n", "，"]).join(map(repr, row)) for row in values]
        assert matrix(f"P = [{choose([';', chr(10), '; % c' + chr(10)]).join(rows)}];", "P").tolist() == values


SCRIPT = """clc; x = linspace(-1, 1, 4); % 注释
data = [1 2 -3; .4 5e-1 6]; [R, Q] = size(data);
c = mod(1:Q, 2) + 1; e = [];
P = [data(:, 1:end)' repmat(x(2), Q, R), ...
     full(ind2vec(c))' max(rand(Q, 2), [], 2) ~xor(c > 1, 0)' sum(eye(Q))'];"""
PIECES = [*"[]();,:'+-*/^=<>&|~ \n%1230P{xec.", ".*", "...", "1e308", "1e9", "pi", "end", "function", "[]", "P="]
PIECES += [f"{name}(" for name in ("round", "log", "zeros", "size", "min", "mean", "ind2vec", "repmat", "randn", "x")]


def check_finite_or_refused(text):
    try:
        value = matrix(text, "P")
    except InputError:
        return
    assert value.ndim == 2
    assert value.dtype == np.float64
    assert np.isfinite(value).all()


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(), st.sampled_from(["", "x=1:3;e=[];P="]))
def test_any_text_gives_finite_numbers_or_an_input_error(text, start):
    check_finite_or_refused(start + text)


@settings(max_examples=500)
@given(st.integers(0, len(SCRIPT)), st.integers(0, 3), st.sampled_from(["", *PIECES]))
def test_a_damaged_script_gives_finite_numbers_or_an_input_error(at, cut, piece):
    check_finite_or_refused(SCRIPT[:at] + piece + SCRIPT[at + cut :])


def test_variables_come_in_the_order_of_their_first_assignment():
    script = Script(SCRIPT + "x = 1")
    assert script.variables == ("x", "data", "R", "Q", "c", "e", "P")
    assert script.value("P").shape == (3, 9)
    with pytest.raises(InputError, match="does not set T"):
        script.value("T")


def test_random_numbers_depend_on_the_seed_and_the_call_alone():
    text = "P = rand(1,9); T = P.^2; Q = rand(1,9); N = sin(2*pi*P) + 0.1*randn(size(P)); R = [rand rand()]"
    script = Script(text)
    T, P = script.value("T"), script.value("P")
    assert (P**2).tolist() == T.tolist()
    assert len({*P.flat, *script.value("Q").flat, *script.value("R").flat}) == 20
    assert 0 < np.abs(script.value("N") - np.sin(2 * np.pi * P)).max() < 0.5
    assert Script(f"% a remark\n{text}").value("P").tolist() == P.tolist() != Script(text, seed=1).value("P").tolist()
    assert matrix("randn(2)", "P", seed=1).tolist() != matrix("randn(2)", "P").tolist()


def test_a_formula_works_on_each_element():
    p = {"p": np.array([[-1.0, 2, 3]])}
    assert Formula("max(p,0)*p + mod(p,2)^2", "f").value(p).tolist() == [[1, 4, 10]]
    assert Formula("~xor(p>0, p>2)", "f").value(p).dtype == np.float64
    for text in ("p(1)", "p/max(p)", "p-mean(p)", "p+rand"):
        with pytest.raises(InputError):
            Formula(text, "f").value(p)


def test_many_steps_on_a_large_matrix_reach_the_limit():
    with pytest.raises(InputError, match="limit"):
        matrix("P = ones(1,1e6);" + "P = P + 1;" * 10_000, "P")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P = [" + "0.25 -1e-3, 3 4; % row\n" * 50_000 + "]", [[0.25, -1e-3, 3, 4]] * 50_000),
        ("0.25\t-1\t3\t4\n" * 50_000, [[0.25, -1, 3, 4]] * 50_000),
        ("P = [pi" + "\n" * 30_000 + "]", [[np.pi]]),
        ("P = [0." + "1" * 100_000 + " pi]", [[1 / 9, np.pi]]),
        (
            "".join(f"x{n} = 1;" for n in range(5_000)) + "P = [" + " ".join(f"x{n}" for n in range(5_000)) + "]",
            [[1] * 5_000],
        ),
    ],
    ids=["numbers", "bare numbers", "blank lines", "digits", "variables"],
)
def test_long_text_is_read(text, expected):
    assert np.array_equal(matrix(text, "P"), expected)


def test_lark_is_imported_only_when_needed():
    code = "import sys, nnsim.core.matlab; sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_samples_are_taken_as_they_are_handed_over():
    script = Script("P=[1 2]; T=P; plot(P,T); P=P/10;\nnet=newff(minmax(P),1);\nnet=train(net,P,T);\nP=3; Y=sim(net,P)")
    assert script.value("P").tolist() == [[0.1, 0.2]]
    assert "train gets it on line 3" in script.remarks["P"] and "T" not in script.remarks
    assert "may replace P" in Script("P=[1 2]; load other.mat").remarks["P"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("load other.mat P", "loaded from another file"),
        ("load('P.txt')", "loaded from another file"),
        ("[P,ps]=mapminmax(P)", "use the setting scale"),
        ("P+=1", r"P = P \+"),
        ("P(2)=1", "a part of P"),
        ("P=[1 NaN]", "missing value"),
    ],
)
def test_a_line_that_is_not_run_says_what_to_write(line, cause):
    with pytest.raises(InputError, match=cause):
        Script(f"P = [1 2];\n{line}").value("P")
