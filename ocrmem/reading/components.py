"""The working parts of a model, each built from the folder when it is first needed."""

import io
from collections.abc import Mapping
from functools import cache, cached_property

import msgspec
import numpy as np

from ocrmem.errors import InputError
from ocrmem.language import chain
from ocrmem.language.alphabet import LETTERS, Alphabet
from ocrmem.language.constraints import anything
from ocrmem.language.word_model import Language, Mixture
from ocrmem.layout.strips import Geometry
from ocrmem.memory.long_chain import GramCounts
from ocrmem.network import Network, unit_length
from ocrmem.reading.model_folder import ModelFolder
from ocrmem.recognition.decoders import Context, Kernels
from ocrmem.recognition.glyph_kernel import KernelData
from ocrmem.recognition.search import Search


class Components:
    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
        self.alphabet = Alphabet(folder.settings["alphabet"], folder.settings.get("accented", ""))

    def __reduce__(self) -> tuple[type["Components"], tuple[ModelFolder]]:
        return Components, (self.folder,)  # for worker processes, which build their own

    @cached_property
    def glyph_network(self) -> Network:
        return Network(self.folder.files["glyphs.onnx"])

    @cached_property
    def line_network(self) -> Network:
        return Network(self.folder.files["lines.onnx"])

    @cached_property
    def finder_network(self) -> Network:
        return Network(self.folder.files["finder.onnx"])

    @cached_property
    def geometry(self) -> Geometry:
        return msgspec.convert(self.folder.settings["line"]["geometry"], Geometry)

    @cached_property
    def language(self) -> Language:
        return Language.from_arrays(self.language_arrays())

    def capital_odds(self, word: str) -> int:
        """The log odds that a folded word has a capital within a sentence, or 0 if unknown."""
        symbols = [self.alphabet.symbols.find(character) for character in word]
        return int(self.language.capitals[self.language.trie.node(symbols)])

    def language_arrays(self) -> Mapping[str, np.ndarray]:
        """Each array is unpacked only when it is asked for."""
        return np.load(io.BytesIO(self.folder.files["language.npz"]), allow_pickle=False)

    def transitions(self, kind: str) -> np.ndarray:
        """The chain for cut glyphs (a to z) or for lines (every symbol), with the boundary last."""
        bigrams = self.language_arrays()["bigrams"]
        if kind == "line":
            return chain.line_transitions(bigrams, self.alphabet)
        states = [*range(len(LETTERS)), -1]
        return chain.letter_transitions(bigrams[np.ix_(states, states)])

    @cached_property
    def glyph_context(self) -> Context:
        return self._context("glyph", width=12, floor=1e-6, slip=1e-5)

    @cached_property
    def line_context(self) -> Context:
        return self._context("line", width=24, floor=1e-3, slip=0)

    def _context(self, kind: str, width: int, floor: float, slip: float) -> Context:
        settings, transitions = self.folder.settings[kind], self.transitions(kind)

        def kernel_data() -> KernelData:
            arrays = self.folder.arrays(f"{kind}-kernel.npz")
            return KernelData(
                unit_length(arrays["embeddings"].astype(np.float32)),
                arrays["labels"].astype(int),
                arrays["sequence"],
                arrays["lengths"],
                settings["bandwidth"],
                settings["lag_weights"],
                settings["density_bandwidth"],
                is_softened="is_softened" in arrays,
            )

        return Context(
            chain.word_chain(transitions),
            cache(lambda order: chain.long_chain(self._grams(), order, transitions)),
            Kernels(kernel_data, len(transitions) - 1),
            cache(lambda: self.language.word_model(self.alphabet, Mixture(**settings["mixture"]))),
            anything(self.alphabet),
            Search(float(settings["weight"]), width, floor),
            slip,
        )

    @cached_property
    def longest_order(self) -> int:
        """Of the chains that this model has. A folder of format 1 has only the bigram."""
        return chain.LONGEST_ORDER if "grams" in self.language_arrays() else 1

    def check_order(self, order: int) -> None:
        """Raises InputError if the model lacks the longer chains."""
        if order > self.longest_order:
            raise InputError(
                "this model has a chain of order 1 only; refit it with `ocrmem train "
                "--language-only --model FOLDER --corpus FILE`"
            )

    def _grams(self) -> GramCounts:
        self.check_order(chain.LONGEST_ORDER)
        arrays = self.language_arrays()
        return GramCounts(arrays["grams"], arrays["gram_counts"])
