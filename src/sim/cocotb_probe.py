"""Tells fud3 where the cocotb of this Python is."""

import json
import os
import sys

import find_libpython
from cocotb_tools import config

libpython = os.environ.get("LIBPYTHON_LOC") or find_libpython.find_libpython()
if not libpython:
    sys.exit("it has no shared library, libpython")
# cocotb 2.0 leaves out the extension, which Icarus Verilog adds.
library = str(config.lib_name_path("vpi", "icarus"))
entry_point = getattr(config, "pygpi_entry_point", None)
installation = {
    "python": sys.executable,
    "libpython": libpython,
    "library": library if os.path.isfile(library) else library + ".vpl",
    "entry_point": entry_point() if entry_point else None,
}
print(json.dumps(installation))
