"""Prints a module with long arrays of integers, and things that only look like them."""

COUNT = 1500


def table(width: int, separator: str = ", ") -> str:
    numbers = (i * 0x9E3779B97F4A7C15 % 2**width - 2 ** (width - 1) for i in range(COUNT))
    return f"[{COUNT} x i{width}] [{separator.join(f'i{width} {number}' for number in numbers)}]"


print(f"""@short = global [2 x i32] [i32 1, i32 2] ; a " in a comment
@bytes = constant {table(8)}
@halves = internal addrspace(1) global {table(16)}, section "] poison", align 4
@"] poison" = global {table(32)}
@words = global {table(32)}
@tight = global {table(32, ",")}
@longs = constant {table(64)}
@zeros = global [{COUNT} x i32] [{", ".join(["i32 0"] * COUNT)}]
@named = global i32 1, section "
@words = global {table(16)}"
""")
