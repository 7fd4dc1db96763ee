"""Packing strips end to end in rows, so that each batch mixes all kinds and has one shape."""

import math
import random
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ocrmem.language.alphabet import Alphabet
from ocrmem.training.line_network import FRAME, LONGEST_STEP
from ocrmem.training.samples import Sample

ROW_FRAMES = 2560
USES = 6  # of each row, in a batch of that many or more
FEWEST_KEPT, MOST_KEPT = 30, 600  # rows to draw from, for each that a batch uses again


class Row(NamedTuple):
    pixels: np.ndarray
    used: np.ndarray  # (frames,): 0 between the strips, and after the last
    sizes: np.ndarray  # (strips,): the frames of each
    upside_down: np.ndarray  # (strips,)
    lengths: np.ndarray  # (strips,): of each label
    labels: np.ndarray  # (characters,): the network's classes
    places: np.ndarray  # (characters,): the frame of each within its strip, or -1 if unknown


def rows(strips: Iterator[Sample]) -> Iterator[Row]:
    waiting: list[Sample] = []
    alphabet = Alphabet()
    while True:
        chosen, left_over, room = [], [], ROW_FRAMES
        for strip in chain(waiting, strips):
            frames = strip.pixels.shape[1] // FRAME + LONGEST_STEP
            if frames <= room:
                chosen.append(strip)
                room -= frames
            elif frames < ROW_FRAMES / 2:
                left_over.append(strip)
            if len(chosen) + len(left_over) >= len(waiting) and (room < 40 or len(left_over) > 3):
                break
        waiting = left_over
        yield packed(chosen, alphabet)


def packed(strips: list[Sample], alphabet: Alphabet) -> Row:
    """The strips must fit in one row."""
    pixels = np.zeros((len(strips[0].pixels), ROW_FRAMES * FRAME), np.uint8)
    used, first, places = np.zeros(ROW_FRAMES, np.float32), 0, []
    for strip in strips:
        stop = first + strip.pixels.shape[1] // FRAME
        pixels[:, first * FRAME : stop * FRAME], used[first:stop] = strip.pixels, 1
        first = stop + LONGEST_STEP
        known = None if strip.upside_down else strip.frames
        places.append(np.full(len(strip.label), -1) if known is None else known)
    return Row(
        pixels,
        used,
        np.array([strip.pixels.shape[1] // FRAME for strip in strips]),
        np.array([strip.upside_down for strip in strips]),
        np.array([len(strip.label) for strip in strips]),
        np.array(alphabet.encode("".join(strip.label for strip in strips)), np.int64),
        np.concatenate(places).astype(np.int64),
    )


def batches(made: Iterator[Row], size: int, rng: random.Random) -> Iterator[list[Row]]:
    """Most rows of a large batch are earlier ones, as a GPU learns faster than they are made."""
    new = math.ceil(size / USES)
    kept: deque[Row] = deque(maxlen=MOST_KEPT * (size - new))
    while True:
        fresh = list(islice(made, new if len(kept) >= FEWEST_KEPT * (size - new) else size))
        yield fresh + rng.sample(kept, size - len(fresh))
        kept += fresh
