"""Reading and writing files the same careful way everywhere."""

import gzip
import io
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ocrmem import limits
from ocrmem.errors import InputError

StrPath = str | os.PathLike[str]
GZIP_MAGIC = b"\x1f\x8b"


def shipped(name: str) -> Path:
    """`data` or `models`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: StrPath, content: bytes | str) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of the input in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        raise (error if source is None else InputError(f"{source}: {error}")) from None


def read_bytes(path: StrPath) -> bytes:
    """The content of a file, unpacked if it is gzipped."""
    try:
        with open(path, "rb") as file:
            limits.check(os.fstat(file.fileno()).st_size, limits.FILE_BYTES, "bytes")
            return unpack(file.read())
    except OSError as error:
        raise InputError(str(error.strerror).lower()) from None


def unpack(content: bytes) -> bytes:
    if not content.startswith(GZIP_MAGIC):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("the gzip data is damaged or cut short") from None
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"unpacks to more than the limit of {limits.FILE_BYTES:,} bytes")
    return content


def decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as UTF-8") from None


def read_text(path: StrPath) -> str:
    with naming(path):
        return decode(read_bytes(path))
