"""fud3 as a tool of Edalize's flows: `flow: sim`, with `tool: fud3`."""

from __future__ import annotations

import shlex
from typing import Any

from edalize.tools.edatool import Edatool
from edalize.utils import EdaCommands

from fud3.edam import DESCRIPTION, OPTIONS, Simulation, is_source


class Fud3(Edatool):  # type: ignore[misc]
    description = DESCRIPTION
    TOOL_OPTIONS = OPTIONS

    def setup(self, edam: dict[str, Any]) -> None:
        super().setup(edam)
        self.simulation = Simulation(
            self.toplevel, self.files, self.vpi_modules, self.tool_options, self.vlogdefine, self.vlogparam
        )
        self.edam = {**edam, "files": [file for file in self.files if not is_source(file)]}
        # No file has this name, so it is made every time, and fud3's cache decides what that takes.
        target = "fud3-build"
        words = [shlex.quote(word).replace("$", "$$") for word in self.simulation.build_command()]
        self.commands = EdaCommands()
        self.commands.add(words, [target], [file["name"] for file in self.files if is_source(file)])
        self.commands.set_default_target(target)

    def run(self) -> tuple[str, list[str], str]:
        program, *arguments = self.simulation.run_command(self.plusarg, self.cmdlinearg)
        return program, arguments, self.work_root
