"""Running an ONNX network."""

from typing import NamedTuple

import cv2
import numpy as np


class Glyphs(NamedTuple):
    """What every decoder takes, for n glyphs and K states."""

    embeddings: np.ndarray  # (n, d)
    log_likelihoods: np.ndarray  # (n, K): log p(glyph given state), up to a constant in each row

    def take(self, rows: np.ndarray | slice) -> "Glyphs":
        return Glyphs(self.embeddings[rows], self.log_likelihoods[rows])


class Network:
    """Each call runs on the caller's thread alone. Callers use more cores by making more calls."""

    def __init__(self, onnx_file: bytes) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every width of line
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(onnx_file, options, ["CPUExecutionProvider"])

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        """The network's outputs for `(n, height, width)` uint8 pictures."""
        return self._session.run(None, {"pixels": pixels})


def softmax(logits: np.ndarray) -> np.ndarray:
    """For each row."""
    chances = exponentiate(np.subtract(logits, logits.max(1)[:, None], dtype=np.float64, order="C"))
    return np.divide(chances, chances.sum(1, keepdims=True), out=chances)


def exponentiate(matrix: np.ndarray) -> np.ndarray:
    """In place. Without AVX-512, NumPy's `exp` takes five times as long."""
    if matrix.size:
        cv2.exp(matrix, matrix)
    return matrix


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
