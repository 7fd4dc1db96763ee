"""Training the line network with CTC."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ocrmem.language.alphabet import Alphabet
from ocrmem.layout.strips import Geometry
from ocrmem.training.line_network import FRAME, LineNetwork
from ocrmem.training.loop import DEVICE, fit, made_ahead, mixed_precision
from ocrmem.training.material.supply import Source
from ocrmem.training.rows import Row, batches, rows
from ocrmem.training.samples import samples

GUIDED_STEPS = 1500  # in which known glyph places pull CTC's peaks onto the glyphs
TEACHER_SIZE, TRUST = 512, 0.7
SWAY, SWAY_FRAMES = 1.1, 3  # the largest deviation in pixels, and how long it keeps its direction


class LineLoss:
    """The `teachers` learn from the labels alone, and the network mostly from their mean answer."""

    def __init__(
        self, network: LineNetwork, alphabet: Alphabet, teachers: Sequence[LineNetwork] = ()
    ) -> None:
        self.networks, self.folded_class = [network, *teachers], _tensor(alphabet.folded_class)
        self.folding = functional.one_hot(self.folded_class).float()

    def __call__(self, batch: list[Row], guidance: float, sway: float = 0) -> Tensor:
        whole = Row(*map(np.concatenate, zip(*batch, strict=True)))
        pixels = swayed(_tensor(whole.pixels).unflatten(0, (len(batch), 1, -1)) / 255, sway)
        used = _tensor(whole.used).view(len(batch), -1)
        with mixed_precision():
            answers = [network(pixels, used)[1:] for network in self.networks]
        own, *taught = cased = [found.flatten(0, 1).float().log_softmax(1) for found, _ in answers]
        loss, *others = (
            self._from_labels(whole, chances, turned, guidance)
            for chances, (_, turned) in zip(cased, answers, strict=True)
        )
        if taught:
            wanted = torch.stack(taught).detach().exp().mean(0)
            upright = _tensor(np.flatnonzero(whole.used)[~whole.upside_down.repeat(whole.sizes)])
            apart = functional.kl_div(own[upright], wanted[upright], reduction="sum")
            loss = loss.lerp(apart, TRUST) + sum(others)
        return loss / (len(whole.used) / 4)

    def _from_labels(self, whole: Row, cased: Tensor, turned: Tensor, guidance: float) -> Tensor:
        folded = (cased.exp() @ self.folding + 1e-20).log()
        firsts = np.flatnonzero(np.diff(whole.used, prepend=0) > 0)
        loss = self._spelling(whole, firsts, cased, folded)
        loss = loss + _which_way_up(whole, turned.flatten().float())
        known = np.flatnonzero(whole.places >= 0)
        frames = firsts.repeat(whole.lengths)[known] + whole.places[known]
        guided = folded[_tensor(frames), self.folded_class[_tensor(whole.labels[known])]]
        return loss - guidance * guided.sum()

    def _spelling(self, whole: Row, firsts: np.ndarray, cased: Tensor, folded: Tensor) -> Tensor:
        # `[t, strip]` is that strip's frame t. What lies past its end is ignored.
        frames = _tensor((firsts + np.arange(whole.sizes.max())[:, None]) % len(cased))
        labels, upright = _tensor(whole.labels), _tensor(~whole.upside_down)

        def ctc(chances: Tensor, wanted: Tensor) -> Tensor:
            lengths = whole.sizes.tolist(), whole.lengths.tolist()
            each = chances.index_select(0, frames.flatten()).unflatten(0, frames.shape)
            return functional.ctc_loss(each, wanted, *lengths, chances.shape[1] - 1, "none", True)

        loss = ctc(folded, self.folded_class[labels])
        # A label's case is not always the one written, so a large disagreement counts for less.
        tolerance = 2 + 0.15 * _tensor(whole.lengths)
        case = (ctc(cased, labels) - loss).clamp(min=0)
        return ((loss + tolerance * torch.log1p(case / tolerance)) * upright).sum()


def swayed(pixels: Tensor, sway: float) -> Tensor:
    """`(n, 1, rows, columns)` with a smooth random bend, so that no row looks the same twice."""
    count, _, height, width = pixels.shape
    knots = torch.randn(count, 2, 3, width // (FRAME * SWAY_FRAMES), device=pixels.device)
    knots *= sway * torch.rand(count, 1, 1, knots.shape[3], device=pixels.device)
    shifts = functional.interpolate(knots, (height, width), mode="bilinear", align_corners=True)
    xs = shifts[:, 0] + torch.arange(width, device=pixels.device)
    ys = shifts[:, 1] + torch.arange(height, device=pixels.device)[:, None]
    grid = torch.stack([xs / (width - 1), ys / (height - 1)], 3) * 2 - 1
    return functional.grid_sample(pixels, grid, "bicubic", align_corners=True).clamp(0, 1)


def _which_way_up(whole: Row, odds: Tensor) -> Tensor:
    owners = _tensor(np.arange(len(whole.sizes)).repeat(whole.sizes))
    used = odds[_tensor(np.flatnonzero(whole.used))]
    means = used.new_zeros(len(whole.sizes)).index_add(0, owners, used) / _tensor(whole.sizes)
    truth = _tensor(whole.upside_down).float()
    return 4 * functional.binary_cross_entropy_with_logits(means, truth, reduction="sum")


def _tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, device=DEVICE)


def train_line_network(
    network: LineNetwork,
    sources: list[Source],
    geometry: Geometry,
    steps: int,
    checkpoint: Path,
    rate: float,
    batch: int = 1,
    teachers: int = 0,
) -> None:
    """Train in place, on `batch` rows a step. A new network is first shown where the glyphs are."""
    wide = [LineNetwork(Alphabet().classes, TEACHER_SIZE) for _ in range(teachers)]
    line_loss = LineLoss(network, Alphabet(), wide)
    is_new = not network.state_dict()["stem.1.num_batches_tracked"]

    def batches_from(step: int) -> Iterator[list[Row]]:
        made = made_ahead(lambda rng: rows(samples(sources, geometry, rng)), f"{steps} {step}")
        return batches(made, batch, random.Random(step))

    def loss_of(some: list[Row], done: float) -> Tensor:
        guidance = 0.5 * max(1 - done * steps / GUIDED_STEPS, 0.04) * is_new
        # A user's strips are not bent, so the bend fades towards the end.
        return line_loss(some, guidance, SWAY * min(1, 0.3 + 4 * (1 - done)) * (batch > 1))

    fit(
        torch.nn.ModuleList(line_loss.networks),
        batches_from,
        loss_of,
        steps,
        checkpoint,
        rate,
        decay=0.06,
    )
