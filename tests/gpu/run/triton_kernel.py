import triton
import triton.language as tl


@triton.jit
def mark(out):
    tl.store(out, 1.0)
