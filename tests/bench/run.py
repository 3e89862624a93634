"""Usage: python3 tests/bench/run.py [WARPFIT]

What `warpfit run` costs a program, in turns with the bare program. Needs a GPU, nvcc and PyTorch.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent


def train():
    """Prints the milliseconds of a step, by the quickest tenth. The model is small, so launches take most of it."""
    # On one core, since the wake-ups between PyTorch's two threads otherwise vary by a third from run to run.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    import torch

    model = torch.nn.TransformerEncoder(torch.nn.TransformerEncoderLayer(256, 4, batch_first=True), 4).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(16, 64, 256, device="cuda")
    times = []
    for _ in range(300):
        start = time.perf_counter()
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(1000 * statistics.quantiles(times, n=10)[0])


def output(command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def compare(title, watcher, command, turns):
    times = [(float(output(command)), float(output(watcher + command))) for _ in range(turns)]
    bare, watched = (statistics.median(column) for column in zip(*times, strict=True))
    ratios = sorted(pair[1] / pair[0] for pair in times)
    print(f"{title}: {bare:.3f} bare, {watched:.3f} watched, {watched / bare:.3f} times", end=" ")
    print(f"(single turns: {ratios[0]:.3f} to {ratios[-1]:.3f})", flush=True)


def main(warpfit=HERE.parents[1] / "build/warpfit"):
    watcher = [warpfit, "run", "--"]
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/launches"
        subprocess.run(["nvcc", "-O2", "-arch=native", "-o", program, HERE / "launches.cu"], check=True)
        compare("An empty launch, in microseconds", watcher, [program, "time"], 7)
        compare("A training step, in milliseconds", watcher, [sys.executable, __file__, "train"], 5)
        print(output([*watcher, program, "memory"]), end="")


if __name__ == "__main__":
    train() if sys.argv[1:] == ["train"] else main(*sys.argv[1:])
