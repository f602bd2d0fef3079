"""Fills the buffers of a SPIR-V entry point with seeded numbers of the types that the module gives them."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

BYTES = 1 << 16
Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]
START: Offsets = np.zeros(1, np.int64)


class Declarations:
    """Read from the text of `spirv-dis --raw-id`."""

    def __init__(self, text: str) -> None:
        self.lines = [line.split() for line in text.splitlines()]
        self.defined = {words[0]: words[2:] for words in self.lines if words[1:2] == ["="]}
        self.decorations: dict[str, dict[str, str]] = defaultdict(dict)
        for target, member, name, value in re.findall(r"Op(?:Member)?Decorate (%\d+) (\d+ )?(\w+) ?(\w*)", text):
            self.decorations[f"{target} {member}".strip()][name] = value

    def count(self, array: str) -> int:
        """One that is not plainly known counts as reaching the buffer's end."""
        kind, _, *length = self.defined[array]
        value = self.defined[length[0]][-1] if kind == "OpTypeArray" else ""
        return min(int(value), BYTES) if value.isdigit() else BYTES

    def scalars(self, name: str, at: Offsets, member: dict[str, str]) -> Iterator[tuple[str, Offsets]]:
        """The NumPy types in a value that lies at each of those offsets, and where they lie."""
        kind, *rest = self.defined[name]

        def spread(start: Offsets, count: int, stride: int) -> Offsets:
            offsets = (start[:, None] + stride * np.arange(min(count, BYTES // len(start) + 1))).ravel()
            return offsets[offsets < BYTES]

        if not len(at):
            return
        if kind in ("OpTypeInt", "OpTypeFloat"):
            yield f"{'u' if kind == 'OpTypeInt' else 'f'}{int(rest[0]) // 8}", at
        elif kind == "OpTypeVector":
            for scalar, start in self.scalars(rest[0], at, {}):
                yield scalar, spread(start, int(rest[1]), int(scalar[1:]))
        elif kind == "OpTypeMatrix":
            _, element, rows = self.defined[rest[0]]
            outer, inner = (rows, rest[1]) if "RowMajor" in member else (rest[1], rows)
            for scalar, start in self.scalars(element, spread(at, int(outer), int(member.get("MatrixStride", 0))), {}):
                yield scalar, spread(start, int(inner), int(scalar[1:]))
        elif kind in ("OpTypeArray", "OpTypeRuntimeArray"):
            stride = int(self.decorations[name].get("ArrayStride", 0))
            yield from self.scalars(rest[0], spread(at, self.count(name), stride), member)
        elif kind == "OpTypeStruct":
            for index, part in enumerate(rest):
                own = self.decorations[f"{name} {index}"]
                yield from self.scalars(part, at + int(own.get("Offset", 0)), own)

    def pointee(self, name: str) -> str:
        return self.defined[name][-1] if self.defined[name][0] == "OpTypePointer" else name

    def shader_parameters(self) -> list[list[tuple[str, Offsets]]]:
        """The scalars of each buffer, and then those of each push constant or of what it points to."""
        buffers, pushed = {}, []
        for name, (kind, *rest) in self.defined.items():
            held, own = self.pointee(rest[0]) if kind == "OpVariable" else "", self.decorations[name]
            if held and "Binding" in own:
                is_array = self.defined[held][0] == "OpTypeArray"
                for element in range(self.count(held) if is_array else 1):
                    place = int(own.get("DescriptorSet", 0)), int(own["Binding"]), element
                    buffers[place] = list(self.scalars(self.defined[held][1] if is_array else held, START, {}))
            elif held and rest[1] == "PushConstant":
                members = enumerate(self.defined[held][1:])
                pushed = [
                    list(self.scalars(self.pointee(m), START, self.decorations[f"{held} {i}"])) for i, m in members
                ]
        return [buffers[place] for place in sorted(buffers)] + pushed

    def kernel_parameters(self, function: str) -> list[list[tuple[str, Offsets]]]:
        """A kernel's types have no offsets, so each parameter counts as an array of its first scalar."""
        parameters = []
        for words in self.lines[[words[:1] for words in self.lines].index([function]) :]:
            if "OpLabel" in words:
                break
            if "OpFunctionParameter" in words:
                first = next(self.scalars(self.pointee(words[-1]), START, {}), ("u4",))[0]
                parameters.append([(first, np.arange(0, BYTES, int(first[1:])))])
        return parameters


def filled(scalars: list[tuple[str, Offsets]], integers: range, seed: int) -> Bytes:
    """Floats are between 0.25 and 1, and what has no type is zero."""
    random = np.random.default_rng(seed)
    data = np.zeros(BYTES + 8, np.uint8)
    for scalar, at in scalars:
        at = at[at < BYTES]
        values = (
            random.uniform(0.25, 1, len(at))
            if scalar[0] == "f"
            else random.integers(integers.start, integers.stop, len(at))
        )
        data[at[:, None] + np.arange(int(scalar[1:]))] = (
            values.astype(scalar).view(np.uint8).reshape(-1, int(scalar[1:]))
        )
    return data[:BYTES]


def differences(scalars: list[tuple[str, Offsets]], ours: Bytes, theirs: Bytes, tolerance: float) -> list[str]:
    """Floats may differ by a relative tolerance, taken at 0.01 for smaller ones, and halves by ten times that.

    All other bytes must be equal.
    """
    wrong, shown = ours != theirs, []
    for scalar, at in scalars if wrong.any() else []:
        size = int(scalar[1:])
        places = at[at + size <= BYTES, None] + np.arange(size)
        a, b = (data[places].view(scalar).ravel() for data in (ours, theirs))
        same = a == b
        if scalar[0] == "f":
            with np.errstate(all="ignore"):
                same |= (np.abs(a - b) <= tolerance * (10 if size == 2 else 1) * np.maximum(np.abs(b), 0.01)) | (
                    np.isnan(a) & np.isnan(b)
                )
        shown += [f"the {scalar} at byte {places[i, 0]} is {a[i]} against {b[i]}" for i in np.flatnonzero(~same)[:1]]
        wrong[places] = False
    return shown + [f"byte {i} is {ours[i]} against {theirs[i]}" for i in np.flatnonzero(wrong)[:1]]
