"""The same as `ocrmem demo`."""

import sys

from ocrmem.cli import main

if __name__ == "__main__":
    main(["demo", *sys.argv[1:]])
