"""Usage: programs.py NAME [TRACE]. Programs of each framework. Those that work print their results."""

import os
import shutil
import sys
from pathlib import Path


def torch_steps(model, batch, trace):
    import torch

    optimizer = torch.optim.AdamW(model.parameters())
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(4):
            optimizer.zero_grad()
            loss = model(batch).float().square().mean()
            loss.backward()
            optimizer.step()
            print(loss.item().hex())
    profile.export_chrome_trace(trace)


def deterministic_torch():
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    import torch

    torch.manual_seed(1)
    torch.use_deterministic_algorithms(True)
    return torch


def vision_model(nn):
    return nn.Sequential(
        nn.Conv2d(3, 64, 3, padding=1),
        nn.BatchNorm2d(64),
        nn.ReLU(),
        nn.Flatten(2),
        nn.TransformerEncoderLayer(256, 4, batch_first=True),
        nn.Linear(256, 10),
    ).cuda()


def torch_training(trace):
    torch = deterministic_torch()
    torch_steps(vision_model(torch.nn), torch.randn(32, 3, 16, 16, device="cuda"), trace)


def torch_compiled(trace):
    torch = deterministic_torch()
    nn = torch.nn
    model = nn.Sequential(nn.Linear(256, 512), nn.GELU(), nn.LayerNorm(512), nn.Linear(512, 10)).cuda()
    torch_steps(torch.compile(model, mode="reduce-overhead"), torch.randn(64, 256, device="cuda"), trace)


def jax_graphs(trace):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["XLA_FLAGS"] = "--xla_gpu_graph_min_graph_size=1 --xla_gpu_deterministic_ops=true"
    import jax

    def loss(weights, x):
        for weight in weights:
            x = jax.nn.softmax(jax.numpy.tanh(x @ weight))
        return (x**2).sum()

    step = jax.jit(jax.value_and_grad(loss))
    weights = [jax.random.normal(jax.random.key(seed), (256, 256)) for seed in range(3)]
    step(weights, weights[0])
    folder = Path(trace).with_name("profile")
    with jax.profiler.trace(folder):
        for weight in weights:
            print(float(step(weights, weight)[0]).hex())
    shutil.copy(next(folder.rglob("*.trace.json.gz")), trace)


def torch_ranks():
    import torch

    torch.ones(1000, device="cuda").mul_(3)


def triton_grid():
    import torch
    from triton_kernel import mark

    mark[(1, 70000)](torch.zeros(1, device="cuda"))


def attention_grid():
    import torch

    heads = torch.randn(70000, 1, 16, 64, device="cuda", dtype=torch.half)
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.FLASH_ATTENTION):
        torch.nn.functional.scaled_dot_product_attention(heads, heads, heads)


def cupy_launch(name, block, shared):
    import cupy

    source = (Path(__file__).parent / "careless.cu").read_text()
    kernels = source[source.index("constexpr") : source.index("static dim3")]
    kernel = cupy.RawKernel(f'extern "C" {{ {kernels} }}', name)
    kernel((1,), (block,), (cupy.zeros(100000, "float32"), cupy.int32(1)), shared_mem=shared)


def cupy_registers():
    cupy_launch("hungry", 1024, 0)


def cupy_shared():
    cupy_launch("plain", 32, 65536)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
