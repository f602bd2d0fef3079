"""The `skerry` command, and its other two names."""

import os
import signal
import sys

from . import _core


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os._exit(_core.main([os.fsencode(word) for word in sys.argv]))


if __name__ == "__main__":
    main()
