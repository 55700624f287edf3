"""The network as the two ONNX graphs of a model file. The weights are inputs, so they fit any `Shape`."""

from __future__ import annotations

import io
import warnings
from typing import Any

import onnx
import torch
from torch import Tensor

from rendezvous.resolve.encoding import FEATURES
from rendezvous.resolve.model_file import UNKNOWN
from rendezvous.resolve.onnx_graphs import with_lstm_size
from rendezvous.training.network import Network
from rendezvous.training.recipe import Shape

OPSET = 18
# The hooks into PyTorch's exporter have no usable types.
exporter: Any = torch.onnx
helper: Any = exporter.symbolic_helper
# PyTorch's gates are input, forget, cell, output. ONNX has them as input, output, forget, cell.
GATE_ORDER = [0, 3, 1, 2]


class _Reading(Network):
    def forward(self, *inputs: Tensor) -> Any:
        return self.read(*inputs)


class _Scoring(Network):
    def forward(self, *inputs: Tensor) -> Any:
        return self.score(*inputs)


def export_graphs(shape: Shape) -> dict[str, bytes]:
    tokens, phrases, referents, candidates = 7, 5, 6, 3
    text = {
        "words": torch.ones(tokens, dtype=torch.long),
        "tokens": torch.ones(tokens, len(FEATURES["tokens"])),
        "spans": torch.ones(phrases, 2, dtype=torch.long),
        "phrases": torch.ones(phrases, len(FEATURES["phrases"])),
        "stated": torch.ones(phrases, 4),
    }
    reading = _Reading(UNKNOWN + 1, shape).eval()
    settings = dict(zip(("by_phrase", "by_text"), reading(*text.values()), strict=True))
    pair_width, own_width = (
        len(FEATURES[f"{part}_scalars"]) + 2 * len(FEATURES[f"{part}_vectors"]) for part in ("pair", "own")
    )
    geometry = {
        "owners": torch.ones(referents, dtype=torch.long),
        "pairs": torch.ones(referents, candidates, pair_width),
        "own": torch.ones(candidates, own_width),
    }
    scoring = _Scoring(UNKNOWN + 1, shape).eval()
    return {
        "read": _export(reading, text, list(settings)),
        "score": _export(scoring, settings | geometry, ["logits", "terms", "referent_scores"]),
    }


def _export(network: Network, inputs: dict[str, Tensor], outputs: list[str]) -> bytes:
    axes = {name: [0] for name in inputs} | {"pairs": [0, 1], "by_phrase": [0, 1], "by_text": [1]}
    axes |= {name: list(range(array.dim())) for name, array in network.state_dict().items()}
    buffer = io.BytesIO()
    translations = {
        "aten::lstm": _lstm,
        "aten::squeeze": _squeeze,
        "aten::mT": _transposed,
        "aten::split_with_sizes": _split,
    }
    for name, translation in translations.items():
        exporter.register_custom_op_symbolic(name, translation, OPSET)
    with warnings.catch_warnings(action="ignore"):
        # The newer exporter takes many times as long, and fixes the weights' sizes.
        exporter.export(
            network,
            tuple(inputs.values()),
            buffer,
            dynamo=False,
            export_params=False,
            do_constant_folding=False,
            opset_version=OPSET,
            input_names=[*inputs, *network.state_dict()],
            output_names=outputs,
            dynamic_axes=axes,
        )
    for name in translations:
        exporter.unregister_custom_op_symbolic(name, OPSET)
    model = onnx.load_from_string(buffer.getvalue())
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return with_lstm_size(model.SerializeToString(), network.shape.memory)


def _squeeze(graph: Any, values: Any, axis: Any) -> Any:
    """PyTorch's own export adds a branch, for the case that the axis is longer than one."""
    axes = torch.tensor([helper._get_const(axis, "i", "axis")])
    return graph.op("Squeeze", values, graph.op("Constant", value_t=axes))


def _transposed(graph: Any, values: Any) -> Any:
    """PyTorch has no export of its own for this."""
    *leading, rows, columns = range(helper._get_tensor_rank(values))
    return graph.op("Transpose", values, perm_i=[*leading, columns, rows])


def _split(graph: Any, values: Any, sizes: Any, axis: Any, _outputs: int) -> Any:
    """One operation, where PyTorch's own export has a slice for each part if the sizes are not constant."""
    if helper._is_packed_list(sizes):
        one = graph.op("Constant", value_t=torch.tensor([1]))
        each = [graph.op("Reshape", size, one) for size in helper._unpack_list(sizes)]
        sizes = graph.op("Concat", *each, axis_i=0)
    return graph.op("Split", values, sizes, axis_i=helper._get_const(axis, "i", "axis"), outputs=_outputs)


def _lstm(graph: Any, states: Any, _start: Any, weights: Any, *_options: Any) -> tuple[Any, None, None]:
    """A bidirectional LSTM over one text, with fewer operations around it than PyTorch's own export has."""

    def constant(*values: int) -> Any:
        return graph.op("Constant", value_t=torch.tensor(values))

    def both_ways(*parts: Any, is_matrix: bool = True) -> Any:
        width = [graph.op("Shape", parts[0], start_i=1)] if is_matrix else []
        stacked = graph.op("Concat", *parts, axis_i=0)
        gates = graph.op("Reshape", stacked, constant(len(parts), len(GATE_ORDER), -1))
        ordered = graph.op("Gather", gates, constant(*GATE_ORDER), axis_i=1)
        return graph.op("Reshape", ordered, graph.op("Concat", constant(2, -1), *width, axis_i=0))

    arrays = helper._unpack_list(weights)
    for first in range(0, len(arrays), 8):
        ahead, back = arrays[first : first + 4], arrays[first + 4 : first + 8]
        matrices = both_ways(ahead[0], back[0]), both_ways(ahead[1], back[1])
        biases = both_ways(*ahead[2:], *back[2:], is_matrix=False)
        # The size is set afterwards.
        states = graph.op("LSTM", states, *matrices, biases, direction_s="bidirectional", hidden_size_i=1)
        states = graph.op("Reshape", states, constant(0, 1, -1))
    return states, None, None
