"""Run a model file's ONNX graphs, with its weights, in ONNX Runtime."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from rendezvous.geo import Array

# The part of onnx.proto that a model may use: each field's number, type and whether it repeats. All else is
# dropped before ONNX Runtime sees it, so a graph has no tensors in other files, no loops and no custom code.
SCHEMA = {
    "Model": {"ir_version": (1, "int64"), "graph": (7, "Graph"), "opset_import": (8, "Opset*")},
    "Opset": {"version": (2, "int64")},
    "Graph": {
        "node": (1, "Node*"),
        "name": (2, "string"),
        "initializer": (5, "Tensor*"),
        "input": (11, "Value*"),
        "output": (12, "Value*"),
    },
    "Node": {
        "input": (1, "string*"),
        "output": (2, "string*"),
        "op_type": (4, "string"),
        "attribute": (5, "Attribute*"),
    },
    "Attribute": {
        "name": (1, "string"),
        "f": (2, "float"),
        "i": (3, "int64"),
        "s": (4, "bytes"),
        "t": (5, "Tensor"),
        "floats": (7, "float*"),
        "ints": (8, "int64*"),
        "type": (20, "int32"),
    },
    "Tensor": {
        "dims": (1, "int64*"),
        "data_type": (2, "int32"),
        "name": (8, "string"),
        "raw_data": (9, "bytes"),
    },
    "Value": {"name": (1, "string"), "type": (2, "bytes")},
}
FLOAT32 = 1
ONLY_FATAL = 4


class GraphError(ValueError):
    """A graph cannot be read or run."""


@cache
def _model_type() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="plain_onnx.proto")
    for message, fields in SCHEMA.items():
        described = file.message_type.add(name=message)
        for name, (number, spelling) in fields.items():
            kind = spelling.removesuffix("*")
            typed = {"type_name": kind} if kind in SCHEMA else {"type": f"TYPE_{kind.upper()}"}
            label = "LABEL_OPTIONAL" if kind == spelling else "LABEL_REPEATED"
            described.field.add(name=name, number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


def _parsed(graph: bytes) -> Any:
    try:
        model = _model_type().FromString(graph)
    except DecodeError as error:
        raise GraphError(error) from error
    model.DiscardUnknownFields()
    return model


def with_lstm_size(graph: bytes, size: int) -> bytes:
    """ONNX takes the size of an LSTM's state from an attribute, and not from its weights."""
    model = _parsed(graph)
    for node in model.graph.node:
        for attribute in node.attribute:
            if attribute.name == "hidden_size":
                attribute.i = size
    return bytes(model.SerializeToString())


@cache
def _runtime() -> Any:
    # Its own switch comes too late: ONNX Runtime stores a device id and reports its start as it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class RunnableGraph:
    """A graph whose inputs of the weights' names are fixed. It runs on the thread of each caller."""

    def __init__(self, graph: bytes, weights: Mapping[str, Array]) -> None:
        model, runtime = _parsed(graph), _runtime()
        # As constants, the weights are rearranged and packed once.
        for value in [value for value in model.graph.input if value.name in weights]:
            array = weights[value.name].astype("<f4", copy=False)
            model.graph.initializer.add(
                name=value.name, dims=array.shape, data_type=FLOAT32, raw_data=array.tobytes()
            )
            model.graph.input.remove(value)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = ONLY_FATAL
        # Every text has other sizes, so a plan of its memory would not be used again.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.load_model_format", "ONNX")
        self._outputs = [value.name for value in model.graph.output]
        try:
            self._session = runtime.InferenceSession(
                model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
            )
        # The errors of ONNX Runtime have no other common base.
        except Exception as error:
            raise GraphError(error) from error

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        try:
            return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))
        except Exception as error:
            raise GraphError(error) from error
