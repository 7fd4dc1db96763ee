"""The line network: a strip of writing to a frame for every four columns."""

from torch import Tensor, nn

from ocrmem.training.layers import convolution

FRAME = 4  # columns
LONGEST_STEP = 4  # frames; strips that are this far apart in one row cannot see each other


class LineNetwork(nn.Module):
    """`(n, 1, 32, columns)` strips to features, logits and the log odds of being upside down.

    The first layers see shapes. The later ones compare gaps and sizes along the line, which settles
    spaces and case. `size` is the number of features, and the other widths follow it.
    """

    def __init__(self, classes: int, size: int = 320) -> None:
        super().__init__()
        narrow, middle = size // 4, size // 2
        self.stem = convolution(1, 32, 5, stride=2, padding=2)
        self.layers = nn.ModuleList(
            [
                convolution(32, narrow, stride=2),
                convolution(narrow, narrow),
                convolution(narrow, narrow),
                convolution(narrow, middle, stride=(2, 1)),
                convolution(middle, middle),
                convolution(middle, size, (4, 1), padding=0),
            ]
        )
        for step in (1, 1, 2, LONGEST_STEP, LONGEST_STEP, 1):
            self.layers.append(convolution(size, size, (1, 3), padding=(0, step), step=(1, step)))
        self.head = nn.Linear(size, classes + 1)

    def forward(self, strips: Tensor, used: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """Training lays many strips end to end, and `used` is 0 for the frames between them."""
        x = self.stem(strips)
        if used is not None:
            x = x * used.repeat_interleave(2).to(x.dtype)
        for layer in self.layers:
            y = layer(x) if used is None else layer(x) * used.to(x.dtype)
            x = x + y if x.shape[1] == y.shape[1] else y
        features = x.permute(0, 2, 3, 1).flatten(1, 2)
        outputs = self.head(features)
        return features, outputs[..., :-1], outputs[..., -1]
