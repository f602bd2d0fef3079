"""`assemble.py FILE FOLDER` assembles each case of FILE, runs it, and prints its errors or its output array.

A case starts with `== NAME CHIP [vertex|pixel] [KILLS] [GPRS:N] [STACK:N] [LDS:N] [-- ARG...]`. Control-flow instructions
are indented by two spaces and the lines of their clauses by four; a bundle is one line, with `;` between its
instructions. The rest is as in a listing, but `_.Y` gives the channel of a result that is not written, `KC0:B:L:N` locks
N lines from line L of buffer B, `SWIZZLE:N` numbers the bank swizzle, and `XOR:N` flips bits of the encoding. The end
of the program is added. Other lines are comments. No rule of the hardware is checked here.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np

ISA = Path(__file__).resolve().parents[3] / "src/targets/r600/isa"
CHIPS = "r600 r630 rs880 rv670 rv710 rv730 rv770 cedar cypress juniper redwood sumo barts caicos cayman turks".split()
SELECTS = {"OQA": 219, "OQAP": 221, "OQBP": 222, "HW_WAVE_ID": 231, "SE_ID": 233, "0": 248, "1.0": 249, "1": 250}
SELECTS |= {"-1": 251, "0.5": 252, "PV": 254, "PS": 255}
ALU_FLAGS = {"SET_MASK": 1 << 34, "SET_PREDICATE": 1 << 35, "CLAMP": 1 << 63, "IF_FALSE": 2 << 29, "IF_TRUE": 3 << 29}
FORMATS = {"1xi8": 0x01, "4xi8": 0x1A, "1xi16": 0x05, "1xi32": 0x0D, "4xi32": 0x22}
CHANNELS = "XYZW01?_"


def rows(kind: str) -> dict[str, list[str]]:
    text = (ISA / "alu_ops.def").read_text() + (ISA / "other_ops.def").read_text()
    return {name: re.split(r",\s*", rest) for name, rest in re.findall(rf"(?m)^{kind}\((\w+),\s*(.*)\)", text)}


ALU, CF, FETCH, RAT = map(rows, ("ALU", "CF", "FETCH", "RAT"))


def field(line: str, name: str, default: int = 0) -> int:
    found = re.search(rf"(?<!\w){name}(\d\w*)", line)
    return int(found[1], 0) if found else default


def swizzle(text: str) -> int:
    return sum(CHANNELS.index(channel) << 3 * i for i, channel in enumerate(text))


def operand(text: str, literals: list[int]) -> int:
    """The select, the relative bit, the channel and the sign, as the first source has them."""
    if text.startswith("#"):
        value = struct.unpack("<I", struct.pack("<f", float(text[1:])))[0] if "." in text else int(text[1:], 0)
        literals.append(value & 0xFFFFFFFF)
        return 253 | (len(literals) - 1) << 10
    if text in SELECTS:
        return SELECTS[text]
    if text.startswith("-"):
        return operand(text[1:], literals) | 1 << 12
    name, channel = text.strip("|").split(".")
    numbers = [int(number) for number in re.findall(r"\d+", name)] or [SELECTS.get(name, 0)]
    select = (128, 160, 256, 288)[numbers[0]] + numbers[1] if name.startswith("KC") else numbers[0]
    return select | ("AR" in name) << 9 | CHANNELS.index(channel) << 10


def alu(line: str, generation: int, literals: list[int]) -> int:
    name, *words = line.replace(",", " ").split()
    count, number = int(ALU[name][0]), int(ALU[name][1 + generation // 2], 0)
    has_result = count > 0 and not name.startswith("LDS")
    result = words.pop(0) if has_result else "_.X"
    place = operand(result, literals)
    bits = sum(operand(word, literals) << at for word, at in zip(words[:count], (0, 13, 32), strict=False))
    bits |= sum(ALU_FLAGS.get(word, 0) for word in words) | field(line, "SWIZZLE:") << 50 | place >> 10 << 61
    if name.startswith("LDS"):
        return bits | 0x11 << 45 | number << 53 | field(line, "OFFSET:") << 59
    bits |= (place & 127) << 53 | (place >> 9 & 1) << 60
    if count == 3:
        return bits | number << 45
    bits |= sum(("|" in word) << 32 + i for i, word in enumerate(words[:count])) | (result[0] == "T") << 36
    return bits | (number << 2 | field(line, "SCALE:")) << (38 if generation == 0 else 37)


def bundle(line: str, generation: int) -> list[int]:
    literals: list[int] = []
    slots = [alu(part, generation, literals) ^ field(part, "XOR:") for part in line.split(";")]
    slots[-1] ^= 1 << 31
    return slots + [low | high << 32 for low, high in zip(literals[::2], [*literals[1::2], 0], strict=False)]


def fetch(line: str, generation: int) -> list[int]:
    name = line.split()[0]
    (result, selects), (source, channels) = re.findall(r"T(\d+)\.(\w+)", line)
    first = int(FETCH[name][generation], 0) | int(source) << 16 | int(result) << 32 | swizzle(selects) << 41
    first ^= field(line, "XOR:")
    if name != "VFETCH":
        return [first | field(line, "TEXTURE:", 18) << 8, swizzle(channels) << 20]
    data = next((number for text, number in FORMATS.items() if text in line), FORMATS["1xi32"])
    first |= field(line, "BUFFER:", 1) << 8 | swizzle(channels) << 24 | data << 54
    return [first | ("NORMALIZED" not in line) << 60 | ("SIGNED" in line) << 62, field(line, "OFFSET:")]


def control(line: str, generation: int, address: int, size: int) -> int:
    name, *words = line.replace(",", " ").split()
    kind, number = CF[name][0], int(CF[name][1 + generation], 0)
    if kind == "Alu":
        bits = number << 58 | (address | field(line, "SLOTS:", size) - 1 << 50 & 127 << 50 if size else 0)
        for window, buffer, first, lines in re.findall(r"KC(\d):(\d+):(\d+):(\d+)", line):
            i = int(window) % 2
            bits |= int(buffer) << 22 + 4 * i | int(lines) << 30 + 2 * i | int(first) << 34 + 8 * i
        return bits
    bits = number << (55 if generation < 2 else 54)
    if kind == "Fetch":
        return bits | address | size // 2 - 1 << 42
    if kind == "Plain":
        return bits | field(line, "@") | field(line, "POP:") << 32
    register, channels = re.findall(r"T(\d+)\.(\w+)", line)[0]
    bits |= int(register) << 15
    if kind == "Export":
        target, base = re.findall(r"(\D+)(\d+)", words[0])[0]
        return bits | int(base) | ["PIXEL", "POSITION", "PARAMETER"].index(target) << 13 | swizzle(channels) << 32
    bits |= sum(1 << 44 + i for i, channel in enumerate(channels) if channel != "_")
    operation = int(RAT[words[0].removesuffix("_RTN")][generation - 2]) + 32 * words[0].endswith("_RTN")
    acknowledged = (1 << 14 | 1 << 62) * ("ACK" in words)
    return bits | field(line, "RAT") | operation << 4 | 1 << 13 | field(line, "T") << 23 | acknowledged


def code(body: str, generation: int) -> bytes:
    clauses = re.findall(r"(?m)^  (\S.*)\n((?:    .*\n)*)", body)
    clauses.append(("END" if generation == 3 else f"NOP XOR:{1 << 53}", ""))
    slots = [0] * len(clauses)
    for i, (line, lines) in enumerate(clauses):
        is_alu = line.startswith("ALU")
        repeated = [each for each in lines.splitlines() for _ in range(field(each, "TIMES:", 1))]
        clause = [slot for each in repeated for slot in (bundle if is_alu else fetch)(each, generation)]
        slots += [0] * (len(slots) % 2 != ("ODD" in line))
        slots[i] = control(line, generation, len(slots), len(clause)) ^ field(line, "XOR:")
        slots += clause
    return struct.pack(f"<{len(slots)}Q", *slots)


def elf(name: str, header: str, body: str) -> bytes:
    chip = CHIPS.index(header.split()[0])
    text = code(body, 3 if CHIPS[chip] == "cayman" else (chip >= 4) + (chip >= 7))
    register = 0x28860 if "vertex" in header else 0x28844 if "pixel" in header else 0x288D4
    resources = field(header, "GPRS:", 4) | field(header, "STACK:") << 8
    config = struct.pack("<6I", register, resources, 0x2880C, ("KILLS" in header) << 6, 0x288E8, field(header, "LDS:"))
    names = f"\0.strtab\0.text\0.AMDGPU.config\0.symtab\0{name}\0".encode()
    start = field(header, "START:")
    symbols = bytes(16) + struct.pack("<3IBBH", len(names) - len(name) - 1, start, len(text), 0x12, 0, 2)
    data, table = b"", bytes(40)
    sections = [(".strtab", 3, names), (".text", 1, bytes(start) + text), (".AMDGPU.config", 1, config)]
    for section, kind, contents in [*sections, (".symtab", 2, symbols)]:
        table += struct.pack(
            "<10I", names.index(section.encode()), kind, 0, 0, 52 + len(data), len(contents), 1, 0, 1, 0
        )
        data += contents
    fields = struct.pack("<2H5I6H", 1, 224, 1, 0, 0, 52 + len(data), chip + 1, 52, 0, 0, 40, 5, 1)
    return b"\x7fELF\1\1\1".ljust(16, b"\0") + fields + data + table


def main(cases: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, line, body in re.findall(r"(?ms)^== (\w+) ([^\n]*)\n(.*?)(?=^==|\Z)", cases.read_text()):
        header, _, arguments = line.partition(" -- ")
        (folder / "case.o").write_bytes(elf(name, header, body))
        (output := folder / "out.npy").unlink(missing_ok=True)
        words = (arguments or "--block 4 out:out.npy:i32:4").split()
        done = subprocess.run(
            ["skerry", "run", "case.o", "--on", "r600", *words], cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == ("error:" in done.stderr), done
        print(done.stderr, end="")
        if done.returncode == 0:
            print(f"{name}:", np.load(output).tolist() if output.exists() else "ran")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
