"""fud3 in Edalize's older interface: `default_tool: fud3`, or `fusesoc run --tool fud3`."""

from __future__ import annotations

from typing import Any, ClassVar

from edalize.edatool import Edatool

from fud3.edam import DESCRIPTION, OPTIONS, Simulation


class Fud3(Edatool):  # type: ignore[misc]
    argtypes: ClassVar[list[str]] = ["cmdlinearg", "plusarg", "vlogdefine", "vlogparam"]

    @classmethod
    def get_doc(cls, api_ver: int) -> dict[str, Any]:
        doc: dict[str, Any] = {"description": DESCRIPTION, "members": [], "lists": []}
        for name, option in OPTIONS.items():
            doc["lists" if option.get("list") else "members"].append(
                {"name": name, "type": "String", "desc": option["desc"]}
            )
        return doc

    def configure_main(self) -> None:
        """There is nothing to write: the commands say it all."""

    def build_main(self, target: str | None = None) -> None:
        program, *arguments = self._simulation().build_command()
        self._run_tool(program, arguments)

    def run_main(self) -> None:
        program, *arguments = self._simulation().run_command(self.plusarg, self.cmdlinearg)
        self._run_tool(program, arguments)

    def _simulation(self) -> Simulation:
        return Simulation(
            self.toplevel, self.files, self.vpi_modules, self.tool_options, self.vlogdefine, self.vlogparam
        )
