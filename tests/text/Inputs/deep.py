"""Prints input that nests very deep: deep.py SHAPE DEPTH"""

import sys

shape, depth = sys.argv[1], int(sys.argv[2])
# The text around the nest, and what stands before, inside and after it.
NESTS = {
    "regions": ("%s", "module {\n", "", "}\n"),
    "types": ("llvm.func @f(%s)", "!llvm.array<1 x ", "i8", ">"),
    "arrays": ("module attributes {a.b = %s} {}", "[", "1", "]"),
    "elements": ("#a = dense<%s> : tensor<1xi8>", "[", "1", "]"),
    "affine": ("#a = affine_map<(i) -> (%s)>", "(", "i", ")"),
}
# The sigil, the first alias's value, the next one's in terms of the one before, and a use of the last.
CHAINS = {
    "type-aliases": ("!", "i8", "tuple<%s>", "module attributes {a.b = %s} {}"),
    "doubling-aliases": ("#", "1 : i8", '[%s, %s, "' + "x" * 4000 + '"]', "module attributes {a.b = %s} {}"),
    "array-aliases": ("#", "1", "[%s]", "module attributes {a.b = %s} {}"),
    "location-aliases": ("#", 'loc("a":1:1)', 'loc(callsite("b" at %s))', "module {} loc(%s)"),
    "debug-aliases": (
        "#",
        "#llvm.di_null_type",
        "#llvm.di_derived_type<baseType = %s>",
        "module attributes {a.b = %s} {}",
    ),
}

if shape in NESTS:
    around, before, inside, after = NESTS[shape]
    print(around % (before * depth + inside + after * depth))
else:
    sigil, first, link, use = CHAINS[shape]
    print(f"{sigil}a0 = {first}")
    for index in range(depth):
        print(f"{sigil}a{index + 1} = {link.replace('%s', f'{sigil}a{index}')}")
    print(use % f"{sigil}a{depth}")
