"""An ONNX graph, with a row for each sample."""

import json
from typing import Any

import numpy as np

from nnsim.core.tracing import Value, is_whole
from nnsim.exporters.code.language import heading
from nnsim.exporters.code.precision import in_single_precision
from nnsim.exporters.code.program import INVALID_LABEL, Program
from nnsim.network.network import Network

OPSET, IR_VERSION = 17, 9
"""Old enough for the runtimes in use."""
PLAIN = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "negative": "Neg",
    "floor_divide": "Div",
    "remainder": "Mod",
    "minimum": "Min",
    "maximum": "Max",
    "select": "Where",
    **{name: name.capitalize() for name in ("exp", "tanh", "sqrt", "floor")},
}


class Graph:
    def __init__(self, program: Program, single: bool) -> None:
        from onnx import TensorProto

        self.program, self.single = program, single
        self.real, self.whole = TensorProto.FLOAT if single else TensorProto.DOUBLE, TensorProto.INT64
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._outputs = {id(program.input): "P"}
        for value in program.values[1:]:
            output, name = self._translated(value), program.name(value)
            self._outputs[id(value)] = self.node("Identity", output, name=name) if name else output

    def node(self, operator: str, *inputs: str, name: str = "", outputs: int = 1, **attributes: Any) -> str:
        """Returns the name of its last output."""
        from onnx.helper import make_node

        names = [name or f"{operator}_{len(self.nodes)}_{number}" for number in range(outputs)]
        self.nodes.append(make_node(operator, inputs, names, **attributes))
        return names[-1]

    def constant(self, array: Any, whole: bool = True, name: str = "") -> str:
        from onnx.numpy_helper import from_array

        if np.asarray(array).dtype.kind != "O":
            array = np.int64(array) if whole else in_single_precision(array) if self.single else np.float64(array)
        self.constants.append(from_array(np.asarray(array), name := name or f"constant_{len(self.constants)}"))
        return name

    def _translated(self, value: Value) -> str:
        operation, node = value.operation, self.node
        if operation == "row":
            return node("Gather", self._outputs[id(value.operands[0])], self.constant([value.operands[1]]), axis=1)
        operands = value.operands[:2] if operation == "nearest" else value.operands  # its k is `value.rows`
        first, *rest = inputs = [self._input(operand, value) for operand in operands]
        if operation == "copy":
            return first
        if operation in PLAIN:
            return node(PLAIN[operation], *inputs)
        if operation == "all_finite":  # x − x is 0 unless x is NaN or ±Inf; not every runtime has IsNaN for doubles
            total = node("ReduceSum", node("Sub", first, first), self.constant([1]))
            return node("Equal", total, self.constant(0.0, whole=False))
        if operation in ("distances", "nearest"):
            gaps = node("Sub", node("Unsqueeze", rest[0], self.constant([2])), first)
            squares = node("ReduceSum", node("Mul", gaps, gaps), self.constant([1]), keepdims=0)
            if operation == "distances":
                return squares
            return node("TopK", squares, self.constant([value.rows]), outputs=2, largest=0)
        return {
            # Runtimes have a sine in double precision, but few a cosine.
            "cos": lambda: node("Sin", node("Add", first, self.constant(np.pi / 2, whole=False))),
            "greater_equal": lambda: node("Cast", node("GreaterOrEqual", *inputs), to=self.real),
            "equal": lambda: node("Cast", node("Equal", *inputs), to=self.real),
            "whole": lambda: node("Cast", first, to=self.whole),
            "stack": lambda: node("Concat", *inputs, axis=1),
            "largest": lambda: node("ReduceMax", first, axes=[1]),
            "total": lambda: node("ReduceSum", first, self.constant([1])),
            "best": lambda: node("ArgMax", first, axis=1),
            "matmul": lambda: node("MatMul", *rest, first),
            "sum_at": lambda: node("ReduceSum", node("Gather", *inputs), self.constant([1]), keepdims=0),
        }[operation]()

    def _input(self, operand: Any, user: Value) -> str:
        if isinstance(operand, Value):
            return self._outputs[id(operand)]
        if isinstance(operand, np.ndarray):
            return self.constant(operand.T, is_whole(operand), self.program.name(operand))
        return self.constant(operand, user.whole)


def files(network: Network, name: str, single: bool = False) -> dict[str, bytes]:
    from onnx import TensorProto, helper

    program = Program(network, single, propagate_nan=True)
    graph, usage = Graph(program, single), ["P has a row for each sample, and so has A."]
    usage.append("A sample with a NaN or infinite input has NaN in every output.")
    tensor = helper.make_tensor_value_info
    outputs = [tensor("A", graph.real, ["samples", len(network.outputs)])]
    if network.has_classes:
        labels = graph.constant(np.array([str(label) for label in (*network.labels, INVALID_LABEL)], object))
        graph.node("Gather", labels, graph.node("Squeeze", "choice", graph.constant([1])), name="label")
        outputs.append(tensor("label", TensorProto.STRING, ["samples"]))
        usage.append(f"label is each sample's class, or the text {INVALID_LABEL} for such a sample.")
    inputs = [tensor("P", graph.real, ["samples", len(network.inputs)])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, name, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="nnsim",
        doc_string=heading(program, usage, ""),
    )
    names = {"inputs": network.inputs, "outputs": network.outputs, "classes": network.labels}
    helper.set_model_props(model, {key: json.dumps(value) for key, value in names.items()})
    return {".onnx": model.SerializeToString()}
