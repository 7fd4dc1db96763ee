"""Training the network that reads cut-out EMNIST glyphs."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ocrmem.datasets.emnist import Letters
from ocrmem.training.glyph_network import GlyphNetwork
from ocrmem.training.loop import DEVICE, fit, mixed_precision

BATCH = 256


def distort(images: Tensor, strength: float) -> Tensor:
    """A small random affine map and a smooth bend for each image."""
    n = len(images)
    spread = torch.tensor([[0.08, 0.13, 0.06], [0.08, 0.08, 0.06]], device=images.device)
    maps = torch.eye(2, 3, device=images.device) + strength * spread * images.new(n, 2, 3).normal_()
    bend = functional.interpolate(
        images.new(n, 2, 4, 4).normal_(0, 0.05 * strength), 28, mode="bilinear", align_corners=True
    )
    grid = functional.affine_grid(maps, list(images.shape), align_corners=False)
    return functional.grid_sample(images, grid + bend.permute(0, 2, 3, 1), align_corners=False)


def train_glyph_network(letters: Letters, steps: int, checkpoint: Path) -> GlyphNetwork:
    """Train for `steps` batches, going on from `checkpoint` if it exists."""
    torch.manual_seed(0)
    network = GlyphNetwork()
    images = torch.from_numpy(letters.images).to(DEVICE)
    labels = torch.from_numpy(letters.labels).to(DEVICE)

    def batches_from(step: int) -> Iterator[Tensor]:
        per_epoch = max(len(labels) // BATCH, 1)
        for epoch in count(step // per_epoch):
            order = torch.randperm(len(labels), generator=torch.Generator().manual_seed(epoch))
            yield from order.split(BATCH)[max(step - epoch * per_epoch, 0) : per_epoch]

    def loss_of(rows: Tensor, done: float) -> Tensor:
        # Test glyphs are undistorted, so the distortion fades towards the end.
        batch = distort(images[rows, None] / 255, min(1, 0.3 + 3 * (1 - done)))
        with mixed_precision():
            _, logits = network(batch)
        return functional.cross_entropy(logits.float(), labels[rows])

    fit(network, batches_from, loss_of, steps, checkpoint, rate=3e-3, decay=0.2)
    return network
