"""Random strings to train on. Real words would put the language into the network."""

import random
import string

# Between English and uniform: common letters get more practice, and no pair is favoured.
LETTER_POOL = string.ascii_lowercase * 2 + "aaeeiioonnrrttsslluuhcdmv"
LENGTHS = (1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8, 9)


class Strings:
    def __init__(self, characters: str) -> None:
        letters = [c for c in characters if c.islower()]
        self.letters = [c for c in LETTER_POOL if c in letters]
        self.letters += [c for c in letters if c not in LETTER_POOL]
        self.digits = [c for c in characters if c.isdigit()]
        self.marks = [c for c in characters if not c.isalnum() and c != " "]

    def plain(self, length: int, rng: random.Random) -> str:
        return "".join(rng.choices(self.letters, k=length))

    def line(self, rng: random.Random) -> str:
        capitals, numeric = rng.random() < 0.25, rng.choice([0.05, 0.1, 0.6]) * bool(self.digits)
        several = [rng.choice(LENGTHS[:9]) for _ in range(rng.randint(2, 3))]
        lengths = [rng.choice(LENGTHS)] if rng.random() < 0.65 else several
        words = [
            self._number(n, rng) if rng.random() < numeric else self._word(n, rng) for n in lengths
        ]
        return " ".join(words).upper() if capitals else " ".join(words)

    def _word(self, length: int, rng: random.Random) -> str:
        text = self.plain(length, rng)
        if rng.random() < 0.04:
            text = "".join(rng.choice([c.upper(), c]) for c in text)
        return self._marked(text.capitalize() if rng.random() < 0.3 else text, 0.13, rng)

    def _number(self, length: int, rng: random.Random) -> str:
        text = self._marked("".join(rng.choices(self.digits, k=min(length, 7))), 0.4, rng)
        if rng.random() < 0.25:  # a unit, an ordinal or a code
            place = rng.choice([0, len(text), len(text), rng.randint(0, len(text))])
            letters = rng.choice([str.lower, str.upper])(self.plain(rng.randint(1, 3), rng))
            text = text[:place] + letters + text[place:]
        return self._marked(text, 0.15, rng)

    def _marked(self, text: str, chance: float, rng: random.Random) -> str:
        if not self.marks or rng.random() > chance:
            return text
        place = rng.choice([len(text), rng.randint(0, len(text)), rng.randint(1, len(text))])
        return text[:place] + rng.choice(self.marks) + text[place:]
