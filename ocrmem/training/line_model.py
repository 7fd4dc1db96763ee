"""From a trained line network to its share of a model: weights, export and kernel pool."""

import random
from itertools import islice

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from ocrmem.errors import InputError
from ocrmem.language.alphabet import Alphabet
from ocrmem.layout.strips import Geometry
from ocrmem.network import Network
from ocrmem.reading.model_folder import WEIGHTS, ModelFolder
from ocrmem.recognition.frames import align_label, strip_frames
from ocrmem.training.export import to_int8, to_onnx
from ocrmem.training.language import put_line_kernel
from ocrmem.training.line_network import LineNetwork
from ocrmem.training.material.supply import Supply
from ocrmem.training.samples import Sample, samples

EMBEDDING_SIZE = 64
OUTPUTS = ("embeddings", "logits", "upside_down")


class LineExport(nn.Module):
    """`projection` is a linear map from the network's features to the model's embedding."""

    def __init__(self, network: LineNetwork, projection: nn.Module) -> None:
        super().__init__()
        self.network, self.projection = network, projection

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features, logits, upside_down = self.network(pixels[:, None].float() / 255)
        return self.projection(features), logits, upside_down


def stored_network(folder: ModelFolder) -> LineNetwork:
    """The folder's line network, ready to be trained further."""
    if WEIGHTS not in folder.files:
        raise InputError("a model of format 1 cannot be fine-tuned; start from the shipped model")
    weights = {name: torch.from_numpy(array) for name, array in folder.arrays(WEIGHTS).items()}
    outputs, size = weights["head.weight"].shape
    network = LineNetwork(outputs - 1, size)
    network.load_state_dict(weights)
    return network


def blend(network: nn.Module, other: nn.Module, share: float) -> None:
    """Move the weights this share of the way to those of `other`, from which they were trained."""
    for own, old in zip(network.state_dict().values(), other.state_dict().values(), strict=True):
        if own.is_floating_point():
            own.lerp_(old, share)


def add_line_model(
    folder: ModelFolder,
    network: LineNetwork,
    geometry: Geometry,
    supplies: tuple[Supply, Supply],
    strips: int,
) -> None:
    """`supplies` are for training and validation. This many `strips` give the kernel's glyphs."""
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    folder.put_arrays(
        WEIGHTS, {n: w.astype(np.float16) if w.ndim > 1 else w for n, w in weights.items()}
    )
    seen, unseen = (
        _upright(supply, geometry, count)
        for supply, count in zip(supplies, (strips // 2, strips), strict=True)
    )
    examples = [sample.pixels[None] for sample in seen[:200]]
    widest = max(examples, key=np.size)

    def exported(projection: nn.Module) -> bytes:
        return to_int8(to_onnx(LineExport(network, projection), widest, 2, OUTPUTS), examples)

    features, _, labels = _glyphs(Network(exported(nn.Identity())), seen)
    folder.files["lines.onnx"] = exported(_discriminant(features, labels))
    folder.settings["line"] |= {"geometry": msgspec.to_builtins(geometry), "skipped": "struck"}
    # The kernel rule's glyphs must be as doubtful as a user's, so they come from unseen writers.
    _, scores, labels = _glyphs(Network(folder.files["lines.onnx"]), unseen)
    cut = 3 * len(labels) // 4
    put_line_kernel(folder, (scores[:cut], labels[:cut]), (scores[cut:], labels[cut:]), strips)


def _upright(supply: Supply, geometry: Geometry, count: int) -> list[Sample]:
    made = samples(list(supply.sources.values()), geometry, random.Random(0))
    return list(islice((sample for sample in made if not sample.upside_down), count))


def _glyphs(network: Network, strips: list[Sample]) -> tuple[np.ndarray, ...]:
    """Where the network places each labelled character: its features, log chances and symbol."""
    alphabet, found = Alphabet(), []
    for sample in strips:
        frames = strip_frames(sample.pixels, network, alphabet)
        states = alphabet.states(alphabet.spellable(sample.label))
        peaks, fit = align_label(frames.chances, states)
        if fit > -np.inf:
            is_glyph = states < len(alphabet.symbols)
            glyphs = frames.take(peaks[is_glyph])
            found.append(
                (glyphs.embeddings, np.log(glyphs.chances[:, :-2] + 1e-30), states[is_glyph])
            )
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def _discriminant(features: np.ndarray, labels: np.ndarray) -> nn.Linear:
    """Fisher's projection: the directions in which letters differ most for their own spread."""
    features = features.astype(np.float64)
    classes, index = np.unique(labels, return_inverse=True)
    means = np.array([features[labels == label].mean(0) for label in classes])
    within = np.cov(features - means[index], rowvar=False)
    spreads, axes = np.linalg.eigh(within + 0.05 * np.diag(within).mean() * np.eye(len(within)))
    whitening = axes / np.sqrt(spreads)
    directions = np.linalg.eigh(np.cov(features @ whitening, rowvar=False))[1][:, -EMBEDDING_SIZE:]
    matrix = whitening @ directions
    projection = nn.Linear(*matrix.shape)
    projection.weight.data = torch.tensor(matrix.T, dtype=torch.float32)
    projection.bias.data = torch.tensor(-features.mean(0) @ matrix, dtype=torch.float32)
    return projection
