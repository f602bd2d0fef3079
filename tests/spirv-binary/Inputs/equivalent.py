"""Whether two SPIR-V binaries say the same, operand by operand, as spirv-dis shows them.

    equivalent.py [--debug] A.spv B.spv

Each module is put in a form that has no ids: a declaration is spelled by its contents and decorations, and a function
by its reachable blocks, once jumps and phis that choose nothing are gone. --debug also compares names and lines.
"""

import difflib
import hashlib
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

REQUIREMENTS = ("OpCapability", "OpExtension", "OpMemoryModel", "OpEntryPoint", "OpExecutionMode", "OpGraphEntry")
BRANCHES = ("OpBranch", "OpBranchConditional", "OpSwitch")
# How many operands of a merge instruction are blocks. spirv-val checks those.
MERGES = {"OpSelectionMerge": 1, "OpLoopMerge": 2}


@dataclass
class Instruction:
    result: str
    op: str
    operands: list[str]
    line: str = ""


@dataclass
class Edge:
    target: str
    arguments: list[str]


@dataclass
class Block:
    phis: list[Instruction] = field(default_factory=list)
    code: list[Instruction] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    def only_jumps(self) -> bool:
        return len(self.code) == 1 and self.code[0].op == "OpBranch"


def disassemble(binary: bytes) -> list[Instruction]:
    command = ["spirv-dis", "--raw-id", "--no-header", "-"]
    text = subprocess.run(command, input=binary, capture_output=True, check=True).stdout.decode("latin-1")
    found, words, line = list[Instruction](), list[str](), ""
    strings: dict[str, str] = {}
    for word in re.findall(r'"(?:\\.|[^"\\])*"|\S+|\n', text, re.DOTALL):
        if word != "\n":
            words.append(word)
            continue
        result, (op, *operands) = (words[0], words[2:]) if words[0].startswith("%") else ("", words)
        words = []
        if op.startswith("OpCopyMemory") and (first := 2 + op.endswith("Sized")) < len(operands):
            middle = (first + len(operands)) // 2
            if operands[first:middle] == operands[middle:]:
                del operands[middle:]  # One memory operand serves both pointers.
        if op == "OpString":
            strings[result] = operands[0]
        if op in ("OpLine", "OpNoLine", "OpLabel"):
            line = " ".join([strings[operands[0]], *operands[1:]]) if op == "OpLine" else ""
        if op not in ("OpLine", "OpNoLine", "OpNop"):
            found.append(Instruction(result, op, operands, line))
    return found


class Function:
    """Its blocks, with arguments in place of phis."""

    def __init__(self, code: list[Instruction], same: dict[str, str]) -> None:
        self.head: list[Instruction] = []
        self.blocks: dict[str, Block] = {}
        self.controls: list[str] = []
        self.same = dict(same)
        block = None
        for each in code:
            if each.op == "OpLabel":
                block = self.blocks[each.result] = Block()
            elif each.op in MERGES:
                self.controls.append(" ".join([each.op, *each.operands[MERGES[each.op] :]]))
            elif each.op != "OpUndef":
                (
                    self.head
                    if not block or each.op == "OpVariable"
                    else block.phis
                    if each.op == "OpPhi"
                    else block.code
                ).append(each)
        for label, block in self.blocks.items():
            self.take_edges(label, block)
        while self.blocks and (self.drop_phis() or self.skip_jumps()):
            pass

    def take_edges(self, label: str, block: Block) -> None:
        branch = block.code[-1]
        for target in branch.operands if branch.op in BRANCHES else []:
            if target in self.blocks:
                pairs = [phi.operands[1:] for phi in self.blocks[target].phis]
                block.edges.append(Edge(target, [each[each.index(label) - 1] for each in pairs]))
        branch.operands = [word for word in branch.operands if word not in self.blocks]

    def resolve(self, value: str) -> str:
        while value in self.same:
            value = self.same[value]
        return value

    def order(self) -> list[str]:
        seen, pending = dict[str, None](), list(self.blocks)[:1]
        while pending:
            if (label := pending.pop()) not in seen:
                seen[label] = None
                pending += [edge.target for edge in reversed(self.blocks[label].edges)]
        return list(seen)

    def incoming(self) -> dict[str, list[Edge]]:
        found = defaultdict(list)
        for label in self.order():
            for edge in self.blocks[label].edges:
                found[edge.target].append(edge)
        return found

    def drop_phis(self) -> bool:
        """Those with only one value."""
        count = len(self.same)
        for label, edges in self.incoming().items():
            phis = self.blocks[label].phis
            for index in reversed(range(len(phis))):
                values = {self.resolve(edge.arguments[index]) for edge in edges} - {phis[index].result}
                if len(values) == 1:
                    self.same[phis.pop(index).result] = values.pop()
                    for edge in edges:
                        del edge.arguments[index]
        return len(self.same) != count

    def skip_jumps(self) -> bool:
        """Joins each block to its one predecessor, or else lets edges pass a block that only jumps."""
        incoming, order = self.incoming(), self.order()
        joined = set[str]()
        for label in order:
            block = self.blocks[label]
            while label not in joined and block.code[-1].op == "OpBranch" and len(incoming[block.edges[0].target]) == 1:
                joined.add(block.edges[0].target)
                following = self.blocks[block.edges[0].target]
                block.code[-1:], block.edges = following.code, following.edges
        if joined:
            return True
        blocks = [self.blocks[label] for label in order]
        uses = Counter(self.resolve(word) for block in blocks for each in block.code for word in each.operands)
        uses.update(self.resolve(word) for block in blocks for edge in block.edges for word in edge.arguments)
        for label, block in zip(order[1:], blocks[1:], strict=True):
            if not block.only_jumps() or block.edges[0].target == label:
                continue
            passed = [self.resolve(word) for word in block.edges[0].arguments]
            if all(uses[phi.result] == passed.count(phi.result) for phi in block.phis):
                for edge in incoming[label]:
                    given = dict(zip((phi.result for phi in block.phis), edge.arguments, strict=True))
                    edge.target, edge.arguments = block.edges[0].target, [given.get(word, word) for word in passed]
                return True
        return False


class Module:
    def __init__(self, binary: bytes, debug: bool) -> None:
        self.debug = debug
        self.code = disassemble(binary)
        self.defined = {each.result: each for each in self.code if each.result}
        self.spelled: dict[tuple[str, int], str] = {}
        self.locals: dict[str, str] = {}
        self.said: dict[str, list[list[str]]] = defaultdict(list)
        for each in self.code:
            if each.op.startswith(("OpDecorate", "OpMemberDecorate")) or (debug and each.op.endswith("Name")):
                said, words = self.said[each.operands[0]], each.operands[1:]
                if each.op.endswith("Name"):  # The last one counts.
                    said[:] = [old for old in said if old[:-1] != words[:-1] or not old[-1].startswith('"')]
                said.append(words)
            elif each.op == "OpGroupDecorate":
                for target in each.operands[1:]:
                    self.said[target] += self.said[each.operands[0]]
            elif each.op == "OpGroupMemberDecorate":
                for target, member in zip(each.operands[1::2], each.operands[2::2], strict=True):
                    self.said[target] += [[member, *words] for words in self.said[each.operands[0]]]

    def annotations(self, result: str, with_name: bool) -> list[str]:
        """Decorations, and a name unless it is empty."""
        all_said = {" ".join(self.spell(word) for word in words) for words in self.said[result]}
        is_kept = {text: with_name and text != '""' for text in all_said}
        return sorted(text for text in all_said if not text.startswith('"') or is_kept[text])

    def is_zero(self, each: Instruction) -> bool:
        if each.op == "OpConstantComposite":
            return all(self.is_zero(self.defined[member]) for member in each.operands[1:])
        return each.op in ("OpConstantNull", "OpConstantFalse") or (
            each.op == "OpConstant" and each.operands[1] in ("0", "0x0p+0")
        )

    def spell(self, word: str, reach: int = 3) -> str:
        """`reach` counts the pointers and debug instructions still to be followed, since those may form cycles."""
        if word not in self.defined or word in self.locals:
            return self.locals.get(word, word)
        each = self.defined[word]
        inner = reach - (each.op in ("OpTypePointer", "OpExtInst", "OpExtInstWithForwardRefsKHR"))
        if inner < 0 or (word, reach) in self.spelled:
            return self.spelled.get((word, reach), "...")
        operands = each.operands[:1] if self.is_zero(each) else each.operands
        parts = ["zero" if self.is_zero(each) else each.op, *(self.spell(operand, inner) for operand in operands)]
        # A length, a scope or a graph's index is a number, of whatever type.
        if each.op in ("OpConstant", "OpConstantNull") and self.defined[operands[0]].op == "OpTypeInt":
            parts = ["number", each.operands[-1] if each.op == "OpConstant" else "0"]
        if not each.op.startswith("OpConstant") and each.op != "OpUndef":
            parts += self.annotations(word, each.op in ("OpVariable", "OpSpecConstant", "OpTypeStruct"))
        text = " ".join(parts)
        self.spelled[word, reach] = (
            text if len(text) < 40 else f"{parts[0]}#{hashlib.sha256(text.encode()).hexdigest()[:8]}"
        )
        return self.spelled[word, reach]

    def show(self, each: Instruction, function: Function | None = None) -> str:
        words = [self.spell(function.resolve(word) if function else word) for word in each.operands]
        line = (
            [each.line]
            if self.debug and each.op not in (*BRANCHES, "OpFunctionParameter", "OpPhi") and function
            else []
        )
        return " ".join(
            [each.op, *words, *self.annotations(each.result, each.op not in ("OpFunction", "OpGraphARM")), *line]
        )

    def show_function(self, function: Function) -> str:
        order = function.order()
        parts = [function.head, *(function.blocks[label].phis + function.blocks[label].code for label in order)]
        results = [each.result for part in parts for each in part if each.result][1:]
        self.locals |= {result: f"v{number}" for number, result in enumerate(results)}
        lines = [*sorted(function.controls), *(self.show(each, function) for each in function.head)]
        for number, block in enumerate(function.blocks[label] for label in order):
            lines += [
                f"block {number}",
                *(self.show(Instruction(phi.result, phi.op, phi.operands[:1])) for phi in block.phis),
            ]
            lines += [self.show(each, function) for each in block.code]
            lines += [
                self.show(Instruction("", f"to {order.index(edge.target)}", edge.arguments), function)
                for edge in block.edges
            ]
        return "\n".join(lines)

    def lines(self) -> list[str]:
        items, functions, body = set[str](), list[str](), list[Instruction]()
        constants = [each for each in self.code if each.op.startswith("OpConstant") or each.op == "OpUndef"]
        first = {self.spell(each.result): each.result for each in reversed(constants)}
        twins = {each.result: twin for each in constants if (twin := first[self.spell(each.result)]) != each.result}
        for each in self.code:
            if each.op in ("OpFunctionEnd", "OpGraphEndARM"):
                functions.append(self.show_function(Function(body, twins)))
                body = []
            elif body or each.op in ("OpFunction", "OpGraphARM"):
                body.append(each)
            elif each.op.startswith(REQUIREMENTS) or (self.debug and each.op.startswith(("OpSourceE", "OpModuleP"))):
                items.add(self.show(each))
            elif each.op.endswith(("Variable", "VariableKHR", "ExtInst")) or (
                each.op != "OpDecorationGroup" and self.annotations(each.result, False)
            ):
                items.add(f"{self.spell(each.result)} {self.annotations(each.result, False)}")
        return "\n".join([*sorted(items), *sorted(functions)]).split("\n")


def differences(first: bytes, second: bytes, debug: bool) -> list[str]:
    return list(difflib.unified_diff(Module(first, debug).lines(), Module(second, debug).lines(), n=1, lineterm=""))


if __name__ == "__main__":
    *flags, before, after = sys.argv[1:]
    sys.exit("\n".join(differences(Path(before).read_bytes(), Path(after).read_bytes(), "--debug" in flags)) or None)
