#!/usr/bin/env python3
"""Runs the fixes of data/frameworks.tsv on a GPU, and prints whether each removes its difference.

  frameworks.py pytorch|jax|cupy|numba|triton

Each case shows the fault, and then runs the row's own code. Both are held against NumPy.
"""
import importlib
import os
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

TABLE = Path(__file__).resolve().parents[2] / "data" / "frameworks.tsv"
SIDE = 64
RANDOM = np.random.default_rng(754)
A, B, C = RANDOM.uniform(0.5, 2, (3, SIDE, SIDE)).astype(np.float32)
TINY = A * np.float32(1e-39)
LARGE = A * np.float32(40)
PRODUCT = A.astype(np.float64) @ B
SUM_ULP = 32  # beyond any order of 64 positive terms, and far below TF32's error
FUNCTION_ULP = 2


@dataclass
class Case:
    """`run` computes with either the faulty code or the row's."""

    run: Callable[[str], Any]
    faulty: str
    reference: np.ndarray
    allowed_ulp: int = 0
    at_start: bool = False  # the row's code takes effect only in a new process


Cases = dict[tuple[str, str], Case]


def execute(code: str, result: str, **names: Any) -> Any:
    exec(code, names)
    return eval(result, names)


def pytorch_cases() -> tuple[str, Cases]:
    import torch

    a, b, c = (torch.from_numpy(each).cuda() for each in (A, B, C))
    names = {"torch": torch, "a": a, "b": b, "c": c, "x": a, "divisor": 13.0}
    image = RANDOM.uniform(0.5, 2, (8, SIDE, 32, 32)).astype(np.float32)
    convolved = np.einsum("oi,nihw->nohw", A.astype(np.float64), image)

    def value(code: str) -> Any:
        return eval(code, names).cpu()

    def products(code: str) -> Any:
        exec(code, names)
        output = torch.nn.functional.conv2d(torch.from_numpy(image).cuda(), a[:, :, None, None])
        return torch.cat([(a @ b).flatten(), output.flatten()]).cpu()

    def under_autocast(dtype: torch.dtype) -> Case:
        def run(code: str) -> Any:
            with torch.autocast("cuda", dtype=dtype):
                return execute(code, "y.float().cpu()", **names)

        return Case(run, "y = a @ b", PRODUCT, SUM_ULP)

    long_rows = torch.from_numpy(RANDOM.normal(size=(2, 24, 1334))).bfloat16()

    def split(code: str) -> Any:
        """1 plus the largest error beyond the result's own rounding."""
        exec(code, names)
        left, right = long_rows[0], long_rows[1].T.contiguous()
        exact = left.double() @ right.double()
        got = (left.cuda() @ right.cuda()).cpu().double()
        return 1 + ((got - exact).abs() - exact.abs() * 2**-8).clamp(min=0).max()[None]

    both = np.concatenate([PRODUCT.ravel(), convolved.ravel()])
    switch = "torch.backends.cuda.matmul."
    return torch.__version__, {
        ("approximate-divide", "-"): Case(value, "x / divisor", A / np.float32(13)),
        ("approximate-sqrt", "-"): Case(value, "torch.rsqrt(x)", 1 / np.sqrt(A)),
        ("fma-contraction", "-"): Case(value, "torch.addcmul(c, a, b)", A * B + C),
        ("reduced-precision", "f16"): under_autocast(torch.float16),
        ("reduced-precision", "bf16"): under_autocast(torch.bfloat16),
        ("reduced-precision", "split-K sums"): Case(split, "", np.ones(1), 1000),
        # The older switches go first: PyTorch refuses them once the two kinds disagree.
        ("reduced-precision", "allow_tf32"): Case(
            products, switch + "allow_tf32 = True", both, SUM_ULP
        ),
        ("reduced-precision", "TF32"): Case(
            products,
            switch + "fp32_precision = torch.backends.cudnn.conv.fp32_precision = 'tf32'",
            both,
            SUM_ULP,
        ),
    }


def jax_cases() -> tuple[str, Cases]:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    def compiled(code: str) -> Any:
        assert jax.default_backend() == "gpu"
        return jax.jit(eval("lambda a, b, c: " + code, {"jax": jax}))(A, B, C)

    def after_setting(formula: str) -> Callable[[str], Any]:
        def run(code: str) -> Any:
            exec(code, {"jax": jax, "os": os})
            return compiled(formula)

        return run

    def on_cpu(code: str) -> Any:
        """XLA does not fuse this on an NVIDIA GPU."""
        a, b, c = (jax.device_put(each, jax.devices("cpu")[0]) for each in (A, B, C))
        return execute(code, "y", jax=jax, f=jax.jit(lambda a, b, c: a * b + c), a=a, b=b, c=c)

    def residue(code: str) -> Any:
        wide = A.astype(np.float64)
        return execute(code, "(jax.numpy.asarray(x) + 1e-9) - x", jax=jax, x=wide)

    return jax.__version__, {
        ("fma-contraction", "-"): Case(on_cpu, "y = f(a, b, c)", A * B + C),
        ("reduced-precision", "TF32"): Case(after_setting("a @ b"), "", PRODUCT, SUM_ULP),
        ("approximate-divide", "-"): Case(after_setting("a / b"), "", A / B, at_start=True),
        ("reduced-precision", "f32"): Case(residue, "", (A.astype(np.float64) + 1e-9) - A),
    }


def cupy_cases() -> tuple[str, Cases]:
    os.environ["CUPY_TF32"] = "1"
    import cupy as cp

    def fused(code: str) -> Any:
        source = "'float32 a, float32 b, float32 c', 'float32 y', 'y = a*b + c'"
        kernel = eval(f"cp.ElementwiseKernel({source}, {code})", {"cp": cp})
        return kernel(*map(cp.asarray, (A, B, C))).get()

    def doubled(code: str) -> Any:
        return execute(code, "(x * 2).get()", cp=cp, host=TINY)

    def product(code: str) -> Any:
        return execute(code, "(cp.asarray(A) @ cp.asarray(B)).get()", cp=cp, os=os, A=A, B=B)

    return cp.__version__, {
        ("flush-to-zero", "-"): Case(doubled, "x = cp.asarray(host)", TINY * 2),
        ("fma-contraction", "-"): Case(fused, "", A * B + C),
        ("reduced-precision", "TF32"): Case(product, "", PRODUCT, SUM_ULP, at_start=True),
    }


def load_kernel(source: str) -> Any:
    """From a file, since Triton reads a kernel's source."""
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    name = "kernel_" + folder.name
    (folder / f"{name}.py").write_text(source)
    sys.path.append(str(folder))
    return importlib.import_module(name).kernel


NUMBA_KERNEL = """
import math, numba
from numba import cuda
from numba.cuda import libdevice
{decorator}
def kernel(xs, bs, cs, out):
    i = cuda.grid(1)
    a = x = xs[i]
    b = bs[i]
    c = cs[i]
    out[i] = {formula}
"""


def numba_cases() -> tuple[str, Cases]:
    import numba
    from numba import cuda

    def launch(formula: str, decorator: str = "@cuda.jit", x: np.ndarray = A) -> Any:
        kernel = load_kernel(NUMBA_KERNEL.format(decorator=decorator, formula=formula))
        arrays = [cuda.to_device(each.ravel()) for each in (x, B, C, np.zeros_like(A))]
        kernel[SIDE, SIDE](*arrays)
        return arrays[-1].copy_to_host()

    def fast(formula: str, x: np.ndarray, reference: np.ndarray, allowed_ulp: int = 0) -> Case:
        faulty = "@cuda.jit(fastmath=True)"
        return Case(lambda code: launch(formula, code, x), faulty, reference, allowed_ulp)

    exponential = np.exp(LARGE.astype(np.float64))
    return numba.__version__, {
        ("fma-contraction", "-"): Case(launch, "a * b + c", A * B + C),
        ("approximate-divide", "-"): fast("a / b", A, A / B),
        ("approximate-sqrt", "-"): fast("math.sqrt(x)", A, np.sqrt(A)),
        ("flush-to-zero", "-"): fast("math.sqrt(x)", TINY, np.sqrt(TINY)),
        ("relaxed-function", "-"): fast("math.exp(x)", LARGE, exponential, FUNCTION_ULP),
        ("wider-precision", "-"): Case(launch, "x * 0.1", A * np.float32(0.1)),
    }


TRITON_KERNEL = """
import triton
import triton.language as tl
from triton.language.extra import libdevice
@triton.jit
def kernel(xs, bs, cs, out, SIDE: tl.constexpr):
    i = tl.arange(0, SIDE)[:, None] * SIDE + tl.arange(0, SIDE)[None, :]
    a = tl.load(xs + i)
    b = tl.load(bs + i)
    c = tl.load(cs + i)
    x = a
    tl.store(out + i, {formula})
"""


def triton_cases() -> tuple[str, Cases]:
    import torch
    import triton

    def launch(formula: str, options: str = "", x: np.ndarray = A) -> Any:
        kernel = load_kernel(TRITON_KERNEL.format(formula=formula))
        arrays = [torch.from_numpy(each).cuda() for each in (x, B, C, np.zeros_like(A))]
        kernel[(1,)](*arrays, SIDE, num_warps=16, **eval(f"dict({options})"))
        return arrays[-1].cpu()

    large = np.exp(LARGE.astype(np.float64))
    return triton.__version__, {
        ("reduced-precision", "TF32"): Case(launch, "tl.dot(a, b)", PRODUCT, SUM_ULP),
        ("approximate-divide", "-"): Case(launch, "a / b", A / B),
        ("approximate-sqrt", "-"): Case(launch, "tl.sqrt(x)", np.sqrt(A)),
        ("fma-contraction", "-"): Case(lambda code: launch("a * b + c", code), "", A * B + C),
        ("relaxed-function", "-"): Case(
            lambda code: launch(code, x=LARGE), "tl.exp(x)", large, FUNCTION_ULP
        ),
        ("flush-to-zero", "-"): Case(
            lambda code: launch("libdevice.sqrt_rn(x)", code, TINY), "", np.sqrt(TINY)
        ),
    }


FRAMEWORKS = {
    "pytorch": pytorch_cases,
    "jax": jax_cases,
    "cupy": cupy_cases,
    "numba": numba_cases,
    "triton": triton_cases,
}
SCRATCH = tempfile.TemporaryDirectory()


def read_fixes(framework: str) -> dict[tuple[str, str], str]:
    rows = (line.split("\t") for line in TABLE.read_text().splitlines())
    return {
        (row[2], row[3]): row[4].replace("\\n", "\n")
        for row in rows
        if row[:2] == [framework, "fix"] and row[4] != "-"
    }


def distance(case: Case, code: str) -> int:
    """The largest, in ULP of f32. No case has values of opposite signs."""
    got, wanted = (
        np.asarray(each).astype(np.float32).ravel().view(np.int32).astype(np.int64)
        for each in (case.run(code), case.reference)
    )
    return int(np.abs(got - wanted).max())


def main() -> None:
    framework, *only = sys.argv[1:]
    environment = dict(os.environ)
    fixes = read_fixes(framework)
    if only:
        key = (only[0], only[1])
        exec(fixes[key], {"os": os})
        print(distance(FRAMEWORKS[framework]()[1][key], fixes[key]))
        return
    version, cases = FRAMEWORKS[framework]()
    children = {
        key: subprocess.Popen(
            [sys.executable, __file__, framework, *key], stdout=subprocess.PIPE, env=environment
        )
        for key, case in cases.items()
        if case.at_start
    }
    for key in fixes.keys() - cases.keys():
        print(framework, version, *key, "has no case", sep="\t", flush=True)
    for key, case in cases.items():
        try:
            before = distance(case, case.faulty)
            after = (
                int(children[key].communicate()[0]) if case.at_start else distance(case, fixes[key])
            )
            verdict = "REMOVED" if before > case.allowed_ulp else "no difference to remove"
            verdict = "NOT REMOVED" if after > case.allowed_ulp else verdict
            outcome = f"{verdict}\t{before} ULP before, {after} after"
        except Exception:
            traceback.print_exc()
            outcome = "FAILED"
        print(framework, version, *key, outcome, sep="\t", flush=True)


if __name__ == "__main__":
    main()
