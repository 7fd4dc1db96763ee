"""The network that reads cut-out EMNIST glyphs."""

from torch import Tensor, nn

from ocrmem.training.layers import convolution

EMBEDDING_SIZE = 64


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = convolution(width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)


class GlyphNetwork(nn.Module):
    """`(n, 1, 28, 28)` images in [0, 1] to one embedding and 26 logits each."""

    def __init__(self, width: int = 24) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(1, width),
            convolution(width, 2 * width, stride=2),
            _Residual(2 * width),
            _Residual(2 * width),
            convolution(2 * width, 4 * width),
            nn.MaxPool2d(2),
            _Residual(4 * width),
            _Residual(4 * width),
            nn.MaxPool2d(3, 2),
            convolution(4 * width, 256, 3, 1, 0),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(256, EMBEDDING_SIZE, bias=False),
            nn.BatchNorm1d(EMBEDDING_SIZE),
        )
        self.head = nn.Linear(EMBEDDING_SIZE, 26)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        embeddings = self.body(images)
        return embeddings, self.head(embeddings)
