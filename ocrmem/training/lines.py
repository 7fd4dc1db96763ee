"""Training the line network with CTC."""

import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ocrmem.layout.strip import FRAME, HEIGHT
from ocrmem.training.loop import DEVICE, fit, mixed_precision
from ocrmem.training.networks import LineNetwork
from ocrmem.training.samples import Sample, Samples

BATCH_COLUMNS = 6144
WIDTH_STEP = 24  # few distinct shapes keep the convolution library's plans cached
WIDEST = 768
GUIDED_SHARE = 0.08  # of the run, in which known glyph places pull CTC's peaks onto the glyphs
UNKNOWN = -100


class Batch(NamedTuple):
    strips: Tensor
    labels: Tensor
    lengths: Tensor
    cased: Tensor
    frame_labels: Tensor


class _Batches(IterableDataset[Batch]):
    """Strips of a similar width go together, so that little time is spent on padding."""

    def __init__(self, samples: Samples, seed: int) -> None:
        self.samples, self.seed = samples, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        rng = random.Random(f"{self.seed} {worker.id if worker else 0}")
        waiting: dict[int, list[Sample]] = {}
        for _ in count():
            sample = self.samples.make(rng)
            columns = sample.pixels.shape[1]
            step = WIDTH_STEP * (1 if columns <= 8 * WIDTH_STEP else 4)
            width = -(-columns // step) * step
            if width <= WIDEST:
                waiting.setdefault(width, []).append(sample)
                if len(waiting[width]) >= BATCH_COLUMNS // width:
                    yield self._collate(waiting.pop(width), width)

    def _collate(self, samples: list[Sample], width: int) -> Batch:
        alphabet = self.samples.alphabet
        strips = np.zeros((len(samples), 1, HEIGHT, width), np.uint8)
        labels = np.zeros((len(samples), max(len(s.label) for s in samples)), np.int64)
        frame_labels = np.full((len(samples), width // FRAME), UNKNOWN)
        for row, sample in enumerate(samples):
            strips[row, 0, :, : sample.pixels.shape[1]] = sample.pixels
            labels[row, : len(sample.label)] = codes = alphabet.encode(sample.label)
            if sample.frames is not None:
                frame_labels[row, sample.frames.astype(int)] = alphabet.folded_class[codes]
        lengths, cased = [len(s.label) for s in samples], [s.cased for s in samples]
        return Batch(*map(torch.as_tensor, (strips, labels, lengths, cased, frame_labels)))


def _ctc(log_probabilities: Tensor, labels: Tensor, lengths: Tensor) -> Tensor:
    strips, frames, classes = log_probabilities.shape
    return functional.ctc_loss(
        log_probabilities.transpose(0, 1),
        labels,
        torch.full((strips,), frames),
        lengths,
        blank=classes - 1,
        reduction="none",
        zero_infinity=True,
    )


def train_line_network(
    samples: Samples, steps: int, checkpoint: Path, start: LineNetwork | None = None
) -> LineNetwork:
    """Train a new network, or go on from `start` more gently and with other samples."""
    torch.manual_seed(0)
    network = start or LineNetwork(samples.alphabet.classes)
    folded_class = torch.from_numpy(samples.alphabet.folded_class).to(DEVICE)
    folding = functional.one_hot(folded_class).float()

    def batches_from(step: int) -> DataLoader[Batch]:
        workers = max(torch.get_num_threads() // 2, 1)
        return DataLoader(
            _Batches(samples, step + steps), None, num_workers=workers, prefetch_factor=8
        )

    def loss_of(batch: Batch, done: float) -> Tensor:
        strips, labels, lengths, cased, frame_labels = (part.to(DEVICE) for part in batch)
        with mixed_precision():
            _, logits = network(strips / 255)
        classes = logits.float().log_softmax(2)
        # Summing both cases lets glyphs of unknown case teach shape, and forgives mislabelled case.
        folded = (classes.exp() @ folding + 1e-20).log()
        loss = _ctc(folded, folded_class[labels], lengths).sum()
        loss = loss + 0.3 * (_ctc(classes, labels, lengths) * cased).sum()
        if done < GUIDED_SHARE and not start:
            guide = functional.nll_loss(folded.transpose(1, 2), frame_labels, reduction="sum")
            loss = loss + 0.5 * (1 - done / GUIDED_SHARE) * guide
        return loss / (BATCH_COLUMNS / 24)

    fit(
        network,
        batches_from,
        loss_of,
        steps,
        checkpoint,
        rate=1.2e-3 if start else 2e-3,
        decay=0.08,
    )
    return network
