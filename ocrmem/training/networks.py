"""The two feature extractors. Each returns (embeddings, logits)."""

from torch import Tensor, nn

EMBEDDING_SIZE = 64
Pair = int | tuple[int, int]


def _layer(inputs: int, outputs: int, size: Pair = 3, stride: Pair = 1, pad: Pair = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, pad, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, branch: nn.Module) -> None:
        super().__init__()
        self.branch = branch

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)


class GlyphNetwork(nn.Module):
    """`(n, 1, 28, 28)` images in [0, 1] to one embedding and 26 logits each."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            _layer(1, 48, 5, 2, 2),
            _layer(48, 64),
            _Residual(_layer(64, 64)),
            nn.MaxPool2d(2),
            _layer(64, 128),
            _Residual(_layer(128, 128)),
            nn.MaxPool2d(3, 2),
            _layer(128, 256, 3, 1, 0),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(256, EMBEDDING_SIZE, bias=False),
            nn.BatchNorm1d(EMBEDDING_SIZE),
        )
        self.head = nn.Linear(EMBEDDING_SIZE, 26)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        embeddings = self.body(images)
        return embeddings, self.head(embeddings)


class LineNetwork(nn.Module):
    """`(n, 1, 32, width)` strips to `(n, width / 4, ...)` frames.

    The wide layers compare gaps and sizes along the line, which settles spaces and case.
    """

    def __init__(self, classes: int, width: int = 192) -> None:
        super().__init__()
        self.shape = nn.Sequential(
            _layer(1, 32, 5, 2, 2),
            _layer(32, 64, 3, 2),
            _Residual(_layer(64, 64)),
            _layer(64, 96, 3, (2, 1)),
            _Residual(_layer(96, 96)),
            _layer(96, width, (4, 1), 1, 0),
            self._along_line(width, 1),
            self._along_line(width, 2),
        )
        self.context = nn.Sequential(*(self._along_line(width, reach) for reach in (4, 9, 1)))
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, classes))

    @staticmethod
    def _along_line(width: int, reach: int) -> nn.Module:
        convolution = nn.Conv2d(width, width, (1, 3), 1, (0, reach), (1, reach), bias=False)
        return _Residual(nn.Sequential(convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)))

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        frames = self.context(self.shape(strips)).permute(0, 2, 3, 1).flatten(1, 2)
        return frames, self.head(frames)
