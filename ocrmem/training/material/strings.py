"""Made-up text to set in glyphs and fonts: prose, names, numbers, addresses and code.

Half of the words are random letters, so that the network reads shapes and leaves the language to
the decoders.
"""

import random
import re
import string
from collections.abc import Callable
from itertools import accumulate

from ocrmem.language.alphabet import ACCENTED, UNKNOWN, Alphabet
from ocrmem.language.counts import Counts
from ocrmem.training.material.labels import STRUCK

# Between English and uniform: common letters get more practice, and no pair is favoured.
LETTER_POOL = string.ascii_lowercase * 2 + "aaeeiioonnrrttsslluuhcdmv"
LENGTHS = (1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 9)
SIGNS = string.punctuation + "£€°"

# In these patterns W is a word, N a number, D a digit, Z a digit that is often 0, and C a capital.
AMOUNTS = (
    "N N N N N.DD N,DD N.DD N.ZZZ N.ZZZ N,ZZZ NZZZ NZZ NZ N.ZZZ,ZZ N,ZZZ.ZZ N.ZZZ.- NZZZZ N.D "
    "$N $N.ZZ $N,ZZZ £N £N.ZZ €N N€ N,ZZ€ N% N.D% N° N°C -N -N.D +N #N (N) N. N) N- DDDDD "
    "NDDD.- NDDDD. NDDD NDDDD NDDD- NZZZ- N.ZZZ- NDD N.DDD NDDD NN N.DDD. N,DDD NDD.- "
    "N.ZZZ= N.DDD.DDD"
)
DETAILS = (
    "1~W 1~W~W. I~W D~W W.~N N~C.~W C.~Nth W,~N C-D D/D 1/1D "
    "DD/DD/DDDD D/DD/DD 1D/1D/DD D/1D N/D N~N~N N~NDD D~D~D~D N,~N N~W W~N N~W~N D1~1D 1DD~11 "
    "DD.DD.DDDD DDDD-DD-DD DD-DD-DD D:DD DD:DD D:Z0pm D:Z0am Nth Nst Nnd "
    "DDD-DDDD (DDD)~DDD-DDDD DDD-DDD-DDDD +DD~DDD~DDDD DDDDDDDDD DD~DD~DD~DD 19DD 20DD N/N NxN "
    "CCDDDD CDCDCD CC-DDD CDD~DCC CCCDDDDC Nkg Ng Nml Ncm C.C. C.~W W@W.com W.W@W.org WN@W.co.uk "
    "www.W.com https://W.org/W #W @W N+N=N N-N=N N*N=N N~+~N~=~N N<N N>N"
)
CODE = (
    "W~=~N W~=~W W=W+N W~+=~N W~-=~D W_W W_W~=~W(W) def~W(W): def~W_W(W,~W): return~W return~W*W "
    'if~W~==~N: if~W~>~W: elif~W~<=~N: else: while~W~!=~D: for~i~in~range(N): print(W) print("W") '
    "print('W~W') W[i] W[D]~=~W W[-1] W.W() W.W(W) W() W_W() #~W~W W~%~D W~//~D W**D __W__ "
    'int(input("W:~")) len(W) {W:~N} {W} [D,~D] W; W->W W~&&~W W~||~W W|W <W> </W> W\\W "\\n" '
    '`W` W^D x^2 f(x) x~=~y i++ $W import~W W~/~W f"{W}" W~>=~N True False'
    ' W_W W_W W_W_W W_W~=~W W_W.W() W_W(W_W) W_W: _W W_D if~__W__~==~"__W__": W~=~"" W~=~[] W():'
    " def~W(): W()) W(W(W)) W[W] W~=~W~+~W W~==~'W' for~W~in~W_W: #W_W"
)
DRESSINGS = (
    'W, W, W, W, W, W. W. W. W. W. W: W; W? W! W- W\'s W\'t "W W" "W" \'W W\' (W W) (W) [W] W." '
    'W," W... W-W W-W W/W W_W -~W W~- W~& W.W W(W) *W'
)


class Strings:
    def __init__(self, counts: Counts) -> None:
        self.english = [word for word in counts if word.isalpha() and word.isascii()]
        self.weights = list(accumulate(counts[word] ** 0.65 for word in self.english))
        forms = Alphabet().forms
        self.accents = {c: [f for f in forms[c] if f in ACCENTED and f.islower()] for c in forms}

    def line(self, rng: random.Random) -> str:
        kinds = (
            self.prose,
            self.capitals,
            self.amount,
            self.details,
            self.code,
            self.signs,
            self.lone,
        )
        return rng.choices(kinds, [23, 15, 30, 13, 14, 4, 30])[0](rng)

    def word(self, rng: random.Random) -> str:
        if self.english and rng.random() < 0.5:
            return rng.choices(self.english, cum_weights=self.weights)[0]
        return "".join(rng.choices(LETTER_POOL, k=rng.choice(LENGTHS)))

    def prose(self, rng: random.Random) -> str:
        accents, case = rng.choice([0, 0, 0, 0.5]), rng.choice([str] * 5 + [str.upper, str.title])

        def word() -> str:
            text = self._accented(self.word(rng), accents, rng)
            if rng.random() < 0.03:
                return "".join(rng.choice([c.upper(), c]) for c in text)
            return case(text.capitalize() if rng.random() < 0.2 else text)

        return sentence(word, rng.choice([1, 1, 2, 3, 4]), rng)

    def capitals(self, rng: random.Random) -> str:
        """As in the boxes of a form, where some people slip into small letters."""
        words = [self._accented(self.word(rng), 0.03, rng) for _ in range(rng.choice([1, 1, 1, 2]))]
        corrected = f"{STRUCK}{self.word(rng)} " if rng.random() < 0.04 else ""
        text, small = corrected + rng.choice("  -").join(words), rng.choice([0, 0, 0, 0, 0.3, 1])
        return "".join(c if rng.random() < small else c.upper() for c in text)

    def amount(self, rng: random.Random) -> str:
        corrected = rng.choice([f"{STRUCK}N", f"{STRUCK}NDD"]) if rng.random() < 0.1 else ""
        amounts = self._filled(AMOUNTS, rng.choice([1, 1, 1, 2]), rng)
        return f"{fill(corrected, str, rng)} {amounts}".strip()

    def details(self, rng: random.Random) -> str:
        return self._filled(DETAILS, rng.choice([1, 1, 2]), rng)

    def code(self, rng: random.Random) -> str:
        return self._filled(CODE, rng.choice([1, 1, 2]), rng)

    def lone(self, rng: random.Random) -> str:
        return rng.choice(string.ascii_letters * 2 + string.digits * 3 + "?&#@$%£€+")

    def signs(self, rng: random.Random) -> str:
        pool = (
            SIGNS * 2 + string.ascii_letters + string.digits * 2 + ACCENTED + UNKNOWN * 4 + " " * 9
        )
        return " ".join(("".join(rng.choices(pool, k=8)) + self.word(rng)[:3]).split())

    def _filled(self, patterns: str, count: int, rng: random.Random) -> str:
        chosen = " ".join(rng.choices(patterns.split(), k=count))
        return fill(chosen, lambda: self.word(rng)[:7], rng)

    def _accented(self, word: str, chance: float, rng: random.Random) -> str:
        return "".join(
            rng.choice(self.accents[c]) if self.accents[c] and rng.random() < chance else c
            for c in word
        )


def sentence(word: Callable[[], str], count: int, rng: random.Random) -> str:
    """Words with marks and numbers among them. Now and then one is crossed out."""
    patterns = []
    for _ in range(count):
        choices = "W", DRESSINGS, AMOUNTS, CODE, f"{STRUCK}W {STRUCK}W {STRUCK}N", UNKNOWN
        weights = [70, 19, 4, 3, 4, 1] if count > 1 else [92, 7, 0, 0, 0.7, 0.7]
        patterns.append(rng.choice(rng.choices(choices, weights)[0].split()))
    return fill(" ".join(patterns), word, rng)


def fill(pattern: str, word: Callable[[], str], rng: random.Random) -> str:
    """The pattern with its placeholders filled in. `~` stands for a space."""
    makers: dict[str, Callable[[], str]] = {
        "W": word,
        "N": lambda: str(rng.randrange(1, 10 ** rng.choice([1, 2, 2, 3]))),
        "D": lambda: rng.choice(string.digits),
        "Z": lambda: rng.choice(string.digits + "0" * 6),
        "C": lambda: rng.choice(string.ascii_uppercase),
        "~": lambda: " ",
    }
    return re.sub(r"[WNDZ~]|(?<!°)C", lambda match: makers[match[0]](), pattern)
