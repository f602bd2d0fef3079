"""Writes a binary that is wrong or absurd in the named way to standard output."""

import array
import sys

DEPTH = 20_000


def instruction(opcode: int, *operands: int) -> list[int]:
    return [opcode | (len(operands) + 1) << 16, *operands]


def module(declarations: list[int], code: list[int], bound: int = 100_000) -> list[int]:
    """1 is i32, 2 is a boolean, 3 is a constant 1 and 4 a specialisation constant. `code` returns an i32."""
    words = [0x07230203, 0x10000, 0, bound, 0, *instruction(17, 1), *instruction(14, 0, 1)]
    words += instruction(21, 1, 32, 0) + instruction(20, 2) + instruction(43, 1, 3, 1) + instruction(50, 1, 4, 1)
    words += declarations + instruction(33, 5, 1, 2)
    return words + instruction(54, 1, 6, 0, 5) + instruction(55, 2, 7) + instruction(248, 8) + code + instruction(56)


def chain(opcode: int, first: int, operands: list[int | None], before: list[int]) -> list[int]:
    """Each instruction has the one before it in place of None."""
    steps = [(10 + i, 9 + i if i else first) for i in range(DEPTH)]
    return [
        word for own, last in steps for word in instruction(opcode, *before, own, *(each or last for each in operands))
    ]


def nested_selections() -> list[int]:
    heads = [
        instruction(247, 11 + 2 * i, 0) + instruction(250, 7, 10 + 2 * i, 11 + 2 * i) + instruction(248, 10 + 2 * i)
        for i in range(DEPTH)
    ]
    merges = [instruction(249, 11 + 2 * i) + instruction(248, 11 + 2 * i) for i in reversed(range(DEPTH))]
    return [word for part in heads + merges for word in part]


RETURN = instruction(254, 3)
CASES = {
    "bound": lambda: module([], RETURN, bound=0xFFFFFFFF),
    "cut": lambda: module([], RETURN)[:-2],
    "opcode": lambda: module(instruction(999), RETURN),
    "undefined": lambda: module([], instruction(254, 77)),
    "cycle": lambda: module(instruction(32, 9, 7, 9), RETURN),
    "types": lambda: module(chain(28, 1, [None, 3], []), RETURN),
    "doubling": lambda: module(chain(52, 4, [128, None, None], [1]), instruction(254, 9 + DEPTH)),
    "selections": lambda: module([], nested_selections() + RETURN),
}
sys.stdout.buffer.write(array.array("I", CASES[sys.argv[1]]()))
