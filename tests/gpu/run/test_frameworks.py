"""The frameworks' own profilers say what ran, and their failures get the causes that the tracebacks lack."""

import collections
import ctypes
import gzip
import json
import sys
import unittest

from support import ATTACHED, HERE, call, needs, scratch, watch

PROGRAMS = [sys.executable, HERE / "programs.py"]
demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
demangle.restype = ctypes.c_char_p


def plain_name(name):
    return (demangle(name.encode(), None, None, None) or name.encode()).decode()


def traced_launches(path):
    counts = collections.Counter()
    for event in json.load(gzip.open(path))["traceEvents"]:
        facts = event.get("args", {})
        if event.get("cat") == "kernel":
            figures = (facts["block"], facts["grid"], facts["registers per thread"], facts["shared memory"])
        elif "kernel_details" in facts:
            pairs = (pair.split(":") for pair in facts["kernel_details"].split())
            facts = {key: json.loads(f"[{value}]") for key, value in pairs}
            shared = facts["static_shared"][0] + facts["dynamic_shared"][0]
            figures = (facts["block"], facts["grid"], facts["regs"][0], shared)
        else:
            continue
        counts[str((plain_name(event["name"]), *figures))] += 1
    return counts


def watched_launches(kernels):
    target = "sm_" + ATTACHED[0]["compute_capability"].replace(".", "")
    counts = collections.Counter()
    for kernel in kernels:
        if kernel["arch"].rstrip("af") == target and not kernel["ptx"]:
            shared = kernel["static_shared"] + kernel["dynamic_shared"]
            # The profilers report no fewer than 16 registers.
            figures = (kernel["block"], kernel["grid"], max(kernel["registers"], 16), shared)
            counts[str((plain_name(kernel["name"]), *figures))] += kernel["count"]
    return counts


class Traces(unittest.TestCase):
    maxDiff = None

    def assert_all_seen(self, program):
        trace = scratch() / "trace.json.gz"
        bare = call(*PROGRAMS, program, scratch() / "trace.json.gz")
        watched = watch(*PROGRAMS, program, trace)
        self.assertEqual((bare.returncode, watched.status), (0, 0), bare.stderr + watched.stderr)
        self.assertEqual(watched.stdout, bare.stdout)
        self.assertNotRegex(watched.said, "differ|warning: ")
        traced = traced_launches(trace)
        print(f"{program}: {traced.total()} traced launches, {len(traced)} of them different", flush=True)
        self.assertGreater(len(traced), 5)
        self.assertEqual(list(traced - watched_launches(watched.launches)), [])

    @needs("torch")
    def test_a_training_step(self):
        self.assert_all_seen("torch_training")

    @needs("torch", "triton")
    def test_a_compiled_model(self):
        self.assert_all_seen("torch_compiled")

    @needs("jax")
    def test_jax_with_graphs(self):
        self.assert_all_seen("jax_graphs")

    @needs("torch")
    def test_the_ranks_of_torchrun(self):
        launcher = [sys.executable, "-m", "torch.distributed.run", "--master-addr=127.0.0.1", "--nproc-per-node=2"]
        self.assertIn("4 launches of 2 kernels", watch(*launcher, PROGRAMS[1], "torch_ranks").said)


class Failures(unittest.TestCase):
    def assert_proven(self, program, kernel, cause):
        watched = watch(*PROGRAMS, program)
        self.assertEqual(watched.status, 1)
        self.assertRegex(watched.said, rf"{kernel}.* did not launch.*Cause \(proven\): .*{cause}")

    @needs("torch", "triton")
    def test_a_tall_grid_in_triton(self):
        self.assert_proven("triton_grid", "mark", "70,?000")

    @needs("torch")
    def test_a_tall_grid_in_attention(self):
        self.assert_proven("attention_grid", "flash_fwd", "70,?000")

    @needs("cupy")
    def test_too_many_registers_in_cupy(self):
        self.assert_proven("cupy_registers", "hungry", "registers")

    @needs("cupy")
    def test_shared_memory_in_cupy(self):
        self.assert_proven("cupy_shared", "plain", "65,536")
