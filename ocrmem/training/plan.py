"""What one `ocrmem train` is asked to do."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrmem.errors import InputError

PARTS = ("glyph", "line", "finder")
STEPS = {"glyph": 8000, "line": 17_000, "finder": 12_000, "fine-tune": 400}
QUICK_STEPS = {"glyph": 300, "line": 300, "finder": 300, "fine-tune": 150}


@dataclass(frozen=True)
class Plan:
    out: Path
    base: Path | None = None  # the model whose other parts are kept
    only: Sequence[str] = ()
    language_only: bool = False
    fine_tune: bool = False
    keep: float = 0  # the share of the old weights in a fine-tuned network
    quick: bool = False
    labels: Sequence[Path] = ()
    fonts: Sequence[Path] = ()
    backgrounds: Sequence[Path] = ()
    corpus: Sequence[Path] = ()
    data: Path | None = None
    glyph_steps: int | None = None
    line_steps: int | None = None
    finder_steps: int | None = None

    @property
    def parts(self) -> list[str]:
        """The networks to train."""
        if self.language_only:
            return []
        if self.only or self.fine_tune:
            return [part for part in PARTS if part in (self.only or ["line"])]
        return ["glyph", "line"] if self.labels or self.fonts else ["glyph"]

    def check(self) -> None:
        """Raises InputError if a network lacks its data, or an option would go unused."""
        if unknown := sorted(set(self.only) - set(PARTS)):
            raise InputError(f"--only takes {', '.join(PARTS)}; got {unknown[0]}")
        parts, given = set(self.parts), self.labels or self.fonts
        if self.language_only and (given or self.only or self.fine_tune):
            raise InputError("--language-only trains no network, so it takes only --corpus")
        if self.keep and not self.fine_tune:
            raise InputError("--keep is for --fine-tune")
        if parts - {"glyph"} and not given:
            raise InputError("give the writing to learn from with --labels")
        for option, used, users in (
            ("--labels", given, {"line", "finder"}),
            ("--fine-tune", self.fine_tune, {"line"}),
            ("--backgrounds", self.backgrounds, {"line", "finder"}),
            *((f"--{part}-steps", getattr(self, f"{part}_steps"), {part}) for part in PARTS),
        ):
            if used and not parts & users:
                raise InputError(f"{option} is for the {min(users)} network, which this run keeps")

    def steps(self, part: str) -> int:
        name = "fine-tune" if part == "line" and self.fine_tune else part
        return getattr(self, f"{part}_steps") or (QUICK_STEPS if self.quick else STEPS)[name]

    def checkpoint(self, name: str, steps: int, data: bytes) -> Path:
        """Named by the run's length and data, so that a different run never resumes it."""
        return self.out / ".checkpoints" / f"{steps}-{zlib.crc32(data):08x}" / f"{name}.pt"

    def command(self) -> str:
        """For the model card: with the names of the files, but not their folders."""
        flags = {"--language-only": self.language_only, "--fine-tune": self.fine_tune}
        words = [flag for flag, given in (flags | {"--quick": self.quick}).items() if given]
        words += [f"--keep {self.keep:g}"] if self.keep else []
        words += [f"--only {part}" for part in self.only]
        steps = {part: getattr(self, f"{part}_steps") for part in PARTS}
        words += [f"--{part}-steps {count}" for part, count in steps.items() if count]
        for option in ("labels", "fonts", "backgrounds", "corpus"):
            words += [f"--{option} {path.name}" for path in getattr(self, option)]
        return " ".join(["ocrmem train", *words])
