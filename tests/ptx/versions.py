"""The PTX version and chip that Skerry chooses for inline assembly are enough for ptxas."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import run

REGISTERS = "{ .reg .pred p; .reg .b16 h; .reg .b32 r; .reg .b64 d; "
FOUR = "{r, r, r, r}"
INSTRUCTIONS = {
    "sm_50": "lop3.b32 r, r, r, r, 1; shfl.sync.up.b32 r, r, 1, 0, -1; activemask.b32 r; bar.cta.sync 0; barrier.sync 0;"
    "mov.u32 r, %dynamic_smem_size; ld.shared::cta.b32 r, [r]; madc.hi.cc.u64 d, d, d, d; fns.b32 r, r, r, r",
    "sm_70": "nanosleep.u32 r; atom.add.noftz.f16 h, [d], h; atom.cas.b16 h, [d], h, h; abs.f16x2 r, r; bmsk.wrap.b32 r, r, r;"
    "ld.global.L1::evict_last.b32 r, [d]; ld.relaxed.sys.b128 q, [d]; ld.mmio.relaxed.sys.global.b32 r, [d];"
    "fence.proxy.alias; lop3.or.b32 r|p, r, r, r, 1, p; cvta.param.u64 d, d",
    "sm_75": "tanh.approx.f32 r, r; ex2.approx.f16x2 r, r; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r}, [r];"
    "movmatrix.sync.aligned.m8n8.trans.b16 r, r; cvt.pack.sat.u16.s32 r, r, r; ld.global.L2::128B.b32 r, [d];"
    "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r, r}, {r, r}, {r}, {r, r}",
    "sm_80": "createpolicy.fractional.L2::evict_first.b64 d, 1.0; cp.async.cg.shared.global.L2::128B [r], [d], 16;"
    "cp.async.ca.shared.global [r], [d], 4, p; cvt.f32.bf16 r, h; cvt.rn.satfinite.bf16x2.f32 r, r, r;"
    "cvt.rna.satfinite.tf32.f32 r, r; mbarrier.test_wait.parity.shared.b64 p, [r], r; discard.global.L2 [d], 128;"
    "mbarrier.arrive.release.cta.shared.b64 d, [r]; mbarrier.arrive.shared.b64 _, [r];"
    f"mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {FOUR}, {{r, r}}, {{r, r}}, {FOUR}, r, 0",
    "sm_86": "min.xorsign.abs.f32 r, r, r",
    "sm_89": "cvt.rn.satfinite.e4m3x2.f32 h, r, r; cvt.rn.f16x2.e5m2x2 r, h;"
    f"mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {FOUR}, {FOUR}, {{r, r}}, {FOUR};"
    f"mma.sync.aligned.m16n8k32.row.col.f16.e5m2.e4m3.f16 {{r, r}}, {FOUR}, {{r, r}}, {{r, r}}",
    "sm_90": "elect.sync r|p, -1; setmaxnreg.inc.sync.aligned.u32 64; fence.proxy.async.shared::cta; add.s16x2 r, r, r;"
    "mbarrier.arrive.expect_tx.shared.b64 _, [r], 16; mbarrier.try_wait.parity.shared::cta.b64 p, [r], r;"
    "mbarrier.arrive.shared::cluster.b64 _, [r]; mbarrier.arrive.relaxed.cluster.shared.b64 d, [r];"
    "barrier.cluster.arrive.relaxed; cp.async.bulk.commit_group; prefetch.tensormap [d]; mov.u32 r, %aggr_smem_size;"
    "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [r], [d, {r, r}], [r];"
    "cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes [r], [d, {r, r}], [r];"
    "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [r], [r], 16, [r];"
    "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [d, {r}], [r];"
    "tensormap.replace.tile.rank.shared::cta.b1024.b32 [r], 1; fence.proxy.tensormap::generic.acquire.gpu [d], 128;"
    "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [d], [r], 128;"
    f"atom.global.gpu.acq_rel.add.v4.f32 {FOUR}, [d], {FOUR}; atom.cas.b128 q, [d], q, q; fence.acquire.gpu;"
    "fence.mbarrier_init.release.cluster; multimem.ld_reduce.add.acc::f32.bf16x2 r, [d]; max.relu.s32 r, r, r;"
    "st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [r], r, [r]; stmatrix.sync.aligned.m8n8.x1.shared.b16 [r], {r};"
    f"wgmma.mma_async.sync.aligned.m64n8k32.s32.u8.s8 {FOUR}, d, d, p; fma.rn.oob.f16 h, h, h, h",
    "sm_100": "tcgen05.fence::before_thread_sync; add.f32x2 d, d, d; cvt.rn.satfinite.e2m3x2.f32 h, r, r; max.f32 r, r, r, r;"
    "ld.global.v4.b64 {d, d, d, d}, [d]; cvt.rs.f16x2.f32 r, r, r, r; redux.sync.max.f32 r, r, -1;"
    "st.global.v8.u32 [d], {r, r, r, r, r, r, r, r}; ld.global.v4.f64 {d, d, d, d}, [d];"
    "tcgen05.mma.cta_group::1.kind::mxf4nvf4.block_scale.block16 [r], d, d, r, [r], [r], p",
}


def main() -> None:
    with TemporaryDirectory() as scratch:
        source, ptx = Path(scratch) / "one.ll", Path(scratch) / "one.ptx"
        for chip, instructions in INSTRUCTIONS.items():
            for instruction in instructions.split(";"):
                registers = REGISTERS + ".reg .b128 q; " * ("b128" in instruction)
                call = f'call void asm sideeffect "{registers}{instruction}; }}", ""()'
                source.write_text(f'define ptx_kernel void @k() "nvvm.maxnreg"="64" {{\n{call}\nret void\n}}')
                run("skerry", "compile", source, "--target", chip, "-o", ptx)
                (target,) = re.findall(r"\.target (\w+)", ptx.read_text())
                run(
                    "ptxas",
                    "-O0",
                    f"-arch={'sm_75' if chip in ('sm_50', 'sm_70') else target}",
                    ptx,
                    "-o",
                    ptx.with_suffix(".o"),
                )


if __name__ == "__main__":
    main()
