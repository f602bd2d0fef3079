"""Writes a random kernel in LLVM IR, much as a C++ front end would without optimising.

Every kernel is free of races and undefined behaviour, and its output holds no poison and only one kind of NaN. Poison
does arise on the way, behind the select or the branch that discards it.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

THREADS, WORDS = 32, 64
"""Each thread owns WORDS 32-bit words of the input and of the output."""

INTEGERS = ["i8", "i16", "i32", "i32", "i32", "i64"]
FLOATS = {"half": "f16", "float": "f32", "double": "f64"}
BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "half": 16, "float": 32, "double": 64}
RECORD = "{ i32, float, [4 x i16], i64, i8, [2 x i32] }"
RECORD_BYTES, ARRAY_WORDS = 40, 8
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split()


class Function:
    """One function's text, and the values and objects that its next instruction may use."""

    def __init__(self, rng: random.Random, declarations: set[str], callees: list[str]) -> None:
        self.rng, self.declarations, self.callees = rng, declarations, callees
        self.entry: list[str] = []
        self.lines: list[str] = []
        self.values: list[tuple[str, str]] = []
        self.variables: list[tuple[str, str]] = []
        self.objects: list[tuple[str, int]] = []
        """Pointers to initialised bytes that only this thread uses, aligned to 8, with their sizes."""
        self.loops: list[tuple[str, str]] = []
        self.counter = ""
        self.is_uniform = False
        self.slot_indexing = rng.choice([0.0, 0.0, 0.04, 0.5])
        """How often a slot is indexed by a variable, which keeps it on the stack."""
        self.count = 0

    def name(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def op(self, text: str) -> str:
        self.lines.append(f"{(name := self.name('%v'))} = {text}")
        return name

    def call(self, result: str, callee: str, *arguments: str) -> str:
        types = ", ".join(argument.rpartition(" ")[0] for argument in arguments)
        self.declarations.add(f"declare {result} @llvm.{callee}({types})")
        text = f"call {result} @llvm.{callee}({', '.join(arguments)})"
        if result != "void":
            return self.op(text)
        self.lines.append(text)
        return ""

    def slot(self, kind: str) -> str:
        self.entry.append(f"{(name := self.name('%s'))} = alloca {kind}, align 8")
        return name

    @contextmanager
    def block(self, label: str, then: str, keeps_uniform: bool = False) -> Iterator[None]:
        """A block whose values do not dominate what follows it."""
        known, was_uniform = len(self.values), self.is_uniform
        self.is_uniform &= keeps_uniform
        self.lines.append(f"{label}:")
        yield
        self.lines.append(f"br label %{then}")
        del self.values[known:]
        self.is_uniform = was_uniform

    # Values

    def constant(self, kind: str) -> str:
        rng, bits = self.rng, BITS[kind]
        if kind in FLOATS:
            return rng.choice(["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0", "-8.0", "0x7FF8000000000000"])
        power = 1 << rng.randrange(bits)
        number = rng.choice([0, 1, -1, rng.randrange(-9, 33), power, power - 1, -power, rng.getrandbits(bits)])
        return str((number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1))

    def value(self, kind: str, depth: int = 3) -> str:
        known = [name for name, its_kind in self.values if its_kind == kind]
        if depth <= 0 or self.rng.random() < 0.25:
            return self.rng.choice(known[-6:]) if known and self.rng.random() < 0.8 else self.constant(kind)
        makers: list[Callable[[str, int], str]] = [self.choice, self.variable]
        if kind == "i1":
            makers += [self.compare] * 4 + [self.bitwise]
        else:
            makers += [self.loaded, self.converted, self.repacked]
            makers += [self.float_arithmetic] * 4 if kind in FLOATS else [self.bitwise, self.bitwise, self.arithmetic]
        if kind in INTEGERS:
            makers += [self.arithmetic, self.shifted, self.shifted, self.guarded, self.divided, self.intrinsic]
        name = self.rng.choice(makers)(kind, depth - 1)
        self.values.append((name, kind))
        return name

    def operands(self, kind: str, depth: int) -> tuple[str, str]:
        return self.value(kind, depth), self.constant(kind) if self.rng.random() < 0.45 else self.value(kind, depth)

    def binary(self, names: str, kind: str, depth: int) -> str:
        return self.op(f"{self.rng.choice(names.split())} {kind} {', '.join(self.operands(kind, depth))}")

    def bitwise(self, kind: str, depth: int) -> str:
        return self.binary("and and or xor xor", kind, depth)

    def arithmetic(self, kind: str, depth: int) -> str:
        return self.binary("add add add sub mul", kind, depth)

    def shifted(self, kind: str, depth: int) -> str:
        amount = str(self.rng.randrange(self.rng.choice([4, BITS[kind]])))
        if self.rng.random() < 0.15:
            amount = self.op(f"and {kind} {self.value(kind, depth)}, {BITS[kind] - 1}")
        return self.op(f"{self.rng.choice(['shl', 'lshr', 'ashr'])} {kind} {self.value(kind, depth)}, {amount}")

    def guarded(self, kind: str, depth: int) -> str:
        """More work on an op that may be poison; if it is, the same work on its twin without flags."""
        name, sign = self.rng.choice(["add", "add", "sub", "mul"]), self.rng.choice("su")
        (a, b), more = self.operands(kind, depth), self.rng.choice(["add", "xor", "and", "mul", "or"])
        other = self.constant(kind)
        flagged, plain = (
            self.op(f"{more} {kind} {self.op(f'{name} {flag} {kind} {a}, {b}')}, {other}") for flag in (f"n{sign}w", "")
        )
        pair = self.call(f"{{{kind}, i1}}", f"{sign}{name}.with.overflow.{kind}", f"{kind} {a}", f"{kind} {b}")
        wraps = self.op(f"extractvalue {{{kind}, i1}} {pair}, 1")
        return self.op(f"select i1 {wraps}, {kind} {plain}, {kind} {flagged}")

    def divided(self, kind: str, depth: int) -> str:
        divisor = str(self.rng.choice([1, 2, 3, 4, 7, 16, 100]))
        if self.rng.random() < 0.3:
            divisor = self.op(f"add nuw nsw {kind} {self.op(f'and {kind} {self.value(kind, depth)}, 63')}, 1")
        name = self.rng.choice(["udiv", "sdiv", "urem", "srem"])
        return self.op(f"{name} {kind} {self.value(kind, depth)}, {divisor}")

    def intrinsic(self, kind: str, depth: int) -> str:
        name, count, *rest = self.rng.choice(
            [(name, 2) for name in "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split()]
            + [(name, 1, "i1 false") for name in ("abs", "ctlz", "cttz")]
            + [("ctpop", 1), ("bitreverse", 1), ("fshl", 3), ("fshr", 3)]
        )
        return self.call(kind, f"{name}.{kind}", *[f"{kind} {self.value(kind, depth)}" for _ in range(count)], *rest)

    def float_arithmetic(self, kind: str, depth: int) -> str:
        if self.rng.random() < 0.7:
            return self.binary("fadd fsub fmul fdiv", kind, depth)
        name, count = self.rng.choice([("fneg", 1), ("fabs", 1), ("floor", 1), ("rint", 1), ("fma", 3), ("maximum", 2)])
        arguments = [f"{kind} {self.value(kind, depth)}" for _ in range(count)]
        return (
            self.op(f"fneg {arguments[0]}") if name == "fneg" else self.call(kind, f"{name}.{FLOATS[kind]}", *arguments)
        )

    def compare(self, _kind: str, depth: int) -> str:
        kind = self.rng.choice([*INTEGERS, "float"])
        name = f"fcmp {self.rng.choice(FLOAT_PREDICATES)}" if kind in FLOATS else f"icmp {self.rng.choice(PREDICATES)}"
        return self.op(f"{name} {kind} {', '.join(self.operands(kind, depth))}")

    def choice(self, kind: str, depth: int) -> str:
        a, b = self.operands(kind, depth)
        if kind in INTEGERS and self.rng.random() < 0.15:
            test = self.op(f"icmp {self.rng.choice(PREDICATES)} {kind} {a}, {self.rng.randint(-2, 2)}")
            a, b = self.rng.sample([a, self.op(f"sub {kind} 0, {a}")], 2)
            return self.op(f"select i1 {test}, {kind} {a}, {kind} {b}")
        is_extreme = kind in INTEGERS and self.rng.random() < 0.3
        test = self.op(f"icmp {self.rng.choice(PREDICATES)} {kind} {b}, {a}") if is_extreme else self.value("i1", depth)
        return self.op(f"select i1 {test}, {kind} {a}, {kind} {b}")

    def without_payload(self, kind: str, depth: int) -> str:
        """A value whose bits are the same however a NaN was computed."""
        value = self.value(kind, depth)
        if kind not in FLOATS:
            return value
        return self.op(f"select i1 {self.op(f'fcmp uno {kind} {value}, 0.0')}, {kind} 42.0, {kind} {value}")

    def converted(self, kind: str, depth: int) -> str:
        source = self.rng.choice([other for other in BITS if other != kind])
        if (source in FLOATS) == (kind in FLOATS):
            wider = "fpext" if kind in FLOATS else self.rng.choice(["zext", "sext"])
            name = wider if BITS[source] < BITS[kind] else "fptrunc" if kind in FLOATS else "trunc"
        elif BITS[source] == BITS[kind]:
            return self.op(f"bitcast {source} {self.without_payload(source, depth)} to {kind}")
        elif kind in FLOATS:
            name = self.rng.choice(["sitofp", "uitofp"])
        else:
            return self.value(kind, depth)
        return self.op(f"{name} {source} {self.value(source, depth)} to {kind}")

    def repacked(self, kind: str, depth: int) -> str:
        """Through a vector, or through a struct that a select chooses."""
        lanes = self.rng.choice([1, 2, 4])
        if self.rng.random() < 0.4:
            whole, pair = f"{{i8, [{lanes} x {kind}]}}", ["zeroinitializer"]
            for _ in range(lanes):
                member = f"{kind} {self.value(kind, depth - 1)}, 1, {self.rng.randrange(lanes)}"
                pair.append(self.op(f"insertvalue {whole} {pair[-1]}, {member}"))
            chosen = self.op(f"select i1 {self.value('i1', depth)}, {whole} {pair[-1]}, {whole} {pair[-2]}")
            return self.op(f"extractvalue {whole} {chosen}, 1, {self.rng.randrange(lanes)}")
        vector, shape = "poison", f"<{lanes} x {kind}>"
        for lane in self.rng.sample(range(lanes), lanes):
            vector = self.op(f"insertelement {shape} {vector}, {kind} {self.value(kind, depth - 1)}, i32 {lane}")
        mask = ", ".join(f"i32 {self.rng.randrange(2 * lanes)}" for _ in range(lanes))
        vector = self.op(f"shufflevector {shape} {vector}, {shape} zeroinitializer, <{lanes} x i32> <{mask}>")
        return self.op(f"extractelement {shape} {vector}, i32 {self.rng.randrange(lanes)}")

    def variable(self, kind: str, depth: int) -> str:
        slots = [slot for slot, its_kind in self.variables if its_kind == kind]
        return self.op(f"load {kind}, ptr {self.rng.choice(slots)}") if slots else self.value(kind, depth)

    # Memory

    def address(self, size: int, depth: int) -> str:
        """Of `size` aligned bytes within some object."""
        base, room = self.rng.choice([found for found in self.objects if found[1] >= size])
        if self.rng.random() < 0.1:
            other, other_room = self.rng.choice([found for found in self.objects if found[1] >= size])
            base, room = self.op(f"select i1 {self.value('i1', depth)}, ptr {base}, ptr {other}"), min(room, other_room)
        count = room // size
        index = str(self.rng.randrange(min(count, self.rng.choice([4, count]))))
        if count >= 4 and self.rng.random() < (0.5 if room > RECORD_BYTES else self.slot_indexing):
            masked = self.op(f"and i32 {self.value('i32', depth - 1)}, {self.rng.choice([1, 2])}")
            index = self.op(f"{self.rng.choice(['add nsw', 'add', 'xor', 'or'])} i32 {masked}, {self.rng.randrange(2)}")
        elif count > 4 and self.counter and self.rng.random() < 0.3:
            index = self.counter
        return self.op(f"getelementptr inbounds [{size} x i8], ptr {base}, i32 {index}")

    def access(self, kind: str, depth: int) -> tuple[str, str]:
        size = BITS[kind] // 8
        return f"{'volatile ' * (self.rng.random() < 0.02)}{kind}", f"ptr {self.address(size, depth)}, align {size}"

    def loaded(self, kind: str, depth: int) -> str:
        return self.op("load {}, {}".format(*self.access(kind, depth)))

    def declare_locals(self) -> None:
        for kind in ["i1", "i32", "i32", *self.rng.sample(list(BITS), 3)]:
            self.variables.append((self.slot(kind), kind))
            self.lines.append(f"store {kind} {self.value(kind, 0)}, ptr {self.variables[-1][0]}")
        for kind, size in [(RECORD, RECORD_BYTES), (f"[{ARRAY_WORDS} x i32]", 4 * ARRAY_WORDS)]:
            self.objects.append((self.slot(kind), size))
            byte = self.value("i8", 0)
            self.call("void", "memset.p0.i64", f"ptr {self.objects[-1][0]}", f"i8 {byte}", f"i64 {size}", "i1 false")

    # Statements

    def statements(self, depth: int) -> None:
        simple = [self.assign, self.assign, self.store, self.store, self.store_row, self.copy, self.communicate]
        nested = [self.branch, self.flagged, self.switch, self.loop, self.loop, self.leave_loop, self.call_helper]
        for _ in range(self.rng.randint(1, 2 + depth)):
            self.rng.choice(simple + nested * (depth > 0))(depth - 1)

    def assign(self, _depth: int) -> None:
        slot, kind = self.rng.choice(self.variables)
        self.lines.append(f"store {kind} {self.value(kind, self.rng.randrange(4))}, ptr {slot}")

    def store(self, _depth: int) -> None:
        kind = self.rng.choice([*INTEGERS, *FLOATS])
        value, (what, where) = self.without_payload(kind, 3), self.access(kind, 2)
        self.lines.append(f"store {what} {value}, {where}")

    def store_row(self, _depth: int) -> None:
        """Neighbouring words, each from a neighbouring word that may be one of them."""
        source, target = self.address(8, 1), self.address(8, 1)
        for word in self.rng.sample(range(2), 2):
            there, here = (self.op(f"getelementptr i32, ptr {base}, i64 {word}") for base in (source, target))
            value = self.op(f"add i32 {self.op(f'load i32, ptr {there}, align {8 >> word}')}, {self.value('i32', 0)}")
            self.lines.append(f"store i32 {value}, ptr {here}, align {8 >> word}")

    def copy(self, _depth: int) -> None:
        size = self.rng.choice([2, 3, 4, 6, 8, 12, 16, 32])
        target, source = self.address(size, 1), self.address(size, 1)
        self.call("void", "memmove.p0.p0.i64", f"ptr {target}", f"ptr {source}", f"i64 {size}", "i1 false")

    def communicate(self, _depth: int) -> None:
        value = self.value("i32")
        if self.is_uniform:
            lane = f"i32 {self.rng.choice([1, 2, 16])}"
            result = self.call("i32", "nvvm.shfl.sync.bfly.i32", "i32 -1", f"i32 {value}", lane, "i32 31")
        else:
            result = self.op(f"atomicrmw add ptr %out, i32 {value} monotonic")
        self.values.append((result, "i32"))

    def flagged(self, depth: int) -> None:
        """A branch that leaves a state, and a branch on that state."""
        state = self.slot("i32")
        self.lines.append(f"store i32 {self.value('i32', 0)}, ptr {state}")
        self.branch(depth, state=state)
        self.branch(depth, self.op(f"icmp eq i32 {self.op(f'load i32, ptr {state}')}, 1"))

    def branch(self, depth: int, condition: str = "", state: str = "") -> None:
        then, otherwise, join = (self.name("b") for _ in range(3))
        self.lines.append(f"br i1 {condition or self.value('i1')}, label %{then}, label %{otherwise}")
        for label in (then, otherwise):
            with self.block(label, join):
                if self.rng.random() < 0.75:
                    self.rng.choice([self.statements, self.statements, self.assign])(depth)
                if state and self.rng.random() < 0.8:
                    self.lines.append(f"store i32 {self.rng.randrange(2)}, ptr {state}")
        self.lines.append(f"{join}:")

    def switch(self, depth: int) -> None:
        labels = [self.name("b") for _ in range(4)]
        cases = " ".join(f"i32 {case}, label %{self.rng.choice(labels)}" for case in range(3))
        chosen = self.op(f"and i32 {self.value('i32')}, 3")
        self.lines.append(f"switch i32 {chosen}, label %{self.rng.choice(labels)} [{cases}]")
        for label, following in zip(labels, labels[1:], strict=False):
            with self.block(label, self.rng.choice([following, labels[-1]])):
                self.rng.choice([self.statements, self.assign])(depth)
        self.lines.append(f"{labels[-1]}:")

    def loop(self, depth: int) -> None:
        is_fixed = self.rng.random() < 0.6
        limit = str(self.rng.randrange(5)) if is_fixed else self.op(f"and i32 {self.value('i32')}, 3")
        if not is_fixed and self.counter and self.rng.random() < 0.5:
            limit = self.counter
        counter, (test, body, step, done) = self.slot("i32"), (self.name("b") for _ in range(4))
        may_leave = self.rng.random() < 0.5
        self.lines += [f"store i32 0, ptr {counter}", f"br label %{self.rng.choice([test, test, body])}", f"{test}:"]
        predicate, taken, other = self.rng.choice([("slt", body, done), ("sge", done, body)])
        condition = self.op(f"icmp {predicate} i32 {self.op(f'load i32, ptr {counter}')}, {limit}")
        self.lines.append(f"br i1 {condition}, label %{taken}, label %{other}")
        outer, self.loops = (self.loops, self.counter), [(step, done)] * may_leave
        with self.block(body, step, keeps_uniform=is_fixed and not may_leave):
            self.counter = self.op(f"load i32, ptr {counter}")
            self.values += [(self.counter, "i32")] * 2
            self.statements(depth)
        self.loops, self.counter = outer
        with self.block(step, test):
            following = self.op(f"add nsw i32 {self.op(f'load i32, ptr {counter}')}, 1")
            self.lines.append(f"store i32 {following}, ptr {counter}")
        self.lines.append(f"{done}:")

    def leave_loop(self, _depth: int) -> None:
        for targets in self.loops:
            stay = self.name("b")
            self.lines += [f"br i1 {self.value('i1')}, label %{self.rng.choice(targets)}, label %{stay}", f"{stay}:"]

    def call_helper(self, _depth: int) -> None:
        for callee in self.rng.sample(self.callees, min(len(self.callees), 1)):
            copied, pointer = self.address(RECORD_BYTES, 1), self.address(16, 1)
            arguments = f"ptr %out, ptr byval({RECORD}) align 8 {copied}, ptr {pointer}, i32 {self.value('i32')}"
            self.values.append((self.op(f"call i32 @{callee}({arguments})"), "i32"))

    def text(self, head: str) -> str:
        return "\n".join([f"{head} {{", *self.entry, *self.lines, "}"])


def helper(function: Function, name: str) -> str:
    function.values.append(("%x", "i32"))
    function.objects += [("%copy", RECORD_BYTES), ("%pointer", 16)]
    if function.rng.random() < 0.7:
        function.declare_locals()
        function.statements(2)
    function.lines.append(f"ret i32 {function.value('i32', 4)}")
    parameters = f"ptr %out, ptr byval({RECORD}) align 8 %copy, ptr align 8 dereferenceable(16) %pointer, i32 %x"
    return function.text(f"define internal i32 @{name}({parameters}) {function.rng.choice(['', 'noinline'])}")


def kernel(function: Function) -> str:
    thread = function.call("i32", "nvvm.read.ptx.sreg.tid.x")
    for name in ("in", "out"):
        function.lines.append(f"%{name} = getelementptr inbounds [{WORDS} x i32], ptr %{name}s, i32 {thread}")
        function.objects.append((f"%{name}", 2 * WORDS))
    function.values += [(thread, "i32")] + [(function.loaded(kind, 0), kind) for kind in [*INTEGERS, *FLOATS]]
    function.is_uniform = True
    function.declare_locals()
    for _ in range(2):
        function.statements(3)

    # The second half of the output shows what the variables and the stack ended as.
    offset = 2 * WORDS
    for source, size in function.objects[2:]:
        target = function.op(f"getelementptr i8, ptr %out, i32 {offset}")
        function.call("void", "memmove.p0.p0.i64", f"ptr {target}", f"ptr {source}", f"i64 {size}", "i1 false")
        offset += size
    for slot, kind in function.variables:
        function.values = [(function.op(f"load {kind}, ptr {slot}"), kind)]
        value = function.values[0][0]
        if kind in FLOATS:
            value = function.op(f"select i1 {function.op(f'fcmp uno {kind} {value}, 0.0')}, {kind} 1.0, {kind} {value}")
        elif kind == "i1":
            value, kind = function.op(f"zext i1 {value} to i8"), "i8"
        function.lines.append(f"store {kind} {value}, ptr {function.op(f'getelementptr i8, ptr %out, i32 {offset}')}")
        offset += 8
    function.lines.append("ret void")
    restrict = function.rng.choice(["", "noalias"])
    return function.text(f"define ptx_kernel void @k(ptr {restrict} align 16 %ins, ptr {restrict} align 16 %outs)")


def module(seed: int) -> str:
    rng, declarations = random.Random(seed), set[str]()
    names = [f"helper{i}" for i in range(rng.randrange(4))]
    functions = [helper(Function(rng, declarations, names[:i]), name) for i, name in enumerate(names)]
    functions.append(kernel(Function(rng, declarations, names)))
    layout = 'target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"\ntarget triple = "nvptx64-nvidia-cuda"'
    return "\n".join([layout, *functions, *sorted(declarations), ""])
