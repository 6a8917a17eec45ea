"""fud3 for the tools that are written in Python: cocotb, Edalize and FuseSoC."""

import os
import sys


def executable() -> str:
    """The fud3 that was installed with this package, or else the one on PATH."""
    beside = os.path.join(os.path.dirname(sys.executable), "fud3")
    return beside if os.path.isfile(beside) else "fud3"
