"""EMNIST Letters, from wherever the user keeps it."""

import os
import struct
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ocrmem.errors import InputError
from ocrmem.files import StrPath, naming, read_bytes, unpack

Split = Literal["train", "validation", "test"]
FOLDERS = ("", "emnist", "gzip", "raw", "EMNIST/raw", "emnist/gzip", "EMNIST")
ARCHIVES = ("gzip.zip", "emnist.zip")
VALIDATION_SHARE = 6  # the last sixth of the official training rows is balanced


@dataclass(frozen=True)
class Letters:
    """Upright `(n, 28, 28)` uint8 images with bright ink, and their labels, 0 to 25."""

    images: np.ndarray
    labels: np.ndarray

    def take(self, rows: np.ndarray) -> "Letters":
        return Letters(self.images[rows], self.labels[rows])


def data_folder(data: StrPath | None) -> Path | None:
    given = data or os.environ.get("OCRMEM_DATA")
    return Path(given).expanduser() if given else None


def load_emnist(split: Split, data: StrPath | None = None) -> Letters:
    """Load one split from `data`, else `OCRMEM_DATA`, else a cached or downloaded archive."""
    source = _locate(data_folder(data))
    stem = f"emnist-letters-{'test' if split == 'test' else 'train'}"
    images = _read_idx(source, f"{stem}-images-idx3-ubyte")
    labels = _read_idx(source, f"{stem}-labels-idx1-ubyte").astype(np.int64) - 1
    if images.shape != (len(labels), 28, 28) or not np.isin(labels, range(26)).all():
        raise InputError(f"{source}: these are not the images and labels of EMNIST Letters")
    cut = len(labels) - len(labels) // VALIDATION_SHARE
    rows = {"train": slice(cut), "validation": slice(cut, None), "test": slice(None)}[split]
    return Letters(np.ascontiguousarray(images[rows].transpose(0, 2, 1)), labels[rows])


def _locate(given: Path | None) -> Path:
    if given is None:
        from ocrmem.datasets.download import download_emnist

        cached = Path.home() / ".cache" / "emnist" / "emnist.zip"
        # That package's dead link leaves a web page under this name.
        return cached if zipfile.is_zipfile(cached) else download_emnist()
    if given.is_file():
        return given
    folders = [given / name for name in FOLDERS]
    with_files = (folder for folder in folders if any(folder.glob("emnist-letters-*-ubyte*")))
    archives = (folder / name for folder in folders for name in ARCHIVES)
    if found := next(with_files, None) or next(filter(Path.is_file, archives), None):
        return found
    raise InputError(
        f"{given}: no EMNIST Letters files here; name their folder or zip, "
        "or leave out --data and OCRMEM_DATA to download them"
    )


def _read_idx(source: Path, name: str) -> np.ndarray:
    with naming(source / name):
        content = _read_member(source, name)
        try:
            axes = content[3]
            shape = struct.unpack_from(f">{axes}I", content, 4)
            return np.frombuffer(content, np.uint8, offset=4 + 4 * axes).reshape(shape)
        except (IndexError, ValueError, struct.error):
            raise InputError("not a whole IDX file; fetch it again") from None


def _read_member(source: Path, name: str) -> bytes:
    if source.is_dir():
        return read_bytes(source / name if (source / name).exists() else source / f"{name}.gz")
    try:
        with zipfile.ZipFile(source) as archive:
            return unpack(archive.read(f"gzip/{name}.gz"))
    except (zipfile.BadZipFile, KeyError, zlib.error):
        raise InputError("not in a whole copy of the EMNIST zip; fetch it again") from None
