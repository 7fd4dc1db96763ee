"""The network that reads cut-out EMNIST glyphs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ocrmem.training.layers import convolution

EMBEDDING_SIZE = 64
SHIFTS = ((0, 0), (1, 1), (-1, 0), (0, -1))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = convolution(width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)


class GlyphNetwork(nn.Module):
    """`(n, 1, 28, 28)` images in [0, 1] to one embedding and 26 logits each."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(1, 48, 5, 2, 2),
            convolution(48, 64),
            _Residual(64),
            nn.MaxPool2d(2),
            convolution(64, 128),
            _Residual(128),
            nn.MaxPool2d(3, 2),
            convolution(128, 256, 3, 1, 0),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(256, EMBEDDING_SIZE, bias=False),
            nn.BatchNorm1d(EMBEDDING_SIZE),
        )
        self.head = nn.Linear(EMBEDDING_SIZE, 26)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        embeddings = self.body(images)
        return embeddings, self.head(embeddings)

    def over_views(self, pixels: Tensor, views: int) -> tuple[Tensor, Tensor]:
        """The mean result on shifted views of `(n, 28, 28)` bytes, which evens out the strides."""
        framed = functional.pad(pixels[:, None].float() / 255, (1, 1, 1, 1))
        shifted = [framed[..., 1 - y : 29 - y, 1 - x : 29 - x] for y, x in SHIFTS[:views]]
        embeddings = self.body(torch.cat(shifted)).unflatten(0, (views, -1)).mean(0)
        return embeddings, self.head(embeddings)
