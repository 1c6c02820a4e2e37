import errno
import os

import numba
import pytest

from nnsim.core.compiled import Kernel, Routine, call


def double(value):
    return 2 * value


def add_pair(pair):
    return pair[0] + pair[1]


def call_routine(address, pair):
    return call(address, pair)


CALLER = Kernel(call_routine, "caller", uses_blas=False)


def run_kernel(value=21.0):
    """Run a fresh Kernel, as a new process would, and return whether it came from the cache."""
    kernel = Kernel(double, "double", uses_blas=False)
    result = kernel(value)
    assert (result, type(result)) == (2 * value, type(value))
    return bool(kernel._compiled.stats.cache_hits)


def run_routine():
    routine = Routine(add_pair)
    assert CALLER(routine.address((1.0, 2.0)), (40.0, 2.0)) == 42
    return bool(routine._compiled.cache_hits)


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def fail_writes(monkeypatch, suffix):
    replace = os.replace

    def replace_or_fail(source, destination):
        if destination.endswith(suffix):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(source, destination)

    monkeypatch.setattr(os, "replace", replace_or_fail)


def zero_middle(contents):
    """This leaves a data file a valid pickle, of invalid machine code."""
    start = max(contents.find(b"ELF") + 64, 20)
    return contents[:start] + bytes(200) + contents[start + 200 :]


DAMAGE = {
    "empty": lambda contents: b"",
    "truncated": lambda contents: contents[: len(contents) // 2],
    "garbage": lambda contents: bytes(range(256)) * 4,
    "zeroed block": zero_middle,
}


@pytest.mark.parametrize("run", [run_kernel, run_routine])
@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_file_costs_one_compile(cache_directory, run, suffix, damage):
    assert [run(), run()] == [False, True]
    for path in cache_directory.rglob(f"*{suffix}"):
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
        path.chmod(0o444)
    assert [run(), run()] == [False, True]


@pytest.mark.parametrize("run", [run_kernel, run_routine])
@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_failed_write_costs_one_compile(cache_directory, monkeypatch, run, suffix):
    with monkeypatch.context() as patch:
        fail_writes(patch, suffix)
        assert [run(), run()] == [False, False]
    assert [run(), run()] == [False, True]
    assert not list(cache_directory.rglob("*.tmp.*"))


@pytest.mark.parametrize("run", [run_kernel, run_routine])
@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_file_that_can_be_neither_read_nor_replaced_is_a_miss(cache_directory, run, suffix):
    run()
    for path in list(cache_directory.rglob(f"*{suffix}")):
        path.unlink()
        path.mkdir()
    assert not run()


def test_failed_repair_does_not_load_code_of_another_signature(cache_directory, monkeypatch):
    run_kernel(21.0)
    [index] = cache_directory.rglob("*.nbi")
    index.write_bytes(b"")
    with monkeypatch.context() as patch:
        fail_writes(patch, ".nbc")
        run_kernel(21)
    assert [run_kernel(21), run_kernel(21)] == [False, True]
