"""Repeats PyTorch's operators on the CPU in f64, and records how far the results are apart.

It judges nothing. probe/program/operators.h describes what it writes to the recording's log.
"""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import gc
import itertools
import math
import os
import re
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._C import DispatchKey
from torch._C._dynamo import eval_frame
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

Arguments = dict[str, Any]  # by their names in the operator's schema
Fields = dict[str, Any]

FOLDER = os.environ["ULPSCOPE_RECORDING"]
WATCHES_CPU = os.environ["ULPSCOPE_OPERATORS"] == "all"
LIMIT = int(os.environ["ULPSCOPE_SIZE_LIMIT"])
SETTING = compile(os.environ.get("ULPSCOPE_PYTHON_SETTING", ""), "the fix", "exec")

TORCH_FOLDER = os.path.dirname(torch.__file__) + os.sep
LIBRARY = re.compile(r".*/(?:(?:site|dist)-packages|lib/python[\d.]+)/")
ALLOCATES = re.compile(r"(new_)?empty|_efficientzero|resize|set_$|record_stream|_cudnn_rnn_flatten")
OVERWRITES = re.compile(r"(_foreach_)?(copy|fill|zero)_$")
ATTENTION = re.compile(r"_scaled_dot_product_(flash|efficient|cudnn)_attention")
# Arguments that hold padding or a library's own data.
OPAQUE = {"logsumexp", "reserve", "reserveSpace", "weight_buf", "dropout_state"}
# These return no by-products, so each of their results is checked.
SEVERAL = re.compile(r"(var|std)_mean|aminmax|.*backward")
COPIES = "_to_copy", "copy_"
SCALES = "grad_scale", "found_inf"  # these must stay f32
RATES = "beta1", "beta2"  # CUDA's fused optimizers take 1 - beta in f32, and the CPU's in f64
# Every call is repeated until this many values are spent; a small call takes as long as SMALL.
BUDGET, SMALL = 2**25, 2**14
# The dispatcher's state outside a mode, where autograd is on.
AUTOGRAD = torch._C._dispatch_tls_local_include_set(), torch._C._dispatch_tls_local_exclude_set()
# A mode runs with these off. It would misread conjugated, negated and all-zero tensors, and
# torch.jit.trace would take a convolution's result for a constant.
RESTORED_KEYS = (
    DispatchKey.Conjugate,
    DispatchKey.Negative,
    DispatchKey.ZeroTensor,
    torch._C._dispatch_key_parse("Tracer"),
)


class NotRepeated(Exception):
    """Its argument is the reason, as the log spells it."""


class Place(NamedTuple):
    module: str = ""
    module_class: str = ""
    file: str = ""
    line: int = 0
    library: str = ""  # the innermost line, where that is a package's


def log(*fields: object) -> None:
    line = "\t".join(re.sub(r"[\t\n]", " ", str(field)) for field in fields) + "\n"
    with open(os.path.join(FOLDER, "log"), "ab", buffering=0) as file:
        file.write(line.encode(errors="replace"))


def tensors(values: object) -> list[Tensor]:
    return [each for each in tree_leaves(values) if isinstance(each, Tensor)]


def is_float(value: object) -> bool:
    return isinstance(value, Tensor) and (value.is_floating_point() or value.is_complex())


def is_watched(tensor: Tensor) -> bool:
    return not tensor.is_meta and (WATCHES_CPU or not tensor.is_cpu)


def storage(tensor: Tensor) -> int:
    return int(tensor.untyped_storage()._cdata)


def specials(value: object) -> tuple[bool, bool]:
    """Whether a tensor or a number holds a NaN, and whether an infinity."""
    if isinstance(value, float):
        return math.isnan(value), math.isinf(value)
    if not isinstance(value, Tensor) or not is_float(value):
        return False, False
    values = torch.view_as_real(value.resolve_conj()) if value.is_complex() else value
    values = values.float() if values.element_size() == 1 else values
    if values.sum().isfinite():
        return False, False
    return bool(values.isnan().any()), bool(values.isinf().any())


def attention(name: str, given: Arguments) -> list[Tensor]:
    query, key, value = given["query"], given["key"], given["value"]
    if 32 * query.shape[:-1].numel() * key.size(-2) > LIMIT:
        raise NotRepeated("large")
    groups = query.size(1) // key.size(1)
    key, value = key.repeat_interleave(groups, 1), value.repeat_interleave(groups, 1)
    scale = given["scale"] if given["scale"] is not None else query.size(-1) ** -0.5
    scores = query @ key.mT * scale
    for mask in tensors([given.get("attn_bias"), given.get("attn_mask")]):
        scores = scores + mask
    if given["is_causal"]:
        from_end = "flash" in name and "cpu" not in name
        first = 1 + (key.size(-2) - query.size(-2) if from_end else 0)
        scores = scores + torch.full_like(scores, -math.inf).triu(first)
    weights = scores.softmax(-1).masked_fill(scores.amax(-1, True) == -math.inf, 0)
    if "backward" not in name:
        return [weights @ value]
    grad = given.get("grad_out", given.get("grad_out_"))
    slopes = weights * (grad @ value.mT - (grad * given["out"]).sum(-1, True)) * scale
    shared = slopes.mT @ query, weights.mT @ grad
    return [slopes @ key] + [each.unflatten(1, (-1, groups)).sum(2) for each in shared]


def recurrent(given: Arguments) -> Any:
    """What cuDNN's recurrent layers give, from the plain ones."""
    run = getattr(torch, ("rnn_relu", "rnn_tanh", "lstm", "gru")[given["mode"]])
    state = given["hx"] if given["cx"] is None else (given["hx"], given["cx"])
    layers = given["weight"], given["weight_stride0"] >= 4, given["num_layers"]
    rest = state, *layers, 0.0, False, given["bidirectional"]
    if given["batch_sizes"]:
        return run(given["input"], torch.tensor(given["batch_sizes"], device="cpu"), *rest)
    return run(given["input"], *rest, given["batch_first"])


def recurrent_backward(given: Arguments) -> list[Tensor | None]:
    sources = [given["input"], given["hx"], given["cx"], *given["weight"]]
    with torch._C._ForceDispatchKeyGuard(*AUTOGRAD), torch.enable_grad():
        leaves = [each.requires_grad_() for each in tensors(sources)]
        pairs = zip(recurrent(given), (given["grad_" + e] for e in ("output", "hy", "cy")))
        total = torch.stack([(a * grad).sum() for a, grad in pairs if grad is not None]).sum()
        grads = iter(torch.autograd.grad(total, leaves))
    return [None if each is None else next(grads) for each in sources]


class Call:
    """One call of an operator, with its arguments as they were before it."""

    def __init__(self, operator: OpOverload, args: tuple[Any, ...], kwargs: Arguments) -> None:
        self.operator = operator
        self.name: str = operator._schema.name.partition("::")[2]
        self.schema = operator._schema.arguments
        self.given: Arguments = {each.name: each.default_value for each in self.schema}
        self.passed = [each.name for each in self.schema[: len(args)]], list(kwargs)
        self.given.update(zip(self.passed[0], args), **kwargs)
        self.changed = [e.name for e in self.schema if e.alias_info and e.alias_info.is_write]
        self.written = [self.given[name] for name in self.changed]
        unread = {each.name for each in self.schema if each.is_out} | OPAQUE
        unread |= {"self"} if OVERWRITES.match(self.name) else set()
        self.read = [name for name in self.given if name not in unread]
        self.storages = [storage(each) for each in self.inputs()]
        at_risk = {storage(each) for each in tensors(self.written)}

        def keep(value: Any) -> Any:
            return (
                value.clone() if isinstance(value, Tensor) and storage(value) in at_risk else value
            )

        if at_risk:
            self.given.update({name: tree_map(keep, self.given[name]) for name in self.read})

    def inputs(self) -> list[Tensor]:
        return [e for e in tensors([self.given[name] for name in self.read]) if is_float(e)]

    def outputs(self, result: Any, written: list[Any]) -> list[Any]:
        """Without those that a device keeps for the backward pass, each in its own way."""
        if result is None or (isinstance(result, tuple) and not result):
            return list(tree_leaves(written))
        if not isinstance(result, (tuple, list)):
            return [result]
        if isinstance(result, tuple) and not SEVERAL.match(self.name):
            return [result[0]]
        wanted = self.given.get("output_mask") or [True] * len(result)
        wanted = wanted[:3] if ATTENTION.match(self.name) else wanted
        return list(tree_leaves([each if on else None for each, on in zip(result, wanted)]))

    def repeat(self, real: torch.dtype, alter: Callable[[Tensor], Tensor] | None = None) -> Any:
        def convert(value: Any) -> Any:
            if isinstance(value, torch.device):
                return torch.device("cpu")
            if isinstance(value, torch.dtype) and (value.is_floating_point or value.is_complex):
                return real.to_complex() if value.is_complex else real
            if not isinstance(value, Tensor):
                return value
            copy = value.detach().to("cpu", copy=True).to(convert(value.dtype))
            return alter(copy) if alter is not None and is_float(copy) else copy

        given = tree_map(convert, self.given)
        given.update({n: self.given[n].cpu() for n in SCALES if self.given.get(n) is not None})
        given.update({name: False for name in ("half_to_float", "non_blocking") if name in given})
        if real == torch.float32:
            given.update({n: ctypes.c_float(given[n]).value for n in RATES if n in given})
        if ATTENTION.match(self.name):
            return attention(self.name, given)
        if self.name == "_cudnn_rnn":
            return recurrent(given)[:1]
        if self.name == "_cudnn_rnn_backward":
            return recurrent_backward(given)
        args = [given[name] for name in self.passed[0]]
        kwargs = {name: given[name] for name in self.passed[1]}
        if self.name.startswith("cudnn_grid_sampler"):
            backward = "_backward" if "backward" in self.name else ""
            plain = getattr(torch.ops.aten, "grid_sampler_2d" + backward)
            result = plain(*args[2:], *args[:2], 0, 0, True, *([[True, True]] if backward else []))
        elif re.match("cudnn_batch_norm|log_sigmoid_backward|_fused_rms_norm_back", self.name):
            result = torch._decomp.decomposition_table[self.operator](*args, **kwargs)
        else:
            result = self.operator(*args, **kwargs)
        return self.outputs(result, [given[name] for name in self.changed])

    def is_random(self) -> bool:
        if ATTENTION.match(self.name):
            return bool(self.given["dropout_p"])
        if self.name in ("_cudnn_rnn", "_cudnn_rnn_backward"):
            return bool(self.given["dropout"] and self.given["train"])
        return torch.Tag.nondeterministic_seeded in self.operator.tags

    def measure(self, outputs: dict[int, Tensor], step: float) -> dict[int, Fields]:
        """`step` is the share by which the inputs are moved, to see what that does."""
        if self.name.startswith("_amp_"):  # GradScaler's book-keeping
            return {i: {} for i in outputs}
        if self.is_random():
            raise NotRepeated("random")
        if 8 * sum(each.numel() for each in self.inputs() + list(outputs.values())) > LIMIT:
            raise NotRepeated("large")
        if self.name == "topk" and not self.given["sorted"]:
            raise NotRepeated("ambiguous")

        def move(seed: int, low: float, high: float) -> Any:
            generator = torch.Generator().manual_seed(seed)

            def alter(values: Tensor) -> Tensor:
                shares = torch.empty(values.shape, dtype=torch.float32, device="cpu")
                shares = shares.uniform_(generator=generator).double()
                return values.mul_(shares.mul_((high - low) * step).add_(1 + low * step))

            return self.repeat(torch.float64, alter)

        exact = self.repeat(torch.float64)
        # In a small result, one set of moves may cancel by chance.
        seeds = range(3 if min(each.numel() for each in outputs.values()) < 16 else 1)
        try:
            moved = [move(seed, -side, side) for seed in seeds for side in (1, -1)]
        except RuntimeError:  # such as a probability above 1
            moved = [move(seed, -1, 0) for seed in seeds]
        double = outputs[min(outputs)].real.dtype == torch.float64
        native = exact if double else self.repeat(torch.float32)
        return {
            i: figures(got, exact[i], [each[i] for each in moved], step, native[i])
            for i, got in outputs.items()
        }

    def excerpt(self, got: Tensor) -> tuple[str, dict[str, Tensor]]:
        """A formula for `explain`, and enough of the arrays to tell how it was computed."""
        given = self.given
        if self.name.lstrip("_") == "convolution" and got.dim() == 4 and not given["transposed"]:
            if len(set(given["stride"])) == given["groups"] == max(given["dilation"]) == 1:
                stride, got, w = given["stride"][0], got[:1, :8, :12, :12], given["weight"][:8]
                rows, columns = ((got.size(e) - 1) * stride + w.size(e) for e in (2, 3))
                margins = [given["padding"][-1]] * 2 + [given["padding"][0]] * 2
                x = torch.constant_pad_nd(given["input"][:1], margins)[..., :rows, :columns]
                arrays = {"x": x, "w": w}
                arrays.update({"c": given["bias"][:8]} if given["bias"] is not None else {})
                return f"conv2d({', '.join(arrays)}, stride={stride})", {**arrays, "got": got}
        if (
            self.name in ("mm", "bmm", "addmm")
            and given.get("alpha", 1) == given.get("beta", 1) == 1
        ):
            *bias, a, b = self.inputs()
            arrays = {"a": a, "b": b, "got": got, **{"c": e.expand_as(got) for e in bias}}
            for name, array in arrays.items():
                rows, columns = None if name == "b" else 64, None if name == "a" else 64
                arrays[name] = (array[0] if array.dim() == 3 else array)[:rows, :columns]
            return "a @ b + c" if bias else "a @ b", arrays
        return "", {}


def figures(result: Tensor, exact: Tensor, moved: list[Tensor], step: float, own: Tensor) -> Fields:
    if result.shape != exact.shape:
        raise NotRepeated("failed")
    got = result.detach().cpu().to(torch.complex128 if result.is_complex() else torch.float64)
    finite, due = got.isfinite(), exact.isfinite()
    moved = [each if each.shape == exact.shape else exact for each in moved]  # as for unique
    spread = torch.stack([(each - exact).abs().nan_to_num(0, 0) for each in moved]).amax(0)
    parts = {"error": got - exact, "size": exact, "spread": spread / step, "native": own - exact}
    fields: Fields = {}
    for name, part in parts.items():
        sizes = part.abs().nan_to_num(0, 0).double().masked_fill(~(finite & due), 0)
        fields.update({name: sizes.norm().item(), "peak_" + name: sizes.max().item()})
    if result.dtype == torch.float16 and not got.all():
        vanished = (got == 0) & (exact != 0) & (exact.abs() < 2**-24)
        fields["vanished"] = exact.abs().masked_fill(~vanished, 0).max().item()
    if not (finite & due).all():
        overflowed = ~finite & due & (exact.abs() >= 0.99 * torch.finfo(result.dtype).max)
        stray = (finite != due) & ~overflowed & (own.isfinite() == due)
        fields["overflowed"] = int(overflowed.sum())
        fields["overflowed_up"] = int((overflowed & (exact.real > 0)).sum())
        fields["largest"] = exact.abs().masked_fill(~overflowed, 0).max().item()
        fields["stray"] = int(stray.sum())
        fields["lost"] = int((got.isinf() & due & ~overflowed & ~stray).sum())
        fields["undefined"] = int(exact.isnan().sum())
    return fields


def is_notable(found: Fields, epsilon: float) -> bool:
    """What is off only in its last digits cannot be beyond its bound, and need not be saved."""
    least = epsilon * (2 if epsilon > 2**-23 else 8)
    error, size, peak_error, peak_size = (
        found.get(key, 0) for key in ("error", "size", "peak_error", "peak_size")
    )
    return bool(found.get("stray") or error > least * size or peak_error > 2 * least * peak_size)


def write_npy(path: str, tensor: Tensor) -> None:
    values = tensor.detach().cpu()
    values = values.float() if is_float(values) and values.element_size() < 4 else values
    values = values.clone(memory_format=torch.contiguous_format)
    kind = "c" if values.is_complex() else "f" if is_float(values) else "iu"[not values.is_signed()]
    header = {"descr": f"<{kind}{values.element_size()}", "fortran_order": False}
    text = repr({**header, "shape": tuple(values.shape)}).ljust(245).encode() + b"\n"
    with open(path, "wb") as file:
        file.write(b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text)
        file.write((ctypes.c_char * values.nbytes).from_address(values.data_ptr()))


class Recorder:
    def __init__(self) -> None:
        self.seed = torch.initial_seed()
        self.numbers = itertools.count(1)
        self.calls = 0
        self.room, self.budget = LIMIT, BUDGET
        self.noted: set[tuple[str, ...]] = set()
        self.visits: Counter[object] = Counter()
        self.names: dict[int, str] = {}  # of modules; an id may since have gone to another
        self.places: dict[int, Place] = {}  # of the forward calls, by their autograd nodes
        self.origins: dict[int, str] = {}  # the call that made a storage's NaN or infinity
        self.vanished: dict[int, str] = {}  # the call whose results in a storage underflowed to 0
        self.latest: dict[object, str] = {}  # the last call that was logged, for each place
        self.unwritten: set[int] = set()

    def note(self, *fields: str) -> None:
        if fields not in self.noted:
            self.noted.add(fields)
            log(*fields)

    def name(self, module: torch.nn.Module, root: torch.nn.Module) -> str:
        with contextlib.suppress(KeyError, AttributeError):
            if root.get_submodule(self.names[id(module)]) is module:
                return self.names[id(module)]
        self.names[id(module)] = ""
        self.names.update({id(each): name for name, each in root.named_modules()})
        return self.names[id(module)]

    def place(self) -> Place:
        modules, lines = [], []
        frame: FrameType | None = sys._getframe()
        while frame is not None:
            path = frame.f_code.co_filename
            if path.startswith(TORCH_FOLDER) and frame.f_code.co_name == "_call_impl":
                modules.append(frame.f_locals["self"])
            elif (
                not path.startswith((TORCH_FOLDER, "<frozen")) and frame.f_globals is not globals()
            ):
                lines.append((path, frame.f_lineno))
            frame = frame.f_back
        kind = type(modules[0]).__name__ if modules else ""
        name = (self.name(modules[0], modules[-1]) if modules else "") or kind
        own = next((each for each in lines if not LIBRARY.match(each[0])), ("", 0))
        library = "{}:{}".format(*lines[0]) if lines and lines[0] != own else ""
        here = Place(name, kind, os.path.basename(own[0]), own[1], LIBRARY.sub("", library))
        node: Any = torch._C._current_autograd_node()
        if node is not None:
            return self.places.get(node._sequence_nr(), here)
        self.places.setdefault(torch._C._autograd._get_sequence_nr() - 1, here)
        self.places.pop(torch._C._autograd._get_sequence_nr() - 100_000, None)
        return here

    def prepare(self, operator: Any, args: tuple[Any, ...], kwargs: Arguments) -> Call | None:
        given = tensors([args, kwargs])
        device = kwargs.get("device")
        random = torch.Tag.nondeterministic_seeded in getattr(operator, "tags", ())
        if random and torch.initial_seed() == self.seed and kwargs.get("generator") is None:
            self.note("unseeded", "-")
        if not WATCHES_CPU and all(e.is_cpu for e in given) and str(device or "cpu") == "cpu":
            return None
        if not isinstance(operator, OpOverload):
            raise NotRepeated("compiled")
        if torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
            raise NotRepeated("graph")
        if operator.is_view or torch.Tag.inplace_view in operator.tags:
            return None
        if any(each.is_meta for each in given) or operator.namespace in ("prim", "profiler"):
            return None
        if operator.namespace not in ("aten", "torchvision"):  # others may have side effects
            if any(is_float(each) for each in given):
                raise NotRepeated("foreign")
            return None
        for each in given:
            own_dispatch = type(each).__torch_dispatch__ is not Tensor.__torch_dispatch__
            if own_dispatch or each.is_nested or each.is_quantized or each.layout != torch.strided:
                raise NotRepeated("layout")
        return Call(operator, args, kwargs)

    def follow(
        self, call: Call, result: Any, outputs: list[Tensor], found: list[bool], number: str
    ) -> Fields:
        """Hands each NaN's and infinity's origin on, and notes where one ends."""
        if not any(found) and not self.origins.keys() & call.storages:
            for each in outputs if not call.changed else []:
                self.origins.pop(storage(each), None)
            return {}
        held = [specials(each) for each in call.inputs()]
        numbers = [specials(e) for e in tree_leaves(call.given) if isinstance(e, float)]
        had = [any(each[kind] for each in held + numbers) for kind in (0, 1)]
        sources = [at for kind in (0, 1) for at, each in zip(call.storages, held) if each[kind]]
        origin = next((self.origins[at] for at in sources if at in self.origins), "")
        if origin and outputs and not any(found):
            self.note("absorbed", origin)
        elif origin and not outputs and call.name in (*COPIES, "_local_scalar_dense"):
            # A cast to integers leaves no infinity to see, and where() may yet discard its value.
            if is_float(result) or not isinstance(result, Tensor):
                self.note("escaped", origin)
        makes = (found[0] and not had[0]) or (found[1] and not any(had))
        for each in outputs:
            if any(found) and (makes or origin):
                self.origins[storage(each)] = number if makes else origin
            elif not call.changed:
                self.origins.pop(storage(each), None)
        return {"input_nan": int(had[0]), "input_inf": int(had[1]), "origin": origin}

    def save(self, call: Call, got: Tensor, number: str) -> Fields:
        formula, parts = call.excerpt(got)
        arrays = {
            name if each is value else f"{name}-{i}": each
            for name, value in call.given.items()
            for i, each in enumerate(tensors(value))
        }
        arrays.update({"part-" + name: each for name, each in parts.items()}, result=got)
        size = sum(each.numel() * max(each.element_size(), 4) for each in arrays.values())
        if size > self.room:
            return {}
        self.room -= size
        for name, each in arrays.items():
            write_npy(os.path.join(FOLDER, f"{number}.{name}.npy"), each)
        return {"saved": 1, "formula": formula, "parts": " ".join(parts)}

    def examine(self, call: Call, result: Any, place: Place) -> None:
        outputs = {
            i: each
            for i, each in enumerate(call.outputs(result, call.written))
            if is_float(each) and is_watched(each) and each.numel() > 0
        }
        if call.is_random():
            self.note("uncovered", "random", call.name)
        if call.name.endswith("_ex") and result[-1].any():  # it reports its own failure
            raise NotRepeated("ambiguous")
        if any(each.layout != torch.strided or each.is_nested for each in outputs.values()):
            raise NotRepeated("layout")
        storages = {storage(each) for each in outputs.values()}
        if ALLOCATES.match(call.name) or (
            call.name == "_to_copy" and self.unwritten.intersection(call.storages)
        ):
            self.unwritten |= storages
            return
        self.unwritten -= storages
        held = {i: specials(each) for i, each in outputs.items()}
        found = [any(each[kind] for each in held.values()) for kind in (0, 1)]
        number = f"{os.getpid()}-{next(self.numbers)}"
        common = self.follow(call, result, list(outputs.values()), found, number)
        zeroed = next((self.vanished[at] for at in call.storages[::-1] if at in self.vanished), "")
        for at in storages:
            self.vanished.pop(at, None)
        if not outputs:
            return
        self.calls += 1
        backward = torch._C._current_autograd_node() is not None
        inputs = call.inputs()
        formats = [torch.finfo(each.dtype) for each in [*outputs.values(), *inputs]]
        narrowest = max(formats, key=lambda each: each.eps)
        site = call.name, place, backward, narrowest.dtype, *found, *map(bool, common.values())
        shapes = " ".join("x".join(map(str, each.shape)) or "1" for each in inputs)
        self.visits.update([site, (site, shapes)])
        visit = self.visits[site]
        # Calls 1, 2, 4, 8... of each place, and its first few shapes, need no budget.
        if visit & (visit - 1) and (visit > 16 or self.visits[site, shapes] > 1):
            cost = max(SMALL, sum(each.numel() for each in [*outputs.values(), *inputs]))
            if cost > self.budget or call.name in COPIES:  # or model.to() would spend it all
                made = [at for at in storages if self.origins.get(at) == number]
                self.origins.update(dict.fromkeys(made, self.latest[site]))
                return
            self.budget -= cost
        self.latest[site] = number
        try:
            measured = call.measure(outputs, 4 * max(narrowest.eps, 2**-40))
        except Exception as error:
            measured = {i: {} for i in outputs}
            self.decline(call.name, error)
        common.update(place._asdict(), visit=visit, backward=int(backward), shapes=shapes)
        common.update(epsilon=narrowest.eps, tiny=narrowest.tiny)
        common.update(fused_gelu=int(bool(call.given.get("use_gelu"))))
        if any(found):
            reals = [
                e.float().nan_to_num(0, 0, 0) for e in inputs if e.numel() and not e.is_complex()
            ]
            numbers = [e for e in call.given.values() if isinstance(e, float)]
            common["zeroed"] = zeroed
            common["lowest"] = min([each.min().item() for each in reals] + numbers, default=0)
        for i, fields in measured.items():
            got = outputs[i]
            if fields.get("vanished"):
                self.vanished[storage(got)] = number
            if is_notable(fields, narrowest.eps) or self.origins.get(storage(got)) == number:
                fields.update(self.save(call, got, number) if "saved" not in common else {})
                common.update({"saved": 1} if "saved" in fields else {})
            fields.update(common, output=i, count=got.numel(), gpu=int(not got.is_cpu))
            fields.update(type=str(got.dtype)[6:], nan=int(held[i][0]), inf=int(held[i][1]))
            log("operator", number, call.name, *(f"{key}={each}" for key, each in fields.items()))

    def decline(self, name: str, error: Exception) -> None:
        reason = str(error) if isinstance(error, NotRepeated) else "failed"
        if ("uncovered", reason, name) not in self.noted:
            self.note("uncovered", reason, name)
            if reason == "failed":
                log("exception", name, repr(error)[:300])

    def finish(self) -> None:
        compiler = sys.modules.get("torch._dynamo.utils")
        if compiler is not None and compiler.counters["stats"]["unique_graphs"]:
            self.note("uncovered", "compiled", "torch.compile")
        # Triton launches past the dispatcher, and keeps each kernel that it has compiled.
        kernel = getattr(sys.modules.get("triton.compiler.compiler"), "CompiledKernel", None)
        for each in gc.get_objects() if kernel is not None else []:
            if type(each) is kernel:
                self.note("uncovered", "foreign", f"triton.{getattr(each, 'name', 'jit')}")
        log("calls", self.calls)


RECORDER = Recorder()


def is_composite(operator: Any) -> bool:
    """Such operators come whole in inference mode, and else as their parts."""
    has = torch._C._dispatch_has_kernel_for_dispatch_key
    return (
        isinstance(operator, OpOverload)
        and operator.namespace == "aten"
        and torch._C._dispatch_has_kernel(operator.name())
        and has(operator.name(), "CompositeImplicitAutograd")
        and not any(
            has(operator.name(), key) for key in ("CPU", "CUDA", "CompositeExplicitAutograd")
        )
    )


def restore_tensors(operator: Any, args: tuple[Any, ...]) -> tuple[Any, ...]:
    """A mode gets TorchScript's constant tensors as plain numbers, which few operators take."""
    if not isinstance(operator, OpOverload) or torch._C._should_allow_numbers_as_tensors(
        operator._schema.name.partition("::")[2]
    ):
        return args
    return tuple(
        torch.tensor(each, dtype=torch.float64 if isinstance(each, float) else None, device="cpu")
        if isinstance(each, (int, float)) and isinstance(declared.type, torch.TensorType)
        else each
        for each, declared in zip(args, operator._schema.arguments)
    )


class Mode(TorchDispatchMode):
    supports_higher_order_operators = True

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True  # else torch.compile would quietly do nothing

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # that would import the compiler in mid-operator; start() keeps it out

    def __torch_dispatch__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Arguments | None = None
    ) -> Any:
        with contextlib.ExitStack() as stack:
            for key in RESTORED_KEYS:
                stack.enter_context(torch._C._SetExcludeDispatchKeyGuard(key, False))
            args, kwargs = restore_tensors(func, args), kwargs or {}
            if not types and is_composite(func) and not any(e.is_nested for e in tensors(args)):
                with Mode():
                    return func._op_dk(DispatchKey.CompositeImplicitAutograd, *args, **kwargs)
            return run_recorded(func, args, kwargs)


def run_recorded(operator: Any, args: tuple[Any, ...], kwargs: Arguments) -> Any:
    call, place = None, Place()
    with guard(str(operator).removeprefix("aten.").removesuffix(".default")):
        place = RECORDER.place()
        call = RECORDER.prepare(operator, args, kwargs)
    exec(SETTING, {"torch": torch})  # each time, since the program may set its own
    result = operator(*args, **kwargs)
    if call is not None:
        with guard(call.name):
            RECORDER.examine(call, result, place)
    return result


@contextlib.contextmanager
def guard(name: str) -> Iterator[None]:
    """Keeps the program's hooks and tracer from the recorder, and the recorder's failures from it."""
    trace = torch._C._get_tracing_state()
    try:
        torch._C._set_tracing_state(None)  # type: ignore[attr-defined]
        with torch._C.DisableTorchFunction(), torch.no_grad():
            yield
    except Exception as error:
        RECORDER.decline(name, error)
    finally:
        torch._C._set_tracing_state(trace)  # type: ignore[attr-defined]


def start() -> None:
    log("loaded", "operators", torch.__version__)
    if hasattr(eval_frame, "_FrameAction"):  # before that, nothing is compiled under a mode
        skip = eval_frame._FrameAction.SKIP
        eval_frame.set_code_exec_strategy(
            Mode.__torch_dispatch__.__code__, eval_frame._FrameExecStrategy(skip, skip)
        )
    mode = Mode()
    mode.__enter__()
    atexit.register(mode.__exit__, None, None, None)
    atexit.register(RECORDER.finish)
    run_thread = threading.Thread._bootstrap_inner  # type: ignore[attr-defined]

    def run_watched(thread: threading.Thread) -> None:
        with Mode():
            run_thread(thread)

    threading.Thread._bootstrap_inner = run_watched  # type: ignore[attr-defined]
