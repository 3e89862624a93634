"""Usage: python3 make_blackwell.py FOLDER

Fills a Triton cache with four configurations of one kernel for a B200, and prints what Triton says of them.
It needs no GPU. blackwell/ holds their cubins and metadata, with shorter names and without paths.
"""
import os
import sys

os.environ["TRITON_CACHE_DIR"] = sys.argv[1]
os.environ["TRITON_DISABLE_LINE_INFO"] = "1"

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def products(left, right, out, steps, rows: tl.constexpr, columns: tl.constexpr):
    down, across, inner = tl.arange(0, rows)[:, None], tl.arange(0, columns)[None, :], tl.arange(0, 32)
    first, second = tl.zeros((rows, columns), tl.float32), tl.zeros((rows, columns), tl.float32)
    for step in range(steps):
        a = tl.load(left + step * rows * 32 + down * 32 + inner[None, :])
        b = right + step * columns * 64 + inner[:, None] * columns + across
        first = tl.dot(a, tl.load(b), first)
        second = tl.dot(a, tl.load(b + columns * 32), second)
    tl.store(out + down * columns + across, (first * second).to(tl.float16))


types = {"left": "*fp16", "right": "*fp16", "out": "*fp16", "steps": "i32", "rows": "constexpr", "columns": "constexpr"}
aligned = {(place,): [["tt.divisibility", 16]] for place in range(3)}
print("warps\tstages\tshared\ttmem_size")
for rows, columns, warps, stages in ((128, 64, 4, 2), (128, 64, 4, 4), (128, 128, 8, 2), (256, 256, 8, 2)):
    source = triton.compiler.ASTSource(products, types, {"rows": rows, "columns": columns}, aligned)
    options = {"num_warps": warps, "num_stages": stages}
    kernel = triton.compile(source, target=GPUTarget("cuda", 100, 32), options=options)
    print(warps, stages, kernel.metadata.shared, kernel.metadata.tmem_size, sep="\t")
