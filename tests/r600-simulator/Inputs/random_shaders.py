"""`random_shaders.py FOLDER SEEDS`: random pixel shaders, whose dot products, cubes, fetches and exports take inputs,
constants, literals and each other's results in any order, against NumPy. All values are small whole numbers."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
from reference import Array, run, sample

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
COUNT, VECTOR = 24, "<4 x float>"
numbers = np.random.default_rng(4)
inputs, constants = numbers.integers(-3, 4, (3, COUNT, 4)), numbers.integers(-3, 4, (3, 100, 4))
picture = numbers.integers(-3, 4, (5, 7, 4))


def cube(x: int, y: int, z: int) -> list[int]:
    if abs(z) >= max(abs(x), abs(y)):
        return [-y, -x if z < 0 else x, 2 * z, 4 + (z < 0)]
    return (
        [-z if y < 0 else z, x, 2 * y, 2 + (y < 0)] if abs(y) >= abs(x) else [-y, z if x < 0 else -z, 2 * x, int(x < 0)]
    )


class Shader:
    def __init__(self, name: str) -> None:
        self.lines = [f"define amdgpu_ps void @{name}({', '.join(f'{VECTOR} inreg %in{i}' for i in range(3))}) {{"]
        self.scalars: list[tuple[str, Array]] = []
        self.killed = np.zeros(COUNT, bool)
        for i, value in enumerate(inputs):
            self.split(f"%in{i}", value)
        for _ in range(random.randrange(1, 14)):
            self.add_step()
        self.expected = []
        for target in range(2):
            name, value = self.vector()
            self.lines.append(f"call void @llvm.r600.store.swizzle({VECTOR} {name}, i32 {target}, i32 0)")
            self.expected.append(np.where(self.killed[:, None], 99, value))
        self.lines.append("ret void\n}\n")

    def add(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def split(self, name: str, value: Array) -> None:
        self.scalars += [(self.add(f"extractelement {VECTOR} {name}, i32 {i}"), value[:, i]) for i in range(4)]

    def scalar(self, kind: int) -> tuple[str, Array]:
        if kind == 0:
            return f"{(number := random.randrange(-4, 9))}.0", np.full(COUNT, number)
        if kind == 1:
            buffer, word = random.randrange(3), random.randrange(400)
            address = f"ptr addrspace({8 + buffer}) inttoptr (i32 {4 * word} to ptr addrspace({8 + buffer}))"
            return self.add(f"load float, {address}"), np.full(COUNT, constants[buffer].flat[word])
        name, value = random.choice([each for each in self.scalars if abs(each[1]).max() < 1000][-14:])
        if kind == 2:
            return self.add(f"call float @llvm.fabs.f32(float {name})"), abs(value)
        return (self.add(f"fneg float {name}"), -value) if kind == 3 else (name, value)

    def vector(self) -> tuple[str, Array]:
        kinds = random.sample(range(7), random.randrange(1, 4))
        whole, lanes = "poison", [self.scalar(random.choice(kinds)) for _ in range(4)]
        for i, (name, _) in enumerate(lanes):
            whole = self.add(f"insertelement {VECTOR} {whole}, float {name}, i32 {i}")
        return whole, np.stack([value for _, value in lanes], axis=1)

    def add_step(self) -> None:
        name, value = self.vector()
        kind = random.choice(["dot", "dot", "cube", "tex", "add", "kill"])
        other, second = (name, value) if random.random() < 0.2 else self.vector()
        if kind == "dot":
            product = self.add(f"call float @llvm.r600.dot4({VECTOR} {name}, {VECTOR} {other})")
            self.scalars.append((product, (value * second).sum(axis=1)))
        elif kind == "cube":
            faces = np.array([cube(*row[:3]) for row in value])
            self.split(self.add(f"call {VECTOR} @llvm.r600.cube({VECTOR} {name})"), faces)
        elif kind == "tex":
            call = f"call {VECTOR} @llvm.r600.tex({VECTOR} {name}{', i32 0' * 3}, i32 18{', i32 0' * 5})"
            self.split(self.add(call), sample(picture, value, "nearest,repeat"))
        elif kind == "add":
            self.split(self.add(f"fadd {VECTOR} {name}, {other}"), value + second)
        else:
            name, value = self.scalar(random.randrange(2, 7))
            self.lines.append(f"call void @llvm.r600.kill(float {self.add(f'fadd float {name}, 2.0')})")
            self.killed |= value < -2


given = [*[("in", each) for each in inputs], *[("constants:in", each) for each in constants], ("image:in", picture)]
given += [("pixel:inout", np.full((COUNT, 4), 99))] * 2
for seed in range(int(sys.argv[2])):
    random.seed(seed)
    shader, chip = Shader("random"), ["r600", "rv730", "redwood", "cayman"][seed % 4]
    (folder / "random.ll").write_text("\n".join(shader.lines))
    subprocess.run(["skerry", "compile", "random.ll", "--target", chip, "-o", "random.o"], cwd=folder, check=True)
    arguments = [(role, array.astype(np.float32)) for role, array in given]
    got = run(folder / "random.o", "random", str(COUNT), "sampler:repeat", *arguments)
    np.testing.assert_array_equal(got, shader.expected, err_msg=f"seed {seed}")
