"""nnsim: a simulator and reversible debugger for classical neural networks."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "InputError", "Network", "Run", "branch", "close_loop", "cross_validate", "export", "findings", "forecast", "kept",
    "load", "predict", "rebuild", "relabel", "report", "save", "search", "show", "start", "sweep", "train",
]  # fmt: skip

if TYPE_CHECKING:
    from nnsim.api import (
        InputError,
        Network,
        Run,
        branch,
        close_loop,
        cross_validate,
        export,
        findings,
        forecast,
        kept,
        load,
        predict,
        rebuild,
        relabel,
        report,
        save,
        search,
        show,
        start,
        sweep,
        train,
    )
else:
    # Importing them settles the language, which has to wait until the program has read --language.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'nnsim' has no attribute {name!r}")
        return getattr(import_module("nnsim.api"), name)

    def __dir__() -> list[str]:
        return __all__
