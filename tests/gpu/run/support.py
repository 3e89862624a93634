"""What the tests of `warpfit run` on a real GPU share. TEST_WARPFIT names another build than build/warpfit."""

import importlib.util
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

HERE = Path(__file__).resolve().parent
WARPFIT = os.environ.get("TEST_WARPFIT", HERE.parents[2] / "build/warpfit")
ATTACHED = json.loads(subprocess.check_output([WARPFIT, "gpus", "--json"]))["attached"]
_folder = tempfile.TemporaryDirectory(prefix="warpfit-test-")


def needs(*tools):
    missing = [name for name in tools if not shutil.which(name) and not importlib.util.find_spec(name)]
    return unittest.skipIf(missing or not ATTACHED, f"this needs a GPU and {', '.join(tools)}")


def scratch():
    return Path(tempfile.mkdtemp(dir=_folder.name))


def build(source, *flags):
    folder = scratch()
    (folder / "app.cu").write_text(source)
    subprocess.run(["nvcc", "-std=c++17", "-o", folder / "app", folder / "app.cu", *flags], check=True)
    return folder / "app"


def call(*command, **variables):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, env=os.environ | variables)


def watch(*command, **variables):
    """`said` is the report without its line breaks, and `launches` has each recorded kernel and launch."""
    file = scratch() / "launches.json"
    done = call(WARPFIT, "run", "--save", file, "--", *command, **variables)
    if "TEST_SHOW" in os.environ:
        print(f"$ {' '.join(map(str, command))}\n{done.stdout}{done.stderr}", flush=True)
    return SimpleNamespace(
        status=done.returncode,
        stdout=done.stdout,
        stderr=done.stderr,
        said=" ".join(done.stderr.split()),
        file=file,
        launches=json.loads(file.read_text())["kernels"],
    )
