"""Trained networks as ONNX files that take pictures as bytes."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn


def to_onnx(
    module: nn.Module,
    example: np.ndarray,
    free_axis: int | tuple[int, ...],
    outputs: Sequence[str] = ("embeddings", "logits"),
) -> bytes:
    """The module as a file that takes `pixels` like the example, of any size along `free_axis`."""
    axes = free_axis if isinstance(free_axis, tuple) else (free_axis,)
    module = module.eval().to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            (torch.from_numpy(example),),
            input_names=["pixels"],
            output_names=list(outputs),
            dynamic_shapes=[dict.fromkeys(axes, torch.export.Dim.DYNAMIC)],
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    return _without_notes(program.model_proto)


def _without_notes(model: onnx.ModelProto) -> bytes:
    """The exporter's notes hold stack traces, with paths of the machine that trained."""
    graph: Any = model.graph
    for part in (model, graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return bytes(model.SerializeToString())


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, examples: Sequence[np.ndarray]) -> None:
        self.feeds = iter({"pixels": example} for example in examples)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def to_int8(onnx_file: bytes, examples: Sequence[np.ndarray]) -> bytes:
    """Weights keep to seven bits, because processors without VNNI overflow on eight."""
    logging.disable(logging.WARNING)
    model = onnx.load_from_string(onnx_file)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            source, target = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
            source.write_bytes(onnx_file)
            quantization.quantize_static(
                source,
                target,
                _Examples(examples),
                op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
                nodes_to_exclude=_first_layer(model) + _after_convolutions(model),
                per_channel=True,
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                extra_options={"CalibMovingAverage": True},
            )
            return _without_notes(onnx.load(target))
    finally:
        logging.disable(logging.NOTSET)


def _first_layer(model: onnx.ModelProto) -> list[str]:
    """With a single channel, it runs several times faster in floating point."""
    kinds = [node.op_type for node in model.graph.node]
    return [node.name for node in model.graph.node[: kinds.index("Relu") + 1]]


def _after_convolutions(model: onnx.ModelProto) -> list[str]:
    """The nodes that make the outputs from the last features, which keep their full precision."""
    makers = {output: node for node in model.graph.node for output in node.output}
    names, wanted = [], [output.name for output in model.graph.output]
    while wanted:
        node = makers.pop(wanted.pop(), None)
        if node is not None and node.op_type != "Relu":
            names.append(node.name)
            if node.op_type not in ("Conv", "MatMul", "Gemm"):
                wanted += node.input
    return names
