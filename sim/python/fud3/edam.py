"""From Edalize's description of a design, the EDAM, to the commands of `fud3 sim`."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fud3 import executable

DESCRIPTION = "fud3 simulates SystemVerilog, with DPI, VPI, cocotb or a C++ harness that is written for Verilator"

OPTIONS: dict[str, dict[str, Any]] = {
    "mode": {"type": "str", "desc": "`sim` (the default), or `cc` for a C++ harness that is written for Verilator"},
    "timescale": {"type": "str", "desc": "Default timescale"},
    "cocotb": {"type": "str", "desc": "The Python module of the cocotb tests to run"},
    "fud3_options": {"type": "str", "desc": "More flags for compiling", "list": True},
    "run_options": {"type": "str", "desc": "More flags for the run", "list": True},
}

_VERILOG = ("verilogSource", "systemVerilogSource", "vlt")
_C = ("cSource", "cppSource")

File = Mapping[str, Any]


def is_source(file: File) -> bool:
    return str(file.get("file_type", "")).startswith(_VERILOG + _C)


def _text(value: object, quote: str = "") -> str:
    if isinstance(value, bool):
        return str(int(value))
    return f"{quote}{value}{quote}" if isinstance(value, str) else str(value)


@dataclass
class Simulation:
    toplevel: str
    files: Iterable[File]
    vpi_modules: Iterable[File]
    options: Mapping[str, Any]
    defines: Mapping[str, object]
    parameters: Mapping[str, object]

    def __post_init__(self) -> None:
        if self.options.get("mode", "sim") not in ("sim", "cc"):
            raise RuntimeError(f"fud3 has no mode `{self.options['mode']}`; there are `sim` and `cc`")

    @property
    def has_harness(self) -> bool:
        return self.options.get("mode") == "cc"

    def build_command(self) -> list[str]:
        made = ["--cc", "--exe", "--build", "--Mdir", "."] if self.has_harness else ["--compile-only"]
        return [executable(), "sim", *made, *self._source_flags()]

    def run_command(self, plusargs: Mapping[str, object], arguments: Mapping[str, object]) -> list[str]:
        """It names the sources again, and finds in the cache what the build has made of them."""
        words = [f"+{name}={_text(value)}" for name, value in plusargs.items()]
        words += self.options.get("run_options", [])
        if self.has_harness:
            return [f"./V{self.toplevel}", *words, *(f"--{name}={_text(value)}" for name, value in arguments.items())]
        if self.options.get("cocotb"):
            words += ["--cocotb", self.options["cocotb"]]
        return [executable(), "sim", *self._source_flags(), *words]

    def _source_flags(self) -> list[str]:
        flags = [f"--top={top}" for top in self.toplevel.split()]
        timescale = self.options.get("timescale") or self.options.get("cocotb") and "1ns/1ps"
        if timescale:
            flags.append(f"--timescale={timescale}")
        flags += [f"-D{name}={_text(value)}" for name, value in self.defines.items()]
        flags += ["-P" + name + "=" + _text(value, '"') for name, value in self.parameters.items()]
        for file in filter(is_source, self.files):
            folder = file.get("include_path") or os.path.dirname(file["name"]) or "."
            if not file.get("is_include_file"):
                flags.append(file["name"])
            elif file["file_type"].startswith(_C):
                flags += _c_include(folder)
            elif f"-I{folder}" not in flags:
                flags.append(f"-I{folder}")
        for module in self.vpi_modules:
            flags += module.get("src_files", [])
            flags += [word for folder in module.get("include_dirs", []) for word in _c_include(folder)]
            flags += [word for library in module.get("libs", []) for word in ("-LDFLAGS", f"-l{library}")]
        return [*flags, *self.options.get("fud3_options", [])]


def _c_include(folder: str) -> list[str]:
    """The value of `-CFLAGS` is split as a shell would split it."""
    return ["-CFLAGS", shlex.quote(f"-I{folder}")]
