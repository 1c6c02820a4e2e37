"""C99 with its header. It takes no heap, and comes in double or in float."""

import re
from typing import Any, ClassVar

import numpy as np

from nnsim.core.errors import InputError
from nnsim.core.messages import quoted, tr
from nnsim.core.tracing import Value, is_whole
from nnsim.exporters.code.language import Language, heading, wrapped
from nnsim.exporters.code.precision import in_single_precision
from nnsim.exporters.code.program import INVALID_LABEL, Program
from nnsim.io.weights import MARK
from nnsim.network.network import Network

TAKEN = """auto break case char const continue default do double else enum extern float for goto if inline int long main
register restrict return short signed sizeof static struct switch typedef union unsigned void volatile while
abs exit free printf time index signal gamma j0 j1 jn y0 y1 yn p a choice is_finite"""
MATH = """acos asin atan atan2 cbrt ceil cos cosh erf exp exp2 fabs floor fma fmax fmin fmod hypot isfinite log log2
log10 nan pow remainder round sin sinh sqrt tan tanh trunc"""
HELPERS = {
    "all_finite": """
static int all_finite(const REAL *x, int n)
{
    for (int i = 0; i < n; i++)
        if (!isfinite(x[i])) return 0;
    return 1;
}
""",
    "dot": """
static REAL dot(const REAL *w, const REAL *x, int n)
{
    REAL sum = 0;
    for (int i = 0; i < n; i++) sum += w[i] * x[i];
    return sum;
}
""",
    "distance": """
// Squared.
static REAL distance(const REAL *w, const REAL *x, int n)
{
    REAL sum = 0;
    for (int i = 0; i < n; i++) sum += (w[i] - x[i]) * (w[i] - x[i]);
    return sum;
}
""",
    "nearest": """
// The places of the k rows of W that are nearest to x, and their distances.
static void nearest(const REAL *W, int rows, const REAL *x, int n, int k, long long *places, REAL *least)
{
    for (int row = 0; row < rows; row++) {
        REAL d = distance(W + (long)row * n, x, n);
        int at = row < k ? row : k;
        for (; at > 0 && d < least[at - 1]; at--)
            if (at < k) least[at] = least[at - 1], places[at] = places[at - 1];
        if (at < k) least[at] = d, places[at] = row;
    }
}
""",
    "sum_at": """
static REAL sum_at(const REAL *w, const long long *places, int n)
{
    REAL sum = 0;
    for (int i = 0; i < n; i++) sum += w[places[i]];
    return sum;
}
""",
    "total": """
static REAL total(const REAL *x, int n)
{
    REAL sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    return sum;
}
""",
    "best": """
static int best(const REAL *x, int n)
{
    int place = 0;
    for (int i = 1; i < n; i++)
        if (x[i] > x[place]) place = i;
    return place;
}
""",
}
HEADER = """#ifndef {NAME}_H
#define {NAME}_H

#define {NAME}_INPUTS {inputs}
#define {NAME}_OUTPUTS {outputs}

#ifdef __cplusplus
extern "C" {{
#endif

{declarations}
#ifdef __cplusplus
}}
#endif

#endif
"""
ENTRIES = """
void {name}(const REAL *p, REAL *a)
{{
    forward(p, a);
}}

int {name}_classify(const REAL *p)
{{
    REAL a[{NAME}_OUTPUTS];
    return forward(p, a);
}}
"""


class C(Language):
    """An expression gives the i-th number of its value."""

    forms: ClassVar = {
        "add": "{0} + {1}",
        "subtract": "{0} - {1}",
        "multiply": "{0} * {1}",
        "divide": "{0} / {1}",
        "negative": "-{0}",
        "floor_divide": "{0} / {1}",
        "remainder": "{0} % {1}",
        "greater_equal": "{0} >= {1}",
        "equal": "{0} == {1}",
        "whole": "(long long)({0})",
        **{name: f"{name}{{f}}({{0}})" for name in ("exp", "tanh", "cos", "sqrt", "floor")},
        "minimum": "fmin{f}({0}, {1})",
        "maximum": "fmax{f}({0}, {1})",
        "all_finite": "all_finite({x}, {n})",
        "select": "({0} ? {1} : {2})",
        "row": "{x}[{1}]",
        "largest": "{x}[best({x}, {n})]",
        "total": "total({x}, {n})",
        "best": "best({x}, {n})",
        "matmul": "dot({row}, {x}, {n})",
        "distances": "distance({row}, {x}, {n})",
        "sum_at": "sum_at({row}, {x}, {n})",
    }

    def __init__(self, program: Program, single: bool) -> None:
        super().__init__(program)
        self.single = single

    def number(self, value: float, whole: bool) -> str:
        if np.isnan(value):
            return "(REAL)NAN"
        if self.single and not whole:
            return np.format_float_scientific(in_single_precision(value), trim="0").replace("e+00", "") + "f"
        return super().number(value, whole)

    def variable(self, operand: Any) -> str:
        return f"{self._array(operand)}[{_index(operand)}]"

    def arguments(self, value: Value) -> dict[str, Any]:
        W, x = value.operands[0], next(each for each in value.operands if isinstance(each, Value))
        row = f"{self._array(W)}[{_index(value)}]"
        return {"f": "f" * self.single, "row": row, "x": self._array(x), "n": x.rows}

    def constant(self, name: str) -> str:
        array, matrix = self.program.constants[name], name in self.program.matrices
        rows = [f"{{{wrapped(row, '     ')}}}" for row in self.rows(array, matrix)]
        body = "{\n" + "".join(f"    {row},\n" for row in rows) + "}" if matrix else rows[0]
        sizes = "".join(f"[{size}]" for size in array.shape[: 1 + matrix])
        return f"static const {'long' if is_whole(array) else 'REAL'} {name}{sizes} = {body};\n"

    def statement(self, value: Value) -> str:
        name, size = self._array(value), value.rows
        declared = f"{'long long' if value.whole else 'REAL'} {name}[{size}]"
        if value.operation == "stack":
            return f"    {declared} = {{{', '.join(self.texts(value))}}};\n"
        if value.operation == "nearest":
            W, x, _ = value.operands
            search = f"(const REAL *){self._array(W)}, {len(W)}, {self._array(x)}, {x.rows}, {size}, {name}, least"
            return f"    {declared} = {{0}};\n    REAL least[{size}] = {{0}};\n    nearest({search});\n"
        if size == 1 and name != "a":
            return f"    {declared} = {{{self.expression(value)}}};\n"
        loop = f"for (int i = 0; i < {size}; i++) " * (size > 1)
        return f"    {declared};\n" * (name != "a") + f"    {loop}{self.variable(value)} = {self.expression(value)};\n"

    def _array(self, operand: Any) -> str:
        return {"P": "p", "A": "a"}.get(name := self.program.name(operand), name)


def _index(operand: Any) -> str:
    return "i" if len(operand) > 1 else "0"


def string(label: object) -> str:
    """Any byte that could mean something to the compiler is given by its code."""
    return '"' + re.sub(rb'[^ -~]|["\\?]', lambda found: b"\\%03o" % found[0][0], str(label).encode()).decode() + '"'


def _function_name(name: str, taken: set[str]) -> str:
    function = re.sub(r"\W+", "_", name, flags=re.ASCII)
    if not function[:1].isalpha():
        function = f"net{function}"
    maths = {each + ending for each in MATH.split() for ending in ("", "f", "l")}
    return f"net_{function}" if function in {*TAKEN.split(), *maths, *taken} else function


def files(network: Network, name: str, single: bool = False) -> dict[str, str]:
    if re.search(r'["\\\x00-\x1f]|\?\?', name) or name == "math":
        raise InputError(tr("C cannot include a header that is named {name}.", name=quoted(f"{name}.h")))
    program = Program(network, single, propagate_nan=True)
    c = C(program, single)
    body = "".join(map(c.statement, program.statements))
    needed = {*re.findall(r"(\w+)\(", body), *["distance"] * program.uses("nearest")}
    code = "".join(map(c.constant, program.constants)) + "".join(HELPERS[each] for each in HELPERS if each in needed)
    function = _function_name(name, taken={*needed, *program.constants, "forward"})
    words = {"name": function, "NAME": function.upper()}

    usage = [f"{function}(p, a) takes one sample's inputs in p, and puts its outputs in a."]
    usage += ["If an input is NaN or infinite, every output is NaN. Do not compile with -ffast-math, which hides NaN."]
    declarations = f"void {function}(const REAL *p, REAL *a);\n"
    if network.has_classes:
        usage += [f"{function}_classify(p) gives the place of its class in {function}_classes."]
        usage += [f'For such an input that is {function.upper()}_NO_CLASS, the last index, named "{INVALID_LABEL}".']
        names = [*network.labels, INVALID_LABEL]
        classes = f"const char *const {function}_classes[{len(names)}]"
        declarations += f"int {function}_classify(const REAL *p);\nextern {classes};\n"
        declarations += f"#define {function.upper()}_NO_CLASS {len(network.labels)}\n"
        code += f"\nstatic int forward(const REAL *p, REAL *a)\n{{\n{body}    return (int)choice[0];\n}}\n"
        code += ENTRIES.format(**words)
        labels = f"\n{classes} = {{{', '.join(map(string, names))}}};\n"
    else:
        code, labels = f"{code}\nvoid {function}(const REAL *p, REAL *a)\n{{\n{body}}}\n", ""
    header = HEADER.format(**words, inputs=len(network.inputs), outputs=len(network.outputs), declarations=declarations)
    code, header = (re.sub(r"\bREAL\b", "float" if single else "double", text) for text in (code, header))
    top = f'// {MARK}. The header says how to use it.\n\n#include <math.h>\n\n#include "{name}.h"\n\n'
    return {".c": top + code + labels, ".h": heading(program, usage, "//") + "\n" + header}
