"""A small PyTorch program: pytorch-case.py CASE [OUTPUT]. It uses the GPU if there is one."""

import math
import os
import sys
import threading
import types

import torch
from torch import Tensor, nn
from torch.nn import functional

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def normal(*shape: int) -> Tensor:
    return torch.randn(shape).to(DEVICE)


def imitate_cudnn(weight: Tensor) -> torch.library.Library:
    """Makes the CPU round this weight's convolutions to TF32, unless the switch is off."""

    def to_tf32(values: Tensor) -> Tensor:
        bits = values.contiguous().view(torch.int32)
        return ((bits + 0xFFF + (bits >> 13 & 1)) & ~0x1FFF).view(torch.float32)

    def convolve(x: Tensor, w: Tensor, bias: None, *rest: list[int]) -> Tensor:
        if w.data_ptr() == weight.data_ptr() and torch.backends.cudnn.conv.fp32_precision != "ieee":
            x, w = to_tf32(x), to_tf32(w)
        return torch.ops.aten._convolution(x, w, bias, *rest, False, False, False, False)

    library = torch.library.Library("aten", "IMPL")
    library.impl("convolution", convolve, "CPU")
    return library


class Faulty(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 8, 5, padding=2, bias=False), nn.ReLU(inplace=True))
        self.head = nn.Linear(16, 4)

    def forward(self, x: Tensor) -> Tensor:
        return self.stem(x)  # the convolution's line

    def overflow(self, x: Tensor) -> None:
        with torch.autocast(DEVICE, torch.float16):
            y = self.head(x) * 300
        y.mul_(y).rsqrt()  # the overflow's line


def tf32(model: Faulty | None = None) -> Tensor:
    model = model or Faulty().to(DEVICE)
    imitates = DEVICE == "cpu" and "FULL_PRECISION" not in os.environ
    library = imitate_cudnn(model.stem[0].weight) if imitates else None
    with torch.inference_mode():
        features = model(normal(2, 3, 16, 16))
    del library
    return features


def faulty() -> Tensor:
    model = Faulty().to(DEVICE)
    features = tf32(model)
    thread = threading.Thread(target=model.overflow, args=(features,))
    thread.start()
    thread.join()
    return features


def asserts() -> Tensor:
    """A check of the program's own, which TF32 fails."""
    features = tf32()
    torch.manual_seed(0)
    torch.testing.assert_close(features.cpu(), Faulty()(torch.randn(2, 3, 16, 16)), rtol=0, atol=1e-5)
    return features


def fails() -> Tensor:
    normal(4).exp()
    sys.exit("no such data")


def norm() -> Tensor:
    """Squares that overflow within an operator, in a module that was renamed."""
    root, inner = nn.Sequential(), nn.Tanh()
    root.add_module("before", inner)
    root(normal(4))
    del root.before
    inner.forward = lambda x: x / x.norm()  # the norm's line
    root.add_module("0", inner)
    return root(normal(64) * 1e25)


def wrong() -> Tensor:
    """A backward kernel that is wrong once in one value, and a NaN that only the gradient holds."""

    def slope(grad: Tensor, y: Tensor) -> Tensor:
        result = grad * (1 - y * y)
        result[3, 5] += 0.5 * (step == 3 and y.data_ptr() == hidden.data_ptr())
        return result

    library = torch.library.Library("aten", "IMPL")
    library.impl("tanh_backward", slope, DEVICE.upper())
    x = normal(64, 64).requires_grad_()
    for step in 1, 2, 3:
        hidden = x.tanh()  # the wrong gradient's line
        hidden.sum().backward()
    root = (x * 0).sqrt()  # the NaN's line
    (root * 0).sum().backward()
    return x.grad


def underflow() -> Tensor:
    return functional.normalize(torch.zeros(2, 4, device=DEVICE).half())  # the underflow's line


def compiled() -> Tensor:
    @torch.compile(backend="aot_eager")
    def step(x: Tensor) -> Tensor:
        y = x.sin()
        torch._dynamo.graph_break()
        return y.cos()

    # What Triton leaves of a kernel that it has run.
    kind = type("CompiledKernel", (), {"name": "rows"})
    sys.modules["triton.compiler.compiler"] = types.SimpleNamespace(CompiledKernel=kind, kept=kind())
    return step(normal(8)) + 1


def stand_in(name: str, results: tuple[object, ...], *args: object) -> None:
    """Calls an operator that only CUDA has, with what the CPU's own form gave as its results."""
    library = torch.library.Library("aten", "IMPL")
    library.impl(name, lambda *_, **__: results, "CPU")
    with torch.no_grad():
        getattr(torch.ops.aten, name)(*args)


def cuda_only() -> Tensor:
    none = torch.zeros(0)
    x, w, b = (each.requires_grad_() for each in (normal(4, 3, 5, 5), normal(3), normal(3)))
    y, mean, invstd = torch.native_batch_norm(x, w, b, None, None, True, 0.1, 1e-5)
    grad = normal(*y.shape)
    stand_in("cudnn_batch_norm", (y, mean, invstd, none), x, w, b, None, None, True, 0.1, 1e-5)
    grads = torch.autograd.grad(y, (x, w, b), grad)
    stand_in("cudnn_batch_norm_backward", grads, x, grad, w, None, None, mean, invstd, 1e-5, none)

    qkv = [normal(2, 2, 8, 16).requires_grad_() for _ in range(3)]
    bias, grad = normal(2, 2, 8, 8), normal(2, 2, 8, 16)
    y = functional.scaled_dot_product_attention(*qkv, bias)
    grads = torch.autograd.grad(y, qkv, grad)
    name, kept = "_scaled_dot_product_efficient_attention", (y, none, none, none)
    stand_in(name, kept, *qkv, bias, True)
    stand_in(name + "_backward", (*grads, none), grad, *qkv, bias, *kept, 0.0, [True] * 4)
    y = functional.scaled_dot_product_attention(*qkv, is_causal=True)
    grads = torch.autograd.grad(y, qkv, grad)
    kept, rest = (y, none, none, none), (8, 8, 0.0, True)
    results = (*kept, 8, 8, none, none, none)
    name = "_scaled_dot_product_flash_attention"
    stand_in(name, results, *qkv, 0.0, True)
    stand_in(name + "_backward", grads, grad, *qkv, *kept, *rest, none, none)
    name = "_scaled_dot_product_cudnn_attention"
    stand_in(name, results, *qkv, None, True, 0.0, True)
    stand_in(name + "_backward", grads, grad, *qkv, *kept, normal(1), none, none, *rest)

    # CUDA takes 1 - beta2 in f32.
    def adam(w: list[Tensor], g: list[Tensor], m: list[Tensor], v: list[Tensor], *_, **rates) -> None:
        if v[0].data_ptr() == state[3][0].data_ptr():
            rates["beta2"] = torch.tensor(rates["beta2"]).item()
        v[0].copy_(g[0] * g[0] * (1 - rates["beta2"]))

    library = torch.library.Library("aten", "IMPL")
    library.impl("_fused_adam_", adam, "CPU")
    state = [normal(64)], [normal(64)], [normal(64)], [torch.zeros(64)], [], [torch.ones(())]
    rates = {"lr": 1e-3, "beta1": 0.9, "beta2": 0.9999, "weight_decay": 0.0, "eps": 1e-8}
    torch._fused_adam_(*state, **rates, amsgrad=False, maximize=False)

    lstm, x, h, grad = nn.LSTM(4, 6), normal(3, 2, 4), normal(1, 2, 6), normal(3, 2, 6)
    with torch.backends.mkldnn.flags(False, allow_tf32=None):
        y = lstm(x, (h, h))[0]
    weights = list(lstm.parameters())
    grads = list(torch.autograd.grad(y, weights, grad))
    first, rest = (x, weights, 4, none, h, h), (2, 6, 0, 1, False, 0.0, True, False, [], None)
    stand_in("_cudnn_rnn", (y, h, h, none, none), *first, *rest)
    results, wanted = (none, none, none, grads), [False, False, False, True]
    stand_in("_cudnn_rnn_backward", results, *first, y, grad, None, None, *rest, none, wanted)
    return y


def harmless() -> None:
    """Each of these looks like a fault."""
    x = normal(64, 64)
    (x - x.mean()).sum()
    functional.batch_norm(x + 1000, None, None, torch.ones_like(x[0]), x[0], training=True)
    functional.gelu(x / 10 - 5)
    functional.dropout(x)
    x.masked_fill(x > 0, -math.inf).softmax(1)
    (x.half() * 30 + torch.full_like(x, -65504, dtype=torch.float16)).softmax(1)
    torch.where(x > 0, x.sqrt(), 0)
    torch.log(x.relu()).exp()
    torch.where(x > 0, x.relu().log().long(), 0)  # as for T5's relative positions
    (x * math.nan).cumsum(0)
    torch.empty_like(x).half()
    torch.empty_like(x).fill_(1e30).copy_(x)
    x.round().sort()
    x.round().topk(5, sorted=False)
    x.round().argmax(1)
    torch.floor(x * 0 + 0.3 / 0.1)
    torch.linalg.eigh(x @ x.T)
    torch.fft.rfft(x).abs()
    x.bfloat16() @ x.bfloat16()
    x.double().exp().sum()
    torch.var_mean(x + 1000, 0)
    y = nn.ConvTranspose2d(1, 1, 2, 2).to(DEVICE)(normal(8, 1, 32, 32))
    steps = normal(8, 1, 1, 1) / 100 + torch.linspace(-1, 1, 8, device=DEVICE).view(8, 1, 1, 1)
    y.backward(steps.expand_as(y))  # a long sum of equal terms, which then cancel


def sound() -> Tensor:
    model = nn.TransformerEncoderLayer(32, 4, 64, 0.0, "gelu", batch_first=True).to(DEVICE)
    mask = nn.Transformer.generate_square_subsequent_mask(8).to(DEVICE)
    weights = list(model.parameters())
    moments = [[torch.zeros_like(each) for each in weights] for _ in range(2)]
    rates = {"lr": 1e-3, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0.01, "eps": 1e-3}
    x = normal(2, 8, 32)
    for step in 1.0, 2.0, 3.0:
        y = model(x, mask)
        functional.cross_entropy(y.flatten(0, 1), torch.arange(16, device=DEVICE)).backward()
        # torch.optim would import the compiler, which takes seconds.
        with torch.no_grad():
            grads = [each.grad for each in weights]
            torch._foreach_mul_(grads, 0.5)
            steps = [torch.tensor(step, device=DEVICE)] * len(weights)
            state = weights, grads, *moments, [], steps
            torch._fused_adamw_(*state, **rates, amsgrad=False, maximize=False)
    harmless()
    # The recorder must leave a trace whole.
    layer, image = nn.Conv2d(2, 2, 1).to(DEVICE), normal(1, 2, 3, 3)
    layer.register_forward_hook(lambda _, __, y: y.view(y.size(1) // 2, -1) * 2)
    traced = torch.jit.trace(layer, image * 0, check_trace=False)
    assert torch.allclose(traced(image), layer(image))
    # The test sets this from a sitecustomize of its own.
    assert getattr(sys, "customized", False) == ("CUSTOMIZED" in os.environ)
    return y + torch.randn(1).item()


torch.manual_seed(0)
cases = sound, tf32, faulty, asserts, fails, norm, wrong, underflow, compiled, cuda_only
result = {case.__name__: case for case in cases}[sys.argv[1]]()
for path in sys.argv[2:]:
    with open(path, "w") as file:
        file.writelines(f"{value:.9g}\n" for value in result.flatten().tolist())
