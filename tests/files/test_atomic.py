import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import nnsim

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The limits and the users are those of POSIX.")

SAVING = """
import os, resource, signal, sys, numpy, nnsim
run = nnsim.load("perceptron-cube")
for _ in range(2):  # imports all that creating and replacing a project need
    nnsim.save(run, sys.argv[2])
def as_a_user():
    if os.getuid() == 0:
        os.setuid(65534)
{mishap}
try:
    nnsim.save(run, sys.argv[1])
except nnsim.InputError as error:
    print(error)
"""
KILL = "numpy.save = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)"


@pytest.fixture
def path():
    with TemporaryDirectory() as folder:  # pytest's own are closed to other users
        path = Path(folder, "old.nnsim")
        nnsim.save(nnsim.load("perceptron-xor"), path)
        path.parent.chmod(0o777)
        path.chmod(0o666)
        yield path


def saved(path, mishap, tmp_path):
    words = [sys.executable, "-c", SAVING.format(mishap=mishap), path, tmp_path / "other.nnsim"]
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))", "too large"),
        ("os.chmod(os.path.dirname(sys.argv[1]), 0o555); as_a_user()", "Permission denied"),
        ("os.chmod(sys.argv[1], 0o444); as_a_user()", "read-only"),
    ],
    ids=["full disk", "read-only folder", "read-only file"],
)
def test_a_save_that_cannot_be_made_says_why_and_leaves_the_old_file(path, tmp_path, mishap, words):
    original = path.read_bytes()
    assert words in saved(path, mishap, tmp_path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (original, [path])


def test_a_kill_in_mid_save_leaves_the_old_file_and_its_draft_is_cleared_later(path, tmp_path):
    original = path.read_bytes()
    saved(path, KILL, tmp_path)
    [draft] = path.parent.glob("*.part")
    assert path.read_bytes() == original
    run = nnsim.load("perceptron-xor")
    nnsim.save(run, path)
    assert draft.exists()  # another program might still be writing it
    os.utime(draft, (time.time() - 10_000,) * 2)
    nnsim.save(run, path)
    assert list(path.parent.iterdir()) == [path]
