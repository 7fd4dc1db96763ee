"""Training the line network with CTC."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ocrmem.language.alphabet import Alphabet
from ocrmem.layout.strips import Geometry
from ocrmem.training.line_network import FRAME, LONGEST_STEP, LineNetwork
from ocrmem.training.loop import DEVICE, fit, made_ahead, mixed_precision
from ocrmem.training.material.supply import Source
from ocrmem.training.samples import Sample, samples

BATCH_FRAMES = 2560
GUIDED_STEPS = 1500  # in which known glyph places pull CTC's peaks onto the glyphs


class Batch(NamedTuple):
    """Strips end to end in one row, so that each batch mixes all kinds and has one shape."""

    pixels: np.ndarray
    used: np.ndarray  # (frames,): 0 between the strips
    strips: list[Sample]


def batches(strips: Iterator[Sample]) -> Iterator[Batch]:
    waiting: list[Sample] = []
    while True:
        chosen, left_over, room = [], [], BATCH_FRAMES
        for strip in chain(waiting, strips):
            frames = strip.pixels.shape[1] // FRAME + LONGEST_STEP
            if frames <= room:
                chosen.append(strip)
                room -= frames
            elif frames < BATCH_FRAMES / 2:
                left_over.append(strip)
            if len(chosen) + len(left_over) >= len(waiting) and (room < 40 or len(left_over) > 3):
                break
        waiting = left_over
        pixels = np.zeros((len(chosen[0].pixels), BATCH_FRAMES * FRAME), np.uint8)
        used, first = np.zeros(BATCH_FRAMES, np.float32), 0
        for strip in chosen:
            stop = first + strip.pixels.shape[1] // FRAME
            pixels[:, first * FRAME : stop * FRAME], used[first:stop] = strip.pixels, 1
            first = stop + LONGEST_STEP
        yield Batch(pixels, used, chosen)


class LineLoss:
    def __init__(self, network: LineNetwork, alphabet: Alphabet) -> None:
        self.network, self.alphabet = network, alphabet
        self.folded_class = torch.from_numpy(alphabet.folded_class).to(DEVICE)
        self.folding = functional.one_hot(self.folded_class).float()

    def __call__(self, batch: Batch, guidance: float) -> Tensor:
        pixels, used = (torch.as_tensor(part, device=DEVICE) for part in batch[:2])
        with mixed_precision():
            _, logits, turned = self.network(pixels[None, None] / 255, used)
        cased = logits[0, used > 0].float().log_softmax(1)
        folded = (cased.exp() @ self.folding + 1e-20).log()
        sizes = [strip.pixels.shape[1] // FRAME for strip in batch.strips]
        loss = self._which_way_up(turned[0, used > 0].float().split(sizes), batch.strips)
        for strip, *own in zip(batch.strips, cased.split(sizes), folded.split(sizes), strict=True):
            if not strip.upside_down:
                loss = loss + self._spelling(strip, own[0], own[1], guidance)
        return loss / (BATCH_FRAMES / 4)

    def _spelling(self, strip: Sample, cased: Tensor, folded: Tensor, guidance: float) -> Tensor:
        label = torch.tensor(self.alphabet.encode(strip.label), dtype=torch.long, device=DEVICE)
        loss = _ctc(folded, self.folded_class[label])
        # A label's case is not always the one written, so a large disagreement counts for less.
        tolerance = 2 + 0.15 * len(label)
        case = (_ctc(cased, label) - loss).clamp(min=0)
        loss = loss + tolerance * torch.log1p(case / tolerance)
        if guidance and strip.frames is not None:
            loss = (
                loss - guidance * folded[strip.frames.astype(int), self.folded_class[label]].sum()
            )
        return loss

    @staticmethod
    def _which_way_up(odds: list[Tensor], strips: list[Sample]) -> Tensor:
        means = torch.stack([own.mean() for own in odds])
        truth = torch.tensor([float(strip.upside_down) for strip in strips], device=DEVICE)
        return 4 * functional.binary_cross_entropy_with_logits(means, truth, reduction="sum")


def _ctc(frames: Tensor, label: Tensor) -> Tensor:
    length, letters, blank = (
        torch.tensor(len(frames)),
        torch.tensor(len(label)),
        frames.shape[1] - 1,
    )
    return functional.ctc_loss(frames, label, length, letters, blank, "sum", zero_infinity=True)


def train_line_network(
    network: LineNetwork,
    sources: list[Source],
    geometry: Geometry,
    steps: int,
    checkpoint: Path,
    rate: float,
) -> None:
    """Train in place. A new network is first shown where the glyphs are."""
    line_loss, new = (
        LineLoss(network, Alphabet()),
        not network.state_dict()["stem.1.num_batches_tracked"],
    )

    def batches_from(step: int) -> Iterator[Batch]:
        return made_ahead(lambda rng: batches(samples(sources, geometry, rng)), f"{steps} {step}")

    def loss_of(batch: Batch, done: float) -> Tensor:
        return line_loss(batch, 0.5 * max(1 - done * steps / GUIDED_STEPS, 0.04) * new)

    fit(network, batches_from, loss_of, steps, checkpoint, rate, decay=0.06)
