"""``python -m workings`` is the same as ``workings``."""

import sys

from workings.cli.app import main

if __name__ == "__main__":
    sys.exit(main())
