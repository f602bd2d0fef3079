// Which formats, roundings and saturations the conversions have.
#include "dialects/nvvm/arithmetic.hooks.h"
#include "dialects/nvvm/arithmetic.ops.h"
#include "dialects/nvvm/verify.h"

namespace skerry::nvvm {
namespace {

template <class... Kinds>
bool isFloatOf(Attr attr, Kinds... kinds) {
  return attr.is(kind::FloatType) && isOneOf(floatKind(attr.asType()), kinds...);
}

template <class... Allowed>
void verifyRounding(OpRef op, Rounding rounding, std::string_view choices, Allowed... allowed) {
  if (!isOneOf(rounding, allowed...)) fail(op, "needs the rounding {}, not {}", choices, rounding);
}

} // namespace

bool isFloat8(Attr attr) { return isFloatOf(attr, FloatKind::f8E4M3FN, FloatKind::f8E5M2); }
bool isFloat6(Attr attr) { return isFloatOf(attr, FloatKind::f6E2M3FN, FloatKind::f6E3M2FN); }
bool isFloat4(Attr attr) { return isFloatOf(attr, FloatKind::f4E2M1FN); }
bool isScale(Attr attr) { return isFloatOf(attr, FloatKind::f8E8M0FNU); }
bool isFloat8OrScale(Attr attr) { return isFloat8(attr) || isScale(attr); }

void verifyPermute(OpRef op) {
  const PermuteOp permute(op);
  const bool hasTwoWords = isOneOf(permute.mode(), PermuteMode::default_, PermuteMode::f4e, PermuteMode::b4e);
  if (hasTwoWords != bool(permute.hi()))
    fail(op, "picks bytes from {} in the mode {}", hasTwoWords ? "two words" : "one word", permute.mode());
}

void verifyToTf32(OpRef op) {
  const ToTf32Op convert(op);
  verifyRounding(op, convert.rnd(), "rn, rz or rna", Rounding::rn, Rounding::rz, Rounding::rna);
  if (convert.rnd() == Rounding::rna && convert.relu()) fail(op, "has no 'relu' with the rounding rna");
}

void verifyToHalves(OpRef op) {
  const ToF16x2Op convert(op); // The row for bf16 has the same fields.
  verifyRounding(op, convert.rnd(), "rn, rz or rs", Rounding::rn, Rounding::rz, Rounding::rs);
  if ((convert.rnd() == Rounding::rs) != bool(convert.randomBits()))
    fail(op, "has random bits if, and only if, its rounding is rs");
}

void verifyToFloat8(OpRef op) {
  const ToF8x2Op convert(op);
  if (isScale(convert.dstTy())) {
    verifyRounding(op, convert.rnd(), "rz or rp", Rounding::rz, Rounding::rp);
    if (convert.relu()) fail(op, "has no 'relu' for {}, which has no sign", convert.dstTy());
  } else {
    verifyRounding(op, convert.rnd(), "rn", Rounding::rn);
    if (convert.sat() != Saturation::satfinite) fail(op, "needs the saturation satfinite for {}", convert.dstTy());
  }
}

void verifyToScale(OpRef op) { verifyRounding(op, Bf16x2ToF8x2Op(op).rnd(), "rz or rp", Rounding::rz, Rounding::rp); }

} // namespace skerry::nvvm
