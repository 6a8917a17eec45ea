"""The runner that cocotb's `get_runner("fud3")` gives."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from cocotb_tools import config
from cocotb_tools.runner import VHDL, Runner

from fud3 import executable


class Fud3(Runner):
    """Takes what the runners of Icarus Verilog and Verilator take. C files go in `build_args`."""

    supported_gpi_interfaces: ClassVar[dict[str, list[str]]] = {"verilog": ["vpi"]}

    @property
    def sim_file(self) -> Path:
        return self.build_dir / "sim.bench"

    def _simulator_in_path(self) -> None:
        if shutil.which(executable()) is None:
            raise SystemExit("ERROR: fud3 executable not found!")

    def _get_include_options(self, includes: Sequence[os.PathLike[str] | str]) -> list[str]:
        return [f"-I{include}" for include in includes]

    def _get_define_options(self, defines: Mapping[str, object]) -> list[str]:
        return [f"-D{name}={value}" for name, value in defines.items()]

    def _get_parameter_options(self, parameters: Mapping[str, object]) -> list[str]:
        return [f"-P{name}={int(value) if isinstance(value, bool) else value}" for name, value in parameters.items()]

    def _use_external_viewer(self) -> bool:
        return True

    def _waves_file(self) -> str:
        return str(self.build_dir / f"{self.sim_hdl_toplevel}.fst")

    def _build_command(self) -> list[list[str]]:
        """It always runs, since fud3's cache knows better than a file's time what has changed."""
        sources = [*self._sources, *self._verilog_sources, *self._vhdl_sources]
        for source in sources:
            if source.tag is VHDL:
                raise ValueError(f"fud3 does not read VHDL, so it cannot compile {source.value}")
        self.sim_file.with_suffix(".bench.so").unlink(missing_ok=True)
        command = [executable(), "sim", "-o", str(self.sim_file)]
        command += ["--timescale", "/".join(self.timescale or ("1ns", "1ps"))]
        if self.hdl_toplevel:
            command += ["--top", self.hdl_toplevel]
        if self.waves:
            command.append("--trace")
        command += self._get_include_options(self.includes)
        command += self._get_define_options(self.defines)
        command += self._get_parameter_options(self.parameters)
        command += [str(argument.value) for argument in self._build_args if argument.tag is not VHDL]
        return [command + [str(source.value) for source in sources]]

    def _test_command(self) -> list[list[str]]:
        if self.pre_cmd is not None:
            raise RuntimeError("fud3 has no `pre_cmd`")
        self.env.setdefault("COCOTB_TRUST_INERTIAL_WRITES", "1")
        command = [executable(), "sim", str(self.sim_file), "-m", str(config.lib_name_path("vpi", "icarus"))]
        library = self.sim_file.with_suffix(".bench.so")
        if library.is_file():
            command.append(str(library))
        if self.waves or self.gui:
            command += ["--wave", self._waves_file()]
        prefix, suffix = (shlex.split(os.environ.get(name, "")) for name in ("SIM_CMD_PREFIX", "SIM_CMD_SUFFIX"))
        return [[*prefix, *command, *self.test_args, *self.plusargs, *suffix]]
