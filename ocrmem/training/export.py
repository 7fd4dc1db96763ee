"""Trained networks as ONNX files that take bytes and return embeddings and logits."""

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
from torch import Tensor, nn
from torch.nn import functional

from ocrmem.training.networks import GlyphNetwork, LineNetwork

SHIFTS = ((0, 0), (1, 1), (-1, 0), (0, -1))
SOFTENING = 4  # keeps unlikely letters in the embedding, for context to choose among


class GlyphExport(nn.Module):
    """Averages slightly shifted views, which evens out the network's strides.

    Each embedding is then drawn halfway to the typical ones of the letters that it may be. Tighter
    clusters let the kernel rule skip far more windows, for little loss.
    """

    def __init__(self, network: GlyphNetwork, views: int) -> None:
        super().__init__()
        self.network, self.shifts, self.temperature = network, SHIFTS[:views], 1.0
        self.typical = nn.Parameter(torch.zeros_like(network.head.weight))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        framed = functional.pad(pixels[:, None].float() / 255, (1, 1, 1, 1))
        views = torch.cat([framed[..., 1 - y : 29 - y, 1 - x : 29 - x] for y, x in self.shifts])
        features = self.network.body(views).unflatten(0, (len(self.shifts), -1)).mean(0)
        logits = self.network.head(features) / self.temperature
        expected = (logits / SOFTENING).softmax(1) @ self.typical
        return functional.normalize(features) + functional.normalize(expected), logits


class LineExport(nn.Module):
    """`projection` is a linear map from the network's features to the model's embedding."""

    def __init__(self, network: LineNetwork, projection: nn.Module) -> None:
        super().__init__()
        self.network, self.projection = network, projection

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features, logits = self.network(pixels[:, None].float() / 255)
        return self.projection(features), logits


def to_onnx(module: nn.Module, example: np.ndarray, free_axis: int) -> bytes:
    module = module.eval().to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            (torch.from_numpy(example),),
            input_names=["pixels"],
            output_names=["embeddings", "logits"],
            dynamic_shapes=[{free_axis: torch.export.Dim.DYNAMIC}],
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
    try:
        with tempfile.TemporaryDirectory() as scratch:
            source, target = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
            source.write_bytes(onnx_file)
            quantization.quantize_static(
                source,
                target,
                _Examples(examples),
                op_types_to_quantize=["Conv", "Relu", "Add"],
                nodes_to_exclude=_after_convolutions(onnx.load(source)),
                per_channel=True,
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                extra_options={"CalibMovingAverage": True},
            )
            return _without_notes(onnx.load(target))
    finally:
        logging.disable(logging.NOTSET)


def _after_convolutions(model: onnx.ModelProto) -> list[str]:
    return [node.name for node in model.graph.node if node.output[0] in ("embeddings", "logits")]
