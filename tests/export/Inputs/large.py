"""large.py table|types|doubling N: prints a module of that shape."""

import sys


def table(size: int) -> list[str]:
    """An array of pointers, filled one at a time. The program succeeds if only the last points to zero."""
    array = f"!llvm.array<{size} x ptr>"
    steps = [f"%t{i + 1} = llvm.insertvalue %p{int(i < size - 1)}, %t{i}[{i}] : {array}" for i in range(size)]
    return [
        *(f"llvm.mlir.global @g{i}({i} : i32) : i32" for i in range(2)),
        f"llvm.mlir.global @table() : {array} {{",
        *(f"%p{i} = llvm.mlir.addressof @g{i} : !llvm.ptr" for i in range(2)),
        f"%t0 = llvm.mlir.undef : {array}",
        *steps,
        f"llvm.return %t{size} : {array} }}",
        "llvm.func @main() -> i32 {",
        "%table = llvm.mlir.addressof @table : !llvm.ptr",
        f"%last = llvm.getelementptr %table[{size - 1}] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr",
        "%entry = llvm.load %last : !llvm.ptr -> !llvm.ptr",
        "%status = llvm.load %entry : !llvm.ptr -> i32",
        "llvm.return %status : i32 }",
    ]


def types(size: int) -> list[str]:
    """Each type names the one before, and only the last is used."""
    return [
        '#t0 = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int">',
        *(f"#t{i + 1} = #llvm.di_derived_type<tag = DW_TAG_typedef, baseType = #t{i}>" for i in range(size)),
        f'#f = #llvm.di_subprogram<name = "f", type = #llvm.di_subroutine_type<types = #t{size}>>',
        "llvm.func @f() loc(fused<#f>[unknown])",
    ]


def doubling(size: int) -> list[str]:
    """An address added to itself until no bit is left, so the program succeeds."""
    return [
        "llvm.func @main() -> i32 {",
        "%main = llvm.mlir.addressof @main : !llvm.ptr",
        "%v0 = llvm.ptrtoint %main : !llvm.ptr to i32",
        *(f"%v{i + 1} = llvm.add %v{i}, %v{i} : i32" for i in range(size)),
        f"llvm.return %v{size} : i32 }}",
    ]


print("\n".join({"table": table, "types": types, "doubling": doubling}[sys.argv[1]](int(sys.argv[2]))))
