import gzip
import hashlib
import http.server
import io
import threading
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ocrmem import InputError
from ocrmem.datasets.download import download_emnist
from ocrmem.datasets.emnist import load_emnist
from ocrmem.language.alphabet import LETTERS
from tests.helpers import glyphs


def zipped(folder):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, f"gzip/{path.name}")
    return content.getvalue()


def as_torchvision(source, root):
    (raw := root / "EMNIST" / "raw").mkdir(parents=True)
    for path in source.glob("emnist-letters-*-ubyte.gz"):
        (raw / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return root


def test_every_layout_gives_upright_images(toy_emnist, tmp_path, monkeypatch):
    (cached := tmp_path / ".cache" / "emnist").mkdir(parents=True)
    (cached / "emnist.zip").write_bytes(zipped(toy_emnist))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("OCRMEM_DATA", raising=False)
    for source in (
        toy_emnist,
        as_torchvision(toy_emnist, tmp_path),
        cached / "emnist.zip",
        cached,
        None,
    ):
        letters = load_emnist("test", source)
        assert_array_equal(letters.images, glyphs(LETTERS * 3, seed=3000))
        assert_array_equal(letters.labels, np.tile(range(26), 3))


def test_matches_torchvision(real_data, tmp_path):
    datasets = pytest.importorskip("torchvision.datasets")
    source = next(real_data.rglob("emnist-letters-test-images*.gz")).parent
    theirs = datasets.EMNIST(as_torchvision(source, tmp_path), "letters", train=False)
    ours = load_emnist("test", real_data)
    assert_array_equal(ours.images, theirs.data.numpy().transpose(0, 2, 1))
    assert_array_equal(ours.labels + 1, theirs.targets.numpy())


def test_missing_and_truncated_files(toy_emnist, tmp_path):
    with pytest.raises(InputError, match="no EMNIST Letters files"):
        load_emnist("test", tmp_path)
    path = next(as_torchvision(toy_emnist, tmp_path).rglob("*test-images*"))
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(InputError, match="not a whole IDX file"):
        load_emnist("test", tmp_path)


@pytest.fixture
def served(toy_emnist):
    archive = zipped(toy_emnist)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = b"<html>Moved</html>" if self.path == "/page" else archive
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:500] if self.path == "/cut" else body)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", hashlib.sha256(archive).hexdigest()
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/page", "web page"), ("/cut", "was cut"), ("/zip", "checksum"), ("/gone", "404")],
)
def test_a_failed_download_leaves_nothing_and_can_be_retried(served, tmp_path, path, cause):
    url, checksum = served
    with pytest.raises(InputError, match=f"{cause}.*--data"):
        download_emnist(url + path, "0" * 64 if path == "/zip" else checksum, tmp_path)
    assert not list(tmp_path.iterdir())
    assert len(load_emnist("test", download_emnist(f"{url}/zip", checksum, tmp_path)).labels) == 78
