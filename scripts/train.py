"""The same as `ocrmem train`."""

import sys

from ocrmem.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
