"""The same as `ocrmem evaluate`."""

import sys

from ocrmem.cli import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
