import contextlib
import gc
import pickle
import random
import re

import pytest
import skerry


def test_walking(saxpy):
    ops = skerry.parse(saxpy, name="s.mlir").walk()
    gc.collect()  # The ops keep their module.
    function, compare = ops[1], next(op for op in ops if op.name == "llvm.icmp")
    assert (function.attrs["sym_name"].value, function.parent, ops[0].parent) == ("saxpy", ops[0], None)
    index, limit = compare.operands
    assert (index.definition.name, limit.definition, str(limit.type)) == ("llvm.add", None, "i32")
    entry, work, done = function.regions[0]
    assert limit == entry.arguments[3] and entry.ops[-1].successors == [work, done] and work.parent == function
    assert str(compare.location) == 'loc("s.mlir":8:13)'


def test_passes_make_old_handles_errors(saxpy):
    module = skerry.parse(saxpy.replace("%inside =", "%dead = llvm.add %i, %i : i32\n%inside ="))
    old, count = module.root, len(module.walk())
    assert len(module.run_passes("cse").walk()) == count - 1
    with pytest.raises(skerry.Error, match="before the module's last passes"):
        old.walk()
    with pytest.raises(skerry.Error, match="unknown pass 'cs'"):
        module.run_passes("builtin.module(llvm.func(cs))")
    assert len(module.walk()) == count - 1


def test_formats_and_pickling(saxpy):
    module = skerry.parse(saxpy)
    assert str(pickle.loads(pickle.dumps(module))) == str(module) == str(skerry.parse(module.write("bytecode")))
    assert b"define ptx_kernel void @saxpy" in module.write("llvm")
    assert "nvvm.read.ptx.sreg.tid.x" in str(skerry.parse(module.write("bitcode")))


def test_building_gives_what_the_text_does():
    module = skerry.Module()
    build = skerry.Builder(module)
    build.declare("g", ["f32"], "f32")
    build.function("f", ["f32", "!llvm.ptr"], "f32", {"linkage": "internal", "nvvm.maxntid": [64, 2]})
    x, address = build.block.arguments
    done = build.add_block(["f32"])
    loaded = build.value("llvm.load", [address], "f32", {"alignment": 8, "volatile_": True})
    total = build.value("llvm.fadd", [loaded, build.constant("f32", 2)], attrs={"fastmathFlags": "nnan, contract"})
    build.branch_if(build.compare_reals("olt", x, total), (done, [build.call("g", [total], "f32")]), (done, [x]))
    build.block = done
    build.ret(done.arguments)
    text = """llvm.func @g(f32) -> f32
    llvm.func internal @f(%x: f32, %p: !llvm.ptr) -> f32 attributes {nvvm.maxntid = array<i32: 64, 2>} {
      %0 = llvm.load volatile %p {alignment = 8} : !llvm.ptr -> f32
      %1 = llvm.mlir.constant(2.0 : f32) : f32
      %2 = llvm.fadd %0, %1 {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
      %3 = llvm.fcmp "olt" %x, %2 : f32
      %4 = llvm.call @g(%2) : (f32) -> f32
      llvm.cond_br %3, ^done(%4 : f32), ^done(%x : f32)
    ^done(%y: f32):
      llvm.return %y : f32
    }"""
    assert str(module) == str(skerry.parse(text))


def test_mistakes_in_building_are_errors_at_their_place():
    module = skerry.Module()
    build = skerry.Builder(module)
    build.function("other", ["i32"])
    (foreign,) = build.block.arguments
    build.ret()
    build.kernel("k", ["i32", "f32"])
    whole, real = build.block.arguments
    build.location = module.location("source.py", 7)
    for mistake, message in [
        (lambda: build.value("llvm.ad", [whole, whole]), "source.py:7:1: error: there is no op"),
        (lambda: build.value("llvm.add", [whole]), "takes 2 operands, not 1"),
        (lambda: build.value("llvm.add", [whole, foreign]), "another function"),
        (lambda: build.value("llvm.zext", [whole]), "needs the type of its result"),
        (lambda: build.compare_integers("less", whole, whole), "predicate"),
        (lambda: build.constant("i8", 300), "no value of the type i8"),
        (lambda: build.load(skerry.Module().attr("i32"), whole), "another module"),
    ]:
        with pytest.raises(skerry.Error, match=message):
            mistake()
    build.value("llvm.add", [whole, real])
    build.ret()
    with pytest.raises(skerry.Error, match="source.py:7:1: error: 'llvm.add'"):
        skerry.compile(module, "sm_90")


def test_any_ops_in_any_order_are_refused_or_read_back(root):
    names = re.findall(
        r"`((?:llvm|nvvm|rocdl|spirv|func|cf|gpu)\.[\w.]+)`",
        "".join(map(type(root).read_text, (root / "docs/ops").glob("*.md"))),
    )
    assert len(names) > 500
    pick, verified = random.Random(3), 0
    types = ["i1", "i32", "f32", "!llvm.ptr", "vector<2xf16>", "!llvm.struct<(i32)>", "index", "() -> ()"]
    for name in pick.choices(names, k=6000):
        module = skerry.Module()
        build = skerry.Builder(module)
        build.kernel("k", types[:6])
        values, blocks = build.block.arguments, [build.add_block()] * pick.choice([0, 0, 0, 0, 1, 2])
        with contextlib.suppress(skerry.Error):
            build.op(
                name,
                pick.choices(values, k=pick.randrange(4)),
                pick.choices(types, k=pick.randrange(2)),
                successors=blocks,
            )
            for block in build.block.parent.regions[0]:
                build.block = block
                build.ret()
            text = str(module)
            verified += 1
            try:
                assert str(skerry.parse(text)) == text
            except skerry.Error as error:
                pytest.fail(str(error))
    assert verified > 50
