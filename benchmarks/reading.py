"""Reading a table of 20 columns, beside numpy.loadtxt. Each call has a process of its own, for its peak memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

CALLS = {
    "`numpy.loadtxt`": "numpy.loadtxt(path, delimiter=',', skiprows=1)",
    "nnsim, the samples": "read_samples(Path(path), Columns(), Features(), {})",
    "`nnsim.load`, ready to train": "nnsim.load(path)",
}
TIMED = """
import resource, sys, time, numpy, nnsim.api
from pathlib import Path
from nnsim.io.reading import Columns, Features, read_samples
path, start = sys.argv[1], time.perf_counter()
{call}
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""


def measured(path):
    """The least time and memory of each call. They take turns, since a shared machine's speed drifts."""

    def once(call):
        return tuple(map(float, subprocess.check_output([sys.executable, "-c", TIMED.format(call=call), path]).split()))

    rounds = [{name: once(call) for name, call in CALLS.items()} for _ in range(5)]
    return {name: min(each[name] for each in rounds) for name in CALLS}


def main():
    print("| Rows | Written as | Call | Seconds | Of loadtxt's time | Peak MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path, header, random = (
            Path(folder) / "table.csv",
            ",".join(f"x{at}" for at in range(20)),
            np.random.default_rng(0),
        )
        for rows, form in (100_000, "%.6f"), (1_000_000, "%.6f"), (1_000_000, "%.17g"):
            with path.open("w") as file:
                print(header, file=file)
                for _ in range(rows // 10_000):
                    np.savetxt(file, random.normal(size=(10_000, 20)), form, ",")
            results = measured(path)
            for name, (seconds, peak) in results.items():
                ratio = seconds / results["`numpy.loadtxt`"][0]
                print(f"| {rows:,} | `{form}` | {name} | {seconds:.2f} | {ratio:.2f}× | {peak:.0f} |")


if __name__ == "__main__":
    main()
