// Collects an nvvm op's `ptx` column into text with numbered slots.
#include "targets/ptx/nvvm_form.h"

#include "dialects/llvm/types.h"
#include "dialects/nvvm/form.h"
#include "dialects/nvvm/matrices.ops.h"

#include <charconv>

namespace skerry::nvvm {
namespace {

using Role = PtxSlot::Role;

class SlotCollector final : public FormSink {
public:
  SlotCollector(OpRef op, PtxForm& form) : op(op), form(form) {
    if (op.resultCount() == 0) return;
    const auto count = static_cast<int16_t>(splitCount(op.resultType()));
    for (int16_t member = count == 0 ? PtxSlot::whole : int16_t(0); member < count; ++member)
      form.slots.push_back({op.result(), member, PtxSlot::untied, Role::Output});
  }

  void text(std::string_view text) override { form.text.append(text.begin(), text.end()); }
  void constant(int64_t number) override { text(std::to_string(number)); }

  void value(Value value, int member, Use use) override {
    if (value == op.result()) return refer(std::max(member, 0));
    const auto part = static_cast<int16_t>(member);
    if (use != Use::Tied) refer(form.slots.size());
    form.slots.push_back({value, part, use == Use::Tied ? part : PtxSlot::untied, roleOf(value, use)});
  }

private:
  void refer(size_t slot) {
    std::array<char, 24> digits{'$'};
    form.text.append(digits.begin(), std::to_chars(digits.begin() + 1, digits.end(), slot).ptr);
  }

  Role roleOf(Value value, Use use) const {
    if (use == Use::Address) return Role::Address;
    return use == Use::Free && op.body().type(value) == types::i32 ? Role::Source : Role::Input;
  }

  OpRef op;
  PtxForm& form;
};

bool hasBits(Type type, unsigned bits) {
  const Type element = scalarType(type);
  return (isInteger(element) || isFloat(element)) && bitWidth(element) * laneCount(type) == bits;
}

/// As in MLIR, the verifier lets these results have any type.
void checkLooseResult(OpRef op, std::string_view text) {
  if (op.is(Wgmma) && !hasBits(ll::memberType(op.resultType(), 0), 32))
    fail(op, "needs an accumulator whose members have 32 bits, not {}", op.resultType());
  if (op.operands().empty() && op.resultCount() == 1 && !op.def().results[0].build) {
    const Type expected = text.starts_with("mov.u64") ? types::i64 : types::i32;
    if (op.resultType() != expected) fail(op, "reads a register of type {}, not {}", expected, op.resultType());
  }
}

} // namespace

void buildPtxForm(OpRef op, PtxForm& form) {
  form.text.clear();
  form.slots.clear();
  form.needs = availability(op);
  SlotCollector collector(op, form);
  expandPtx(op, collector);
  if (form.text.empty()) fail(op, "must be lowered to llvm.inline_asm before PTX is written");
  checkLooseResult(op, {form.text.data(), form.text.size()});
}

} // namespace skerry::nvvm
