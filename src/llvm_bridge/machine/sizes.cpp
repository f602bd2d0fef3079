#include "llvm_bridge/machine/sizes.h"

#include "dialects/llvm/globals.ops.h"
#include "dialects/llvm/intrinsics.ops.h"
#include "dialects/llvm/types.h"
#include "ir/walk.h"

namespace skerry {
namespace {

constexpr uint64_t mostParts = 1 << 16, widestInteger = 1 << 14, longestInlineCopy = 1 << 20,
                   largestAlignment = 1 << 24;

class ValueChecker {
public:
  void check(Type type, OpRef user) {
    if (partsOf(type, user) > mostParts)
      fail(user, "has a value of more than {} parts, which LLVM's back ends cannot take: {}", mostParts, type);
  }

private:
  /// An empty aggregate counts too, since LLVM visits it.
  uint64_t partsOf(Type type, OpRef user) {
    if (isInteger(type) && bitWidth(type) > widestInteger)
      fail(user, "uses {}, and this target has integers of up to {} bits", type, widestInteger);
    if (!isVector(type) && !ll::isAggregate(type)) return 1;
    if (const auto [known, isNew] = parts.try_emplace(type, 1); !isNew) return known->second;
    uint64_t count = 0;
    if (type.is(ll::Struct))
      for (const Type field : ll::structFields(type)) count = llvm::SaturatingAdd(count, partsOf(field, user));
    else
      count = llvm::SaturatingMultiply<uint64_t>(isVector(type) ? elementCount(type) : ll::arrayLength(type),
                                                 partsOf(elementType(type), user));
    return parts[type] = std::max<uint64_t>(count, 1);
  }

  DenseMap<Type, uint64_t> parts;
};

} // namespace

void checkSizesForLlvm(OpRef module) {
  ValueChecker values;
  forEachOp(module.region(), [&](OpRef symbol) {
    if (const Attr alignment = symbol.attr("alignment");
        alignment.is(kind::Integer) && alignment.value() > largestAlignment)
      fail(symbol, "is aligned to more than {} bytes", largestAlignment);
    if (!symbol.is(ll::Func) || symbol.region().empty()) return;
    for (const Type parameter : ll::parameterTypes(ll::FuncOp(symbol).functionType())) values.check(parameter, symbol);
    walk(symbol, [&](OpRef op) {
      if (op.resultType()) values.check(op.resultType(), op);
      if ((op.is(ll::IntrMemcpyInline) || op.is(ll::IntrMemsetInline)) && bitsOf(op.attr("len")).ugt(longestInlineCopy))
        fail(op, "may cover at most {} bytes", longestInlineCopy);
    });
  });
}

} // namespace skerry
