"""An output file that a killed run can go on with.

JSON Lines name their own sources. Other formats keep a journal beside the file until they finish.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import orjson

from ocrmem.errors import InputError
from ocrmem.inputs.sources import Item
from ocrmem.outputs.formats import printable


class Done(NamedTuple):
    """The state after one input."""

    source: str | None = None
    size: int = 0
    pages: int = 0
    failures: int = 0


class OutputFile:
    """A finished file of the same name stays as it is until the new one is whole."""

    def __init__(self, path: Path, format_name: str, resume: bool) -> None:
        self.path, self.format_name = path.resolve(), format_name
        self.journal_path = self.path.with_name(f".{self.path.name}.journal")
        self.writing = self.path.with_name(f".{self.path.name}.partial")
        if self.path.is_dir():
            raise InputError(f"{path}: is a folder")
        self.resuming = resume and (format_name == "json" or self.journal_path.exists())
        if not self.path.is_file() or (self.resuming and not self.writing.exists()):
            self.writing = self.path
        self.resuming &= self.writing.is_file()
        self.done = Done()

    def start(self, items: Iterator[Item]) -> Iterator[Item]:
        """Open the file after the last whole input, and return the items still to be read."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        kept, redo = 0, []
        for done in self._recorded() if self.resuming else ():
            item = next(items, None)
            if item is None or printable(item.source) != done.source:
                raise InputError(f"{self.path}: cannot resume, as its next input was {done.source}")
            if done.size < 0:
                redo.append(item)
            else:
                self.done, kept = done, kept + 1
        self.file = self.writing.open("r+b" if self.resuming else "wb", buffering=0)
        self.journal = None
        if self.resuming:
            self.file.seek(self.file.truncate(self.done.size))
        if self.format_name != "json" and self.writing.is_file():
            self.journal = self.journal_path.open("r+b" if self.resuming else "w+b")
            for _ in range(kept + 1):
                self.journal.readline()
            self.journal.truncate(self.journal.tell())
            if not self.journal.tell():
                self.journal.write(f"{self.format_name}\n".encode())
            self.journal.flush()
        return chain(redo, items)

    def write(self, text: str, done: Done | None = None) -> None:
        content = text.encode()
        while content:
            content = content[self.file.write(content) :]
        if done and self.journal:
            self.journal.write(orjson.dumps([*done._replace(size=self.file.tell())]) + b"\n")
            self.journal.flush()

    def finish(self) -> None:
        with suppress(OSError):  # a pipe or device has nothing to sync
            os.fsync(self.file.fileno())
        self.file.close()
        if self.writing != self.path:
            self.writing.chmod(self.path.stat().st_mode)
            self.writing.replace(self.path)
        if self.journal:
            self.journal.close()
            self.journal_path.unlink()

    def _recorded(self) -> Iterator[Done]:
        try:
            yield from self._json_lines() if self.format_name == "json" else self._journal_lines()
        except (ValueError, LookupError, TypeError):
            raise InputError(
                f"{self.path}: cannot resume, as it is not ocrmem's {self.format_name} output"
            ) from None

    def _journal_lines(self) -> Iterator[Done]:
        size = self.writing.stat().st_size
        with self.journal_path.open("rb") as lines:
            if lines.readline().decode() not in ("", f"{self.format_name}\n"):
                raise ValueError
            for line in lines:
                if not line.endswith(b"\n") or (done := Done(*orjson.loads(line))).size > size:
                    return
                yield done

    def _json_lines(self) -> Iterator[Done]:
        """A file of forms gives several lines, so if the last input is one its size is -1: redo."""
        done, size, is_form = None, 0, False
        with self.writing.open("rb") as lines:
            for line in lines:
                if not line.endswith(b"\n"):
                    if not b'{"source":'.startswith(line[:10]):
                        raise ValueError
                    break
                record, size = orjson.loads(line), size + len(line)
                if done and record.get("page", 1) == 1:
                    yield done
                failures = (done.failures if done else 0) + ("error" in record)
                done, is_form = Done(record["source"], size, 0, failures), "fields" in record
        if done:
            yield done._replace(size=-1) if is_form else done
