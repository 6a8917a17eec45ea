"""Makes `get_runner("fud3")` work in a project that imports nothing of ours.

cocotb has no plug-ins for simulators. So a `.pth` file runs `on_import` when Python starts, and this module must be
quick to load: it imports nothing until cocotb's runners are imported.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

RUNNERS = "cocotb_tools.runner"


def on_import() -> None:
    """Registers our runner once cocotb's have been imported."""
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != RUNNERS:
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                _register(module)

        spec = PathFinder.find_spec(name, path, target)
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = Loader(name, spec.loader.path)
        return spec


def _register(runners: ModuleType) -> None:
    """Our runner is imported only when it is asked for, so that no other simulator's users depend on it."""

    def make() -> object:
        from fud3.runner import Fud3

        return Fud3()

    names = vars(runners)
    if "SUPPORTED_RUNNERS" in names:
        names["SUPPORTED_RUNNERS"].setdefault("fud3", make)
    elif "get_runner" in names:
        # cocotb 2.0 keeps its table inside this function.
        get_other = names["get_runner"]
        names["get_runner"] = lambda simulator_name: make() if simulator_name == "fud3" else get_other(simulator_name)
