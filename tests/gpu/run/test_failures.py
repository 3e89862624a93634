"""A program that checks no errors fails in each way. Each gets its cause, and following the advice mends it."""

import functools
import os
import re
import unittest
from pathlib import Path

from support import ATTACHED, HERE, build, needs, scratch, watch

SOURCE = (HERE / "careless.cu").read_text()
WORKING = {"kernel": "plain", "way": "plain", "grid": 1, "block": 32, "shared": 0, "cluster": 1, "opt_in": 0}
LIBRARIES = os.environ.get("LD_LIBRARY_PATH", "")
SHAPE = r"([\d,]+(?:x\d+)*)"
FIGURES = {
    "block": rf"such as {SHAPE}|a block of {SHAPE}[.;]|at most {SHAPE} threads",
    "grid": rf"grid (?:of|up to) (?:at least |at most )?{SHAPE}",
    "shared": rf"at most {SHAPE} bytes of dynamic",
    "cluster": rf"a cluster of {SHAPE}",
}


@functools.cache
def careless(*flags, bounds="", calls="", cluster="__cluster_dims__(2, 1, 1)"):
    pasted = SOURCE.replace("/* PASTE BOUNDS */", bounds).replace("/* PASTE CALLS */", calls)
    pasted = pasted.replace("/* CLUSTER */", cluster)
    return build(pasted, *(flags or ["-arch=native"]))


def following(advice, launch):
    """The command after the advice's lines are pasted, and its figures taken."""
    bounds = "".join(re.findall(r"__launch_bounds__\([^)]*\)", advice)[:1])
    calls = "".join(re.findall(r"cudaFuncSetAttribute\([^)]*\);", advice))
    for name, pattern in FIGURES.items():
        if found := re.findall(pattern, advice):
            launch = launch | {name: "".join(found[-1]).replace(",", "")}
    if calls:
        launch = launch | {"opt_in": 0}
    if "without clusters" in advice:
        return [careless(cluster=""), *(launch | {"way": "plain"}).values()]
    return [careless(bounds=bounds, calls=calls), *launch.values()]


@needs("nvcc")
class Launches(unittest.TestCase):
    def assert_mended(self, cause, **changes):
        launch = WORKING | changes
        failed = watch(careless(), *launch.values())
        self.assertEqual((failed.status, failed.stdout), (1, "0\n"), failed.stderr)
        self.assertRegex(failed.said, rf"{launch['kernel']} did not launch.*Cause \(proven\): [^:]*{cause}")
        self.assertNotIn("differ", failed.said)
        advice = failed.said.split("did not launch")[1].split("warpfit:")[0].split(" - ")[1:]
        self.assertTrue(advice)
        # This one asks for a change to the kernel's text that is not a paste.
        for each in (each for each in advice if not each.startswith("Build the kernel")):
            mended = watch(*following(each, launch))
            self.assertEqual((mended.status, mended.stdout), (0, "1\n"), each + mended.stderr)

    def test_too_many_threads(self):
        self.assert_mended("1,025", block=1025)

    def test_a_block_too_deep(self):
        self.assert_mended("64", block="1x1x65")

    def test_a_grid_too_tall(self):
        self.assert_mended("65,535", grid="1x70000")

    def test_an_empty_grid(self):
        self.assert_mended("grid", grid=0)

    def test_more_threads_than_the_launch_bounds(self):
        self.assert_mended("128", kernel="bounded", block=129)

    def test_too_many_registers(self):
        self.assert_mended("registers", kernel="hungry", block=1024)

    def test_shared_memory_without_the_opt_in(self):
        self.assert_mended("60,000", shared=60000)

    def test_more_shared_memory_than_the_opt_in(self):
        self.assert_mended("70,000", shared=70000, opt_in=60000)

    def test_more_shared_memory_than_there_is(self):
        self.assert_mended("300,000", shared=300000, opt_in=300000)

    def test_a_cooperative_grid_that_is_not_resident(self):
        self.assert_mended("100,000", way="cooperative", grid=100000)

    def test_a_grid_that_is_no_multiple_of_its_cluster(self):
        self.assert_mended("cluster", way="cluster", grid=7, cluster=2)

    def test_a_cluster_that_is_not_portable(self):
        self.assert_mended("cluster", way="cluster", grid=16, cluster=16)

    def test_a_grid_that_does_not_suit_the_compiled_cluster(self):
        self.assert_mended("cluster", kernel="paired", grid=7)

    def test_in_a_graph(self):
        for way in ["captured", "node"]:
            with self.subTest(way):
                self.assert_mended("registers", way=way, kernel="hungry", block=1024)
                self.assert_mended("60,000", way=way, shared=60000)

    def test_each_way_is_counted_once_with_each_runtime(self):
        for flags in [(), ("-cudart=shared",), ("--default-stream=per-thread", "-lcuda")]:
            for way in ["plain", "cooperative", "cluster", "captured", "node"]:
                with self.subTest(flags=flags, way=way):
                    ran = watch(careless("-arch=native", *flags), *(WORKING | {"way": way}).values())
                    self.assertEqual((ran.status, ran.stdout), (0, "1\n"))
                    self.assertRegex(ran.said, r"1 launch of 1 kernel.* None of them failed\.")
                    seen = {(each["origins"][0]["file"], each["count"]) for each in ran.launches}
                    self.assertEqual(seen, {("app", 1)})

    @unittest.skipUnless("TEST_OLD_RUNTIME" in os.environ, "TEST_OLD_RUNTIME names no folder")
    def test_what_an_older_runtime_refuses_itself(self):
        """The folder has careless.cu from an nvcc before 13, built with -cudart=shared and =static."""
        folder = Path(os.environ["TEST_OLD_RUNTIME"])
        for way in ["plain", "cooperative", "cluster", "captured"]:
            for change, cause in [({"block": 1025}, "1,025"), ({"grid": "1x70000"}, "70,000"), ({"grid": 0}, "grid")]:
                launch = (WORKING | {"way": way} | change).values()
                failed = watch(folder / "shared", *launch, LD_LIBRARY_PATH=f"{folder}:{LIBRARIES}")
                self.assertEqual((failed.status, failed.stdout), (1, "0\n"))
                self.assertRegex(failed.said, rf"plain did not launch.* In shared,.*\(proven\): [^:]*{cause}")
                self.assertNotIn("warning", failed.said)
        ran = watch(folder / "shared", *WORKING.values(), LD_LIBRARY_PATH=f"{folder}:{LIBRARIES}")
        self.assertRegex(ran.said, r"1 launch of 1 kernel.* None of them failed\.")
        self.assertIn("-cudart=shared", watch(folder / "static", *WORKING.values()).said)

    def test_the_driver_has_nothing_to_log_of_the_watching(self):
        for way in ["plain", "cooperative", "cluster", "captured", "node"]:
            log = scratch() / "log"
            log.touch()
            watch(careless(), *(WORKING | {"way": way}).values(), CUDA_LOG_FILE=str(log))
            self.assertEqual(log.read_text(), "", way)


@needs("nvcc")
class Loads(unittest.TestCase):
    def test_a_build_for_another_gpu(self):
        other = "75" if ATTACHED[0]["compute_capability"] != "7.5" else "80"
        program = careless(f"-gencode=arch=compute_{other},code=sm_{other}", cluster="")
        for loading in ["LAZY", "EAGER"]:
            failed = watch(program, *WORKING.values(), CUDA_MODULE_LOADING=loading)
            self.assertEqual((failed.status, failed.stdout), (1, "0\n"))
            self.assertRegex(failed.said, rf"\(209\).*Cause \(proven\).*sm_{other}")
        flag = re.search(r"-gencode[ =]\S+|-arch=\S+", failed.said)[0]
        self.assertEqual(watch(careless(*flag.split()), *WORKING.values()).stdout, "1\n")

    def test_ptx_where_the_jit_is_forbidden(self):
        program = careless("-gencode=arch=compute_90,code=compute_90")
        failed = watch(program, *WORKING.values(), CUDA_DISABLE_PTX_JIT="1")
        self.assertEqual((failed.status, failed.stdout), (1, "0\n"))
        self.assertRegex(failed.said, r"\(223\).*Cause \(proven\).*CUDA_DISABLE_PTX_JIT")
        mended = watch(program, *WORKING.values())
        self.assertEqual((mended.status, mended.stdout), (0, "1\n"))

    def test_ptx_that_does_not_compile(self):
        program = build((HERE / "loads_ptx.cu").read_text(), "-lcuda")
        for version, body, cause in [
            ("7.0", "ret.nonsense;", r"\(218\).*Cause \(proven\).*nonsense"),
            ("7.0", ".shared .b8 tile[300000]; st.volatile.shared.u8 [tile], 1;", r"\(218\).*\(proven\).*300,000"),
            ("99.0", "ret;", r"\(222\).*Cause \(proven\).*99\.0"),
        ]:
            with self.subTest(cause):
                failed = watch(program, version, body)
                self.assertEqual(failed.status, 1)
                self.assertRegex(failed.said, cause)
        mended = watch(program, "7.0", ".shared .b8 tile[60000]; st.volatile.shared.u8 [tile], 1;")
        self.assertIn("None of them failed.", mended.said)
        self.assertNotIn("differ", mended.said)
