"""Options turned into what the decoders take."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from ocrmem.errors import InputError
from ocrmem.language import constraints
from ocrmem.language.alphabet import Alphabet, plain_marks
from ocrmem.language.chain import weighed, word_chain
from ocrmem.language.counts import split_words
from ocrmem.language.pattern import Pattern
from ocrmem.language.word_lists import spellings, word_list
from ocrmem.language.word_model import favouring
from ocrmem.memory.long_chain import LongChain
from ocrmem.reading.components import Components
from ocrmem.reading.options import Options
from ocrmem.recognition.casing import Caser
from ocrmem.recognition.decoders import check_decoder
from ocrmem.recognition.frames import Frames, fold

STRONGEST_CONTEXT = 4
CONSTRAINED_WIDTH = 64
DROPPING = 0.05  # the odds of leaving out a barred character, against taking it for another
_RANGE = re.compile(r"[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]|[À-ÿ]-[À-ÿ]")


class Steering:
    """With `one_entry`, a word list names the whole text rather than each of its words."""

    def __init__(self, components: Components, options: Options, one_entry: bool = False) -> None:
        _check(options)
        self.alphabet = alphabet = components.alphabet
        components.check_order(options.order)
        self.decoder, self.memory, self.order = options.decoder, options.memory, options.order
        self.context = components.line_context
        if options.context_weight != 1:
            self._weigh(components, options.context_weight)
        if options.words is not None:
            entries = dict.fromkeys(spellings(word_list(options.words) or [], alphabet), 1.0)
            favoured = split_words(entries, alphabet, True)
            model = favouring(self.context.words, favoured, alphabet.symbols)
            self.context = replace(self.context, load_words=lambda: model)
        self.allowed, self.search = self.context.anything, self.context.search
        self.spellings: dict[str, list[str]] = {}
        self.pattern = None if options.pattern is None else Pattern(options.pattern, alphabet)
        if self.pattern:
            self.allowed = self.pattern.automaton
        if options.only_words is not None:
            self.spellings = spellings(word_list(options.only_words) or [], alphabet)
            self.allowed = constraints.listed(self.spellings, alphabet, repeat=not one_entry)
            self.search = self.search._replace(weight=0.0)
        self.constrained = bool(self.pattern or self.spellings)
        if self.constrained:
            self.search = self.search._replace(width=CONSTRAINED_WIDTH, floor=0.0)
        self.classes = None if options.charset is None else _classes(options.charset, alphabet)
        uses_lexicon = self.decoder == "word" and self.search.weight
        self.caser = Caser(alphabet, components.capital_odds if uses_lexicon else lambda _: 0)

    def within_charset(self, frames: Frames) -> tuple[np.ndarray, np.ndarray]:
        """The cased and folded chances. A barred character's goes to those like it, or to none."""
        if self.classes is None:
            return frames.cased, frames.chances
        cased = (frames.cased + 1e-15) * np.append(self.classes, [True, True])
        kept = (frames.chances + 1e-30) * (fold(cased, self.alphabet) > 0)
        heirs = kept * np.append(np.ones(kept.shape[1] - 2), [0, DROPPING])
        barred = (frames.chances - kept).sum(1).clip(0)
        return cased, kept + heirs * (barred / heirs.sum(1))[:, None]

    def _weigh(self, components: Components, weight: float) -> None:
        plain = self.context

        @cache
        def long_chain(order: int) -> LongChain:
            chain = plain.long_chain(order)
            return chain._replace(probabilities=weighed(chain.probabilities, weight))

        self.context = replace(
            plain,
            chain=word_chain(weighed(components.transitions("line"), weight)),
            long_chain=long_chain,
            search=plain.search._replace(weight=plain.search.weight * weight),
        )
        if weight == 0 and self.decoder != "word":
            self.decoder, self.order = "glyph", 1


def check_effects(options: Options) -> None:
    """Raises InputError for an option of the user's that could change nothing beside the others.

    Any memory passes, so that one set of options can be tried on every decoder.
    """
    _check(options)
    decoder, weight = options.decoder, options.context_weight
    if options.profile and decoder.startswith("kernel"):
        raise InputError(f"the decoder `{decoder}` cannot use a profile")
    if weight not in (0, 1) and decoder in ("glyph", "kernel"):
        raise InputError(f"the decoder `{decoder}` has no language to weigh; give 0 or 1")
    if weight not in (0, 1) and options.only_words is not None:
        raise InputError("a list of the only words leaves no context to weigh")
    if options.words is not None and options.only_words is not None:
        raise InputError("give favoured words or a list of the only words, not both")
    if weight == 0 and (options.words is not None or options.order > 1):
        raise InputError("a context weight of 0 leaves no use for favoured words or an order")


def _check(options: Options) -> None:
    check_decoder(options.decoder, options.memory, options.order)
    if not 0 <= options.context_weight <= STRONGEST_CONTEXT:
        raise InputError(f"the context weight must be from 0 to {STRONGEST_CONTEXT}")
    if options.pattern is not None and options.only_words is not None:
        raise InputError("give a pattern or a list of the only words, not both")
    constrained = options.pattern is not None or options.only_words is not None
    if options.decoder != "word" and constrained:
        raise InputError("a pattern or a list of the only words needs the decoder `word`")
    if options.words is not None and not options.decoder.startswith("word"):
        raise InputError("favoured words need the decoder `word` or `word-online`")


def _classes(charset: str, alphabet: Alphabet) -> np.ndarray:
    """Which characters may be read. Ranges such as `a-z` count, and a space is always allowed."""

    def spelt_out(span: re.Match[str]) -> str:
        first, last = span[0][0], span[0][2]
        if first > last:
            raise InputError(f"the charset's range {span[0]} runs backwards")
        return "".join(c for c in alphabet.characters if first <= c <= last and c.isalnum())

    if re.search(r"\\[dws]", charset):
        raise InputError("a charset lists characters, as in A-Z0-9; for \\d or \\w give a pattern")
    listed = _RANGE.sub(spelt_out, plain_marks(charset))
    unknown = sorted(set(listed) - set(alphabet.characters))
    if unknown:
        raise InputError(f"the charset has {unknown[0]!r}, which is not in the model's alphabet")
    if not listed.strip():
        raise InputError("the charset is empty")
    return np.array([character in listed + " " for character in alphabet.characters])
