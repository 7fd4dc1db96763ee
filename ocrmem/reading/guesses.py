"""Decoding the frames of a row into words, before case and boxes are added."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from ocrmem.network import Glyphs, unit_length
from ocrmem.reading.rivals import (
    Texts,
    averaged,
    given_case,
    given_formats,
    given_next,
    likeliest,
    rival_texts,
)
from ocrmem.reading.steering import Steering
from ocrmem.recognition.confidence import sigmoid
from ocrmem.recognition.decoders import decode
from ocrmem.recognition.frames import Frames, align_label, find_peaks

SURE_SPACE = 0.95  # the search starts afresh after a space this likely
DOUBTFUL = 0.93  # a reading with a smaller share gets help from the next word
HOPELESS, WORTH_A_LOOK = 0.08, 0.65  # and one with a share between these gets a second look
SURELY_EMPTY = 0.98  # the word model likes no text far better than a lone letter
ALTERNATIVES = 4
ALLOWANCE = 1.0  # how much less likely than the freest reading an allowed letter may be, in logs
UNSEEN = -7.0  # the log probability of a glyph that is there only because a constraint wants it
_DIGIT = re.compile(r"\d")
_MARKS = re.compile(r"[^\w ]|_")

Look = Callable[[int, int], Iterable[Frames]]  # a span of frames to other views of its ink


@dataclass
class Guess:
    """One word in folded symbols."""

    text: str
    peaks: list[int]  # the frame of each character
    chances: list[float]  # of each character, given all that the decoder saw
    share: float  # the decoder's probability of the word
    rivals: list[tuple[str, float]]
    fit: float  # the log probability that the ink alone spells it
    unmarked: float = 0.0  # what its share would gain if marks did not count
    heeded: float = 1.0  # near 0 if it ignores ink, or has a character that the ink rules out


def guess_words(
    frames: Frames, steering: Steering, look: Look, before: str = "", insist: bool = False
) -> list[Guess]:
    """`before` is the folded text that precedes the row. The fit is judged without the charset.

    With `insist`, a row that most likely holds no text gets its next best reading.
    """
    chances = steering.within_charset(frames)[1]
    if steering.decoder == "word":
        guesses = _from_search(frames, chances, steering, look, before, insist)
    else:
        guesses = _from_glyphs(frames, chances, steering)
    if guesses and (steering.constrained or steering.classes is not None):
        _judge_constrained(guesses, frames, steering)
    return guesses


def _from_search(
    frames: Frames, chances: np.ndarray, steering: Steering, look: Look, before: str, insist: bool
) -> list[Guess]:
    spaces = [] if steering.constrained else np.flatnonzero(chances[:, -2] > SURE_SPACE).tolist()
    spans = [span for span in pairwise([0, *spaces, len(chances)]) if span[1] > span[0] + 1]
    guesses: list[Guess] = []
    gaps: list[tuple[int, float]] = []  # for a span with no text: the next word, and the doubt
    for index, (first, stop) in enumerate(spans):
        texts = alone = rival_texts(chances[first:stop], steering, before)
        share = max(texts.values(), default=1) if steering.search.weight else 1
        # A number has no lexicon to settle it, so it gains most from another look.
        if HOPELESS < share < (DOUBTFUL if _DIGIT.search(likeliest(texts)) else WORTH_A_LOOK):
            views = [texts]
            for view in look(first, stop):
                views.append(rival_texts(steering.within_charset(view)[1], steering, before))
                if likeliest(views[-1]) == likeliest(texts):
                    break
            texts = averaged([texts, *filter(likeliest, views[1:])])  # a view can miss the ink
        if share < DOUBTFUL and index + 1 < len(spans):
            with_next = rival_texts(chances[first : spans[index + 1][1]], steering, before)
            texts = given_next(texts, alone, with_next)
        if len(texts) > 1 and steering.search.weight:
            texts = given_formats(texts, before, chances[stop:], steering)
            texts = given_case(texts, before, frames.take(slice(first, stop)), steering)
        if insist and len(spans) == 1 and texts.get("", 0) < SURELY_EMPTY:
            texts.pop("", None)
        found = _words(texts, frames.chances[first:stop], first, steering)
        before = " ".join([before, *(guess.text for guess in found)])[-64:].strip()
        guesses += found
        if not found:
            gaps.append((len(guesses), sum(p for text, p in texts.items() if _letters(text))))
    for place, doubt in gaps if guesses else []:
        guesses[min(place, len(guesses) - 1)].heeded *= max(1 - doubt, 0)
    return guesses


def _words(texts: Texts, chances: np.ndarray, first: int, steering: Steering) -> list[Guess]:
    best = likeliest(texts)
    if not best:
        return []
    peaks, fit = align_label(chances, steering.alphabet.states(best))
    if fit == -np.inf:  # another view found more letters than these frames have room for
        return _words({t: p for t, p in texts.items() if t != best}, chances, first, steering)
    if steering.constrained:  # the writer may have written something that is not allowed
        shortfall = float(np.log(chances.max(1)).sum()) - fit - ALLOWANCE * (len(best) + 2)
        texts = {text: share * sigmoid(-shortfall) for text, share in texts.items()}
    words, guesses, start = best.split(" "), [], 0
    for index, word in enumerate(words):
        options = Texts()
        for text, share in texts.items():
            rival = _counterpart(text, words, index)
            options[rival] = options.get(rival, 0.0) + share
        at = (peaks[start : start + len(word)] + first).tolist()
        share = options.pop(word)
        rivals = sorted(options.items(), key=lambda option: -option[1])
        each = _letter_chances(word, share, rivals)
        named = [rival for rival in rivals if rival[0]][:ALTERNATIVES]
        letters = _letters(word)
        alike = sum(p for rival, p in rivals if letters and _letters(rival) == letters)
        guesses.append(Guess(word, at, each, share, named, fit * len(word) / len(best), alike))
        start += len(word) + 1
    return guesses


def _letters(text: str) -> str:
    return _MARKS.sub("", text).strip()


def _judge_constrained(guesses: list[Guess], frames: Frames, steering: Steering) -> None:
    """Find the words that obey a charset, pattern or list only by going against the ink."""
    chosen = np.array([peak for guess in guesses for peak in guess.peaks])
    owners = [guess for guess in guesses for _ in guess.peaks]
    states = steering.alphabet.states("".join(guess.text for guess in guesses))
    for guess, chance in zip(owners, frames.chances[chosen, states].tolist(), strict=True):
        guess.heeded *= sigmoid(1.5 * (math.log(chance + 1e-30) - UNSEEN))
    best = frames.chances.argmax(1)
    for peak in find_peaks(frames.chances).tolist():
        nearest = int(np.abs(chosen - peak).argmin())
        between = best[min(peak, chosen[nearest]) : max(peak, chosen[nearest]) + 1]
        if best[peak] < len(steering.alphabet.symbols) and len(set(between[:-1].tolist())) > 1:
            owners[nearest].heeded *= float(frames.chances[peak, -2:].sum())


def _counterpart(text: str, words: list[str], index: int) -> str:
    """What another reading of the same frames has in place of `words[index]`, if that is clear."""
    if len(words) == 1:
        return text
    others = text.split(" ")
    if len(others) == len(words):
        return others[index]
    for extra in (index, index + 1):  # a word that the best reading leaves out counts as a doubt
        if len(others) > len(words) and others[:extra] + others[extra + 1 :] == words:
            return " ".join(others[index : index + 2])
    return words[index] if words[index] in others else ""


def _letter_chances(word: str, share: float, rivals: list[tuple[str, float]]) -> list[float]:
    chances = [share] * len(word)
    for rival, chance in rivals:
        shift = len(rival) - len(word)
        for place, letter in enumerate(word):
            later = max(place + shift, 0)
            if letter in (rival[place : place + 1], rival[later : later + 1]):
                chances[place] += chance
    return chances


def cut_glyphs(frames: Frames, chances: np.ndarray) -> tuple[Glyphs, np.ndarray, np.ndarray]:
    """The glyphs at the peaks, their frames, and the length of each word."""
    peaks = find_peaks(chances)
    spaces = chances[peaks].argmax(1) == chances.shape[1] - 2
    lengths = np.bincount(spaces.cumsum()[~spaces])
    peaks = peaks[~spaces]
    # Training strings favour no letter much, so the network's posteriors serve as likelihoods.
    glyphs = Glyphs(unit_length(frames.embeddings[peaks]), np.log(chances[peaks, :-2] + 1e-30))
    return glyphs, peaks, lengths[lengths > 0]


def glyph_texts(lines: list[Frames], steering: Steering) -> list[str]:
    """The folded text of many lines under a glyph decoder, which takes them best all at once."""
    if not lines:
        return []
    cut, _, lengths = zip(*(cut_glyphs(line, line.chances) for line in lines), strict=True)
    glyphs = Glyphs(*map(np.concatenate, zip(*cut, strict=True)))
    decoder = steering.context, steering.decoder, steering.memory, steering.order
    words = [len(own) for own in lengths if len(own)]
    states = decode(glyphs, np.concatenate(lengths), *decoder, words).states.tolist()
    symbols = (steering.alphabet.symbols[state] for state in states)
    return [" ".join("".join(islice(symbols, n)) for n in own.tolist()) for own in lengths]


def _from_glyphs(frames: Frames, chances: np.ndarray, steering: Steering) -> list[Guess]:
    glyphs, peaks, lengths = cut_glyphs(frames, chances)
    if not len(peaks):
        return []
    states, posteriors = decode(
        glyphs, lengths, steering.context, steering.decoder, steering.memory, steering.order
    )
    if steering.classes is not None:  # kernel decoders see embeddings, which know no charset
        posteriors = (posteriors + 1e-12) * (chances[peaks, :-2] > 0)
        posteriors /= posteriors.sum(1, keepdims=True)
        states = np.where(chances[peaks, states] > 0, states, posteriors.argmax(1))
    symbols, rows, guesses = steering.alphabet.symbols, np.arange(len(states)), []
    chosen = posteriors[rows, states].copy()
    posteriors[rows, states] = 0
    seconds, doubts = posteriors.argmax(1), posteriors.max(1) / np.maximum(chosen, 1e-12)
    for first, stop in pairwise([0, *lengths.cumsum().tolist()]):
        span = slice(first, stop)
        text, share = "".join(symbols[s] for s in states[span]), math.prod(chosen[span].tolist())
        rivals = [
            (
                text[:i] + symbols[seconds[first + i]] + text[i + 1 :],
                share * float(doubts[first + i]),
            )
            for i in (-doubts[span]).argsort()[:ALTERNATIVES].tolist()
            if doubts[first + i] > 1e-4
        ]
        seen = frames.chances[peaks[first] : peaks[stop - 1] + 1]
        fit = align_label(seen, states[span])[1]
        guesses.append(Guess(text, peaks[span].tolist(), chosen[span].tolist(), share, rivals, fit))
    return guesses
