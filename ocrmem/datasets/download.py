"""Fetching the official EMNIST archive into the user's cache."""

import zipfile
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ocrmem.errors import InputError
from ocrmem.progress import progress, say

URL = "https://biometrics.nist.gov/cs_links/EMNIST/gzip.zip"
SHA256 = "fb9bb67e33772a9cc0b895e4ecf36d2cf35be8b709693c3564cea2a019fcda8e"
MEGABYTE = 10**6


def download_emnist(url: str = URL, sha256: str = SHA256, cache: Path | None = None) -> Path:
    """pooch gives a download its name only once the checksum is right."""
    archive = (cache or user_cache_path("ocrmem")) / "gzip.zip"
    if zipfile.is_zipfile(archive):
        return archive
    import pooch
    import requests

    def fetch(source: str, scratch: str, _: Any) -> None:
        with requests.get(source, stream=True, timeout=30) as reply, open(scratch, "wb") as file:
            if not reply.ok:
                raise InputError(f"the server answered {reply.status_code}")
            megabytes = int(reply.headers.get("Content-Length", 0)) // MEGABYTE + 1
            with progress("downloading, MB", megabytes, log=True) as report:
                for block in reply.iter_content(MEGABYTE):
                    file.write(block)
                    report(file.tell() // MEGABYTE)
        if not zipfile.is_zipfile(scratch):
            raise InputError("the server sent a web page or other file in place of the whole zip")

    say(f"EMNIST is not on this machine yet. Downloading {url} to {archive.parent}")
    pooch.get_logger().setLevel("ERROR")
    try:
        return Path(pooch.retrieve(url, sha256, archive.name, archive.parent, downloader=fetch))
    except requests.RequestException:
        cause = "the connection failed or was cut"
    except InputError as error:
        cause = str(error)
    except ValueError:
        cause = "its checksum is wrong"
    raise InputError(
        f"could not download EMNIST: {cause}. "
        f"Try again, or fetch {url} yourself and pass it as --data"
    )
