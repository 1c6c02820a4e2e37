"""Compile loops with numba, importing it only when the first one runs."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from nnsim.core.blas import one_blas_thread

# Kernels work in arrays that they are given. With nothing to allocate, reference counting (_nrt) is waste.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy", "_nrt": False}
_parts: list[Callable[..., Any]] = []
_registered: set[Callable[..., Any]] = set()
_lock = threading.Lock()

u = np.uint64
"""Unsigned indices spare numba the test for a negative one, which lets it vectorise."""


def part[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call this function. Called from Python, it stays plain Python."""
    _parts.append(function)
    return function


class Kernel:
    """A function that Python calls: compiled on first use, and cached on disk under `name`."""

    def __init__(self, function: Callable[..., Any], name: str, uses_blas: bool = True) -> None:
        self._function, self._name = function, name
        self._limit = one_blas_thread if uses_blas else nullcontext
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._compiled is None:
            with _lock:
                self._compiled = self._compiled or _compile(self._function, self._name)
        with self._limit():
            return self._compiled(*arguments)


class Routine:
    """A large function that kernels `call` by its address. It takes one tuple, and returns a float.

    numba compiles a part anew into each function that leads to it. A routine is compiled once for all kernels.
    """

    def __init__(self, function: Callable[[Any], float]) -> None:
        self._function = function
        self._compiled: Any = None

    def address(self, example: tuple[Any, ...]) -> int:
        """Every call has to pass the same types as the example."""
        if self._compiled is None:
            with _lock:
                self._compiled = self._compiled or _compile_routine(self._function, example)
        return int(self._compiled.address)


def call(address: int, arguments: tuple[Any, ...]) -> float:
    raise NotImplementedError("Only a kernel can call a routine.")


def _compile(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    import numba

    from nnsim.core.kernel_cache import enable_caching

    compiled: Callable[..., Any] = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(_named(function, name))
    enable_caching(compiled, function)
    return compiled


def _compile_routine(function: Callable[[Any], float], example: tuple[Any, ...]) -> Any:
    """Do what `numba.cfunc` does, which compiles before its cache can be replaced."""
    import numba
    from numba.core.ccallback import CFunc

    from nnsim.core.kernel_cache import enable_caching

    signature = (numba.typeof(example),), numba.float64
    compiled = CFunc(_named(function, function.__module__), signature, locals={}, options=dict(_OPTIONS))
    enable_caching(compiled, function)
    compiled.compile()
    return compiled


def _named[Function: Callable[..., Any]](function: Function, name: str) -> Function:
    """Tell numba of the parts. It notices a change in the function's own file only, so the name gets their digest."""
    from numba.extending import register_jitable

    from nnsim.core import vector_code

    for each in _parts:
        if each not in _registered:
            register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(each)
            _registered.add(each)
    sources = sorted({inspect.getfile(each) for each in _parts} | {vector_code.__file__})
    digest = hashlib.sha256(b"".join(Path(source).read_bytes() for source in sources)).hexdigest()
    function.__qualname__ = f"{name.replace('.', '_')}_{digest[:12]}"
    return function
