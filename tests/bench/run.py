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
    """At each line of input, prints the milliseconds of a step. The model is small, so launches take most of it."""
    import torch

    model = torch.nn.TransformerEncoder(torch.nn.TransformerEncoderLayer(256, 4, batch_first=True), 4).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(16, 64, 256, device="cuda")
    for _ in sys.stdin:
        start = time.perf_counter()
        for _ in range(5):
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
        torch.cuda.synchronize()
        print(1000 * (time.perf_counter() - start) / 5, flush=True)


def take_turn(program):
    print(file=program.stdin, flush=True)
    return float(program.stdout.readline())


def time_pair(watcher, command):
    """A core's speed drifts by more than is measured, so the two share one, and take short turns."""
    command = ["taskset", "-c", str(max(os.sched_getaffinity(0))), *command]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, **pipes) as bare, subprocess.Popen(watcher + command, **pipes) as watched:
        turns = [(take_turn(bare), take_turn(watched)) for _ in range(51)]
    return statistics.median(turn[1] / turn[0] for turn in turns), statistics.median(turn[0] for turn in turns)


def compare(title, watcher, command):
    pairs = sorted(time_pair(watcher, command) for _ in range(7))
    ratio, bare = pairs[3]
    print(f"{title}: {bare:.2f} bare; watched, {ratio:.3f} times that ({pairs[0][0]:.3f} to {pairs[-1][0]:.3f})")


def main(warpfit=HERE.parents[1] / "build/warpfit"):
    watcher = [warpfit, "run", "--"]
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/launches"
        subprocess.run(["nvcc", "-O2", "-arch=native", "-o", program, HERE / "launches.cu"], check=True)
        compare("An empty launch, in microseconds", watcher, [program, "time"])
        compare("A training step, in milliseconds", watcher, [sys.executable, __file__, "train"])
        subprocess.run([*watcher, program, "memory"], check=True, stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    train() if sys.argv[1:] == ["train"] else main(*sys.argv[1:])
