"""Runs a @triton.jit kernel on Skerry's CPU executor, which looks for races and bad accesses."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.runtime.jit import create_function_from_signature

from .._run import argument_of, launch, spell_size
from ._handover import Handover
from ._stages import Stages, module_of


class Tensor:
    """A NumPy array, with what Triton asks of a tensor."""

    def __init__(self, array: np.ndarray):
        self.array, self.dtype = array, array.dtype.name

    def data_ptr(self) -> int:
        """The executor aligns every buffer, as a GPU's allocator does."""
        return 0

    def span(self) -> np.ndarray:
        """From its first element to its last, for the kernel does its own striding."""
        array = self.array
        if any(stride < 0 for stride in array.strides):
            raise ValueError("an array with a negative stride cannot be passed as a pointer")
        reach = sum((size - 1) * stride for size, stride in zip(array.shape, array.strides, strict=True))
        return as_strided(array, (reach // array.itemsize + 1 if array.size else 0,), (array.itemsize,))


class Specialised(NamedTuple):
    source: Any
    options: Any
    arguments: dict[str, Any]


def target_named(name: str) -> Any:
    if name.startswith("sm_"):
        return GPUTarget("cuda", int(name[3:].rstrip("af")), 32)
    return GPUTarget("hip", name, 32 if name.startswith("gfx1") else 64)


def as_triton_takes(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return Tensor(value)
    if isinstance(value, np.generic):
        return value.item()
    return tuple(map(as_triton_takes, value)) if type(value) is tuple else value


def specialise(kernel: Any, backend: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Specialised:
    """As a launch does, but without a GPU's driver."""
    keywords = {name: as_triton_takes(value) for name, value in keywords.items()}
    bind = create_function_from_signature(kernel.signature, kernel.params, backend)
    bound, specialisation, rest = bind(*map(as_triton_takes, arguments), **keywords)
    options, signature, constants, attributes = kernel._pack_args(backend, keywords, bound, specialisation, rest)
    return Specialised(ASTSource(kernel, signature, constants, attributes), options, bound)


def lower(backend: Any, source: Any, options: Any) -> tuple[Handover, dict[str, Any]]:
    """The module that a GPU would get, and Triton's metadata."""
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    implementation = backend.get_codegen_implementation(options)
    module = source.make_ir(backend.target, options, implementation, backend.get_module_map(), context)
    stages: dict[str, Any] = {}
    backend.add_stages(stages, options, source.language)
    metadata = {"target": backend.target, **options.__dict__}
    for name in list(stages)[: list(stages).index("llir")]:
        module = stages[name](module, metadata)
    return Stages(backend, stages, options, backend.target.arch, True).take(module, metadata), metadata


def passed_values(kind: Any, value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The parameters that are left once tuples are taken apart and constants are gone."""
    if isinstance(kind, tuple):
        for index, member in enumerate(kind):
            yield from passed_values(member, value[index], f"{name}[{index}]")
    elif kind != "constexpr":
        yield name, value.span() if isinstance(value, Tensor) else value


class Checked:
    def __init__(self, kernel: Any, target: str, options: dict[str, object]):
        self.kernel, self.backend, self.options = kernel, make_backend(target_named(target)), options

    def __getitem__(self, grid: Any) -> Callable[..., None]:
        return lambda *arguments, **keywords: self.launch(grid, arguments, keywords)

    def launch(self, grid: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        source, options, bound = specialise(self.kernel, self.backend, arguments, keywords)
        grid = grid(bound) if callable(grid) else grid
        if math.prod(grid) == 0:
            return
        handover, metadata = lower(self.backend, source, options)
        values = [each for name, kind in source.signature.items() for each in passed_values(kind, bound[name], name)]
        for name in ("global_scratch", "profile_scratch"):
            size = (metadata[f"{name}_size"] or 0) * math.prod(grid)
            values.append((name, np.zeros(size, np.uint8) if size else None))
        launch(
            module_of(handover, source.name),
            source.name,
            [argument_of(value, name) for name, value in values],
            grid=spell_size(grid),
            block=metadata["num_warps"] * options.warp_size,
            shared_bytes=metadata["shared"],
            link=handover.libraries,
            **self.options,
        )


def checked(kernel: Any, target: str = "sm_80", **options: object) -> Checked:
    """`checked(kernel)[grid](...)` runs the code that `target` would get, on NumPy arrays. A fault raises Error, with
    the kernel's line in Python. The options are those of `skerry.run`."""
    return Checked(kernel, target, options)
