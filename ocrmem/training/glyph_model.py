"""From a trained glyph network to its share of a model: calibration, export and kernel pool."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ocrmem.datasets.emnist import Letters
from ocrmem.datasets.kernel_pools import balanced_rows, choose_settings, packed_pool
from ocrmem.language.word_model import Mixture
from ocrmem.network import Network
from ocrmem.reading.components import Components
from ocrmem.reading.model_folder import ModelFolder
from ocrmem.recognition.cut_glyphs import network_glyphs
from ocrmem.training.export import to_int8, to_onnx
from ocrmem.training.glyph_network import GlyphNetwork
from ocrmem.training.language import put_kernel
from ocrmem.training.loop import mixed_precision

MIXTURE = Mixture(lexicon=0.94, spelling=0.052, letters=0.008, foreign=0.005, pairs=0.8)
VIEWS = 2  # each further one costs as much time as the first, and gains less
SOFTENING = 4  # keeps unlikely letters in the embedding, for context to choose among


class GlyphExport(nn.Module):
    """`(n, 28, 28)` bytes to embeddings and calibrated logits.

    Each embedding is drawn halfway to the typical ones of the letters that it may be. Tighter
    clusters let the kernel rule skip far more windows, for little loss.
    """

    def __init__(self, network: GlyphNetwork) -> None:
        super().__init__()
        self.network, self.temperature = network, 1.0
        self.typical = nn.Parameter(torch.zeros_like(network.head.weight))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features, logits = self.network.over_views(pixels, VIEWS)
        logits = logits / self.temperature
        expected = (logits / SOFTENING).softmax(1) @ self.typical
        return functional.normalize(features) + functional.normalize(expected), logits


def add_glyph_model(
    folder: ModelFolder, network: GlyphNetwork, training: Letters, validation: Letters, quick: bool
) -> float:
    """Put the network, its kernel pool and settings in `folder`. Returns validation accuracy."""
    pool_each, trials = (500, 1500) if quick else (2400, 20_000)
    validation = validation.take(balanced_rows(validation.labels, pool_each))
    module = _calibrated(GlyphExport(network), validation)
    examples = np.array_split(training.images[balanced_rows(training.labels, 20)], 2)
    exported = to_int8(to_onnx(module, validation.images[:3], free_axis=0), examples)
    folder.files["glyphs.onnx"] = exported

    onnx_network, pool = Network(exported), training.take(balanced_rows(training.labels, pool_each))
    embeddings = network_glyphs(onnx_network, pool.images).embeddings
    arrays = put_kernel(folder, "glyph", packed_pool((embeddings, pool.labels)))
    glyphs, transitions = (
        network_glyphs(onnx_network, validation.images),
        Components(folder).transitions,
    )
    held_out = glyphs.embeddings, validation.labels
    folder.settings["glyph"] = choose_settings(arrays, held_out, transitions("glyph"), trials) | {
        "mixture": MIXTURE._asdict(),
        "weight": 1.0,
    }
    return float(np.mean(glyphs.log_likelihoods.argmax(1) == validation.labels))


@torch.no_grad()
def _calibrated(module: GlyphExport, validation: Letters) -> GlyphExport:
    with mixed_precision():
        outputs = [module(batch) for batch in torch.from_numpy(validation.images).split(64)]
    embeddings, logits = (torch.cat(parts).float() for parts in zip(*outputs, strict=True))
    labels = torch.from_numpy(validation.labels)
    temperatures = np.arange(0.5, 2.5, 0.02).tolist()
    module.temperature = min(
        temperatures, key=lambda t: functional.cross_entropy(logits / t, labels)
    )
    module.typical.data = functional.normalize(module.typical.index_add(0, labels, embeddings))
    return module
