"""Writes a function of one shape and a given size, to show that no pass is quadratic or recurses on it."""

import sys
from collections.abc import Callable, Iterator

HEAD = """llvm.func @f(%c: i1, %x: i32, %g: !llvm.ptr) -> i32 {
%one = llvm.mlir.constant(1 : i32) : i32
%p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
llvm.store %x, %p : i32, !llvm.ptr
llvm.br ^b0"""
TAIL = "%r = llvm.load %p : !llvm.ptr -> i32\nllvm.return %r : i32\n}"


def stir(i: int, slot: str = "%p") -> str:
    return f"""%l{i} = llvm.load {slot} : !llvm.ptr -> i32
%m{i} = llvm.mul %l{i}, %x : i32
llvm.store %m{i}, {slot} : i32, !llvm.ptr"""


def nested_diamonds(n: int) -> Iterator[str]:
    yield HEAD
    for i in range(n):
        yield f"^b{i}:\n%t{i} = llvm.load volatile %g : !llvm.ptr -> i1\nllvm.cond_br %t{i}, ^b{i + 1}, ^side{i}"
        yield f"^side{i}:\nllvm.store %x, %p : i32, !llvm.ptr\nllvm.br ^out{i + 1}"
    yield f"^b{n}:\nllvm.br ^out{n}"
    yield from (f"^out{i}:\n{stir(i)}\nllvm.br ^out{i - 1}" for i in range(n, 0, -1))
    yield f"^out0:\n{TAIL}"


def early_returns(n: int) -> Iterator[str]:
    """Each value is used after all the later returns."""
    yield HEAD
    yield from (f"^b{i}:\n{stir(i)}\nllvm.cond_br %c, ^b{i + 1}, ^out" for i in range(n))
    yield f"^b{n}:"
    yield from (f"llvm.store %m{i}, %g : i32, !llvm.ptr" for i in range(n))
    yield f"llvm.br ^out\n^out:\n{TAIL}"


def nested_loops(n: int) -> Iterator[str]:
    yield HEAD
    yield from (f"^b{i}:\n{stir(i)}\nllvm.br ^b{i + 1}" for i in range(n))
    for i in range(n):
        yield f"^b{n + i}:\n%t{i} = llvm.load volatile %g : !llvm.ptr -> i1"
        yield f"llvm.cond_br %t{i}, ^b{n - 1 - i}, ^b{n + i + 1}"
    yield f"^b{2 * n}:\n{TAIL}"


def short_loops(n: int) -> Iterator[str]:
    yield HEAD
    for i in range(n):
        yield f"^b{i}:\n%n{i} = llvm.mlir.constant(3 : i32) : i32\nllvm.br ^loop{i}(%one : i32)"
        yield f"^loop{i}(%i{i}: i32):\n{stir(i, '%g')}\n%j{i} = llvm.add %i{i}, %one : i32"
        yield f'%t{i} = llvm.icmp "slt" %j{i}, {"%x" if i % 2 else f"%n{i}"} : i32'
        yield f"llvm.cond_br %t{i}, ^loop{i}(%j{i} : i32), ^b{i + 1}"
    yield f"^b{n}:\n{TAIL}"


def wide_switch(n: int) -> Iterator[str]:
    cases = ",\n".join(f"{i}: {f'^case{i}' if i % 2 else '^done'}" for i in range(n))
    yield f"{HEAD}\n^b0:\nllvm.switch %x : i32, ^done [\n{cases}\n]"
    yield from (f"^case{i}:\n{stir(i)}\nllvm.br ^done" for i in range(1, n, 2))
    yield f"^done:\n{TAIL}"


def many_slots(n: int) -> Iterator[str]:
    yield HEAD
    for i in range(n):
        yield f"^b{i}:\n%s{i} = llvm.alloca %one x i32 : (i32) -> !llvm.ptr\nllvm.store %x, %s{i} : i32, !llvm.ptr"
        yield f"%t{i} = llvm.load volatile %g : !llvm.ptr -> i1\nllvm.cond_br %t{i}, ^then{i}, ^join{i}"
        yield f"^then{i}:\n{stir(i, f'%s{i}')}\nllvm.br ^join{i}"
        yield f"^join{i}:\n%v{i} = llvm.load %s{i} : !llvm.ptr -> i32\nllvm.store %v{i}, %g : i32, !llvm.ptr"
        yield f"llvm.br ^b{i + 1}"
    yield f"^b{n}:\n{TAIL}"


def call_chain(n: int) -> Iterator[str]:
    yield "llvm.func @f0(i32) -> i32"
    for i in range(1, n + 1):
        yield f"llvm.func {'internal ' * (i < n)}@f{i}(%x: i32) -> i32 {{"
        yield f"%y = llvm.call @f{i - 1}(%x) : (i32) -> i32\n%z = llvm.mul %y, %x : i32\nllvm.return %z : i32\n}}"


def doubling_calls(n: int) -> Iterator[str]:
    yield "llvm.func @f0(i32) -> i32"
    for i in range(1, n + 1):
        call = f"llvm.call @f{i - 1}"
        yield f"llvm.func @f{i}(%x: i32) -> i32 attributes {{always_inline}} {{\n%y = {call}(%x) : (i32) -> i32"
        yield f"%z = {call}(%y) : (i32) -> i32\nllvm.return %z : i32\n}}"


def wide_array(n: int) -> Iterator[str]:
    kind = f"!llvm.array<{n} x i32>"
    yield f"llvm.func @f(%v0: i32) -> i32 {{\n%a0 = llvm.mlir.undef : {kind}"
    yield from (f"%a{i + 1} = llvm.insertvalue %v0, %a{i}[{i}] : {kind}" for i in range(n))
    for i in range(n):
        yield f"%e{i} = llvm.extractvalue %a{n}[{i}] : {kind}\n%v{i + 1} = llvm.mul %v{i}, %e{i} : i32"
    yield f"llvm.return %v{n} : i32\n}}"


SHAPES: list[Callable[[int], Iterator[str]]] = [
    *(nested_diamonds, early_returns, nested_loops, short_loops, wide_switch),
    *(many_slots, call_chain, doubling_calls, wide_array),
]

if __name__ == "__main__":
    shape = next(shape for shape in SHAPES if shape.__name__ == sys.argv[1])
    print("\n".join(shape(int(sys.argv[2]))))
