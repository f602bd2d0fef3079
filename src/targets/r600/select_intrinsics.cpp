// The intrinsics that LLVM defines for these chips.
#include "targets/r600/select.h"

namespace skerry::r600::codegen {
namespace {

using enum AluOp;

enum class Form : uint8_t {
  /// `number` is the first of three inputs, or of three words of constant buffer 0; the name ends in the axis.
  Id,
  Size,
  ImplicitArguments,
  Barrier,
  /// One instruction on a float.
  Unary,
};

struct Intrinsic {
  /// Without the `llvm.`, and without the axis or the types that end it.
  std::string_view name;
  Form form;
  unsigned number = 0;
  AluOp op = NOP;
};

constexpr Intrinsic intrinsics[] = {
    {"r600.read.tidig.", Form::Id, 0},
    {"r600.read.tgid.", Form::Id, 3},
    {"amdgcn.workitem.id.", Form::Id, 0},
    {"amdgcn.workgroup.id.", Form::Id, 3},
    {"r600.read.ngroups.", Form::Size, groupCountWord},
    {"r600.read.global.size.", Form::Size, globalSizeWord},
    {"r600.read.local.size.", Form::Size, groupSizeWord},
    {"r600.implicitarg.ptr", Form::ImplicitArguments},
    {"r600.group.barrier", Form::Barrier},
    {"r600.recipsqrt.ieee", Form::Unary, 0, RECIPSQRT_IEEE},
    {"r600.recipsqrt.clamped", Form::Unary, 0, RECIPSQRT_CLAMPED},
    {"amdgcn.exp2", Form::Unary, 0, EXP_IEEE},
};

const Intrinsic* findIntrinsic(llvm::StringRef name) {
  const auto matches = [&](const Intrinsic& row) {
    llvm::StringRef rest = name;
    if (!rest.consume_front("llvm.") || !rest.consume_front(row.name)) return false;
    return row.name.ends_with('.') ? rest == "x" || rest == "y" || rest == "z" : rest.empty() || rest.starts_with(".");
  };
  const Intrinsic* found = llvm::find_if(intrinsics, matches);
  return found == std::end(intrinsics) ? nullptr : found;
}

} // namespace

bool isChipIntrinsic(std::string_view name) { return findIntrinsic(name) != nullptr || isGraphicsIntrinsic(name); }

Words InstructionSelector::selectIntrinsic(ll::CallIntrinsicOp call) {
  const std::string_view name = call.intrin().bytes();
  if (isGraphicsIntrinsic(name)) return selectGraphics(call);
  const Intrinsic& intrinsic = *findIntrinsic(name);
  const auto expect = [&](Type result, ArrayRef<Type> parameters) {
    const auto typeOf = [&](Value value) { return body.type(value); };
    if (call.resultType() != result || !llvm::equal(llvm::map_range(call.args(), typeOf), parameters))
      fail(call, "does not have the types of '{}'", name);
  };
  if (intrinsic.form != Form::Unary && builder.function.stage != Stage::Kernel)
    fail(call, "calls '{}', which only a kernel may", name);
  const unsigned number = intrinsic.number + (name.back() - 'x');
  switch (intrinsic.form) {
  case Form::Id: expect(types::i32, {}); return {ids[number]};
  case Form::Size: expect(types::i32, {}); return {Operand::uniform(0, number)};
  case Form::ImplicitArguments:
    expect(ll::pointerType(call.context(), space::Parameters), {});
    return {Operand::literal(implicitArguments)};
  case Form::Barrier:
    expect({}, {});
    builder.append({.op = GROUP_BARRIER, .effect = Instruction::Effect::Writes});
    return {};
  case Form::Unary: expect(types::f32, {types::f32}); return {alu(intrinsic.op, operand(call, 0))};
  }
  return {};
}

} // namespace skerry::r600::codegen
