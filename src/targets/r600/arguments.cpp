#include "targets/r600/arguments.h"

#include "analysis/addresses.h"
#include "analysis/functions.h"
#include "dialects/llvm/build.h"
#include "passes/common/edit.h"
#include "passes/legalize/term.h"
#include "targets/r600/target.h"

namespace skerry::r600::codegen {
namespace {

using legal::Term;

/// What stands for the parameter, whose bytes are at `address`.
Value readArgument(Term address, Type type, Type pointee, uint64_t alignment, uint64_t wanted) {
  Builder& builder = address.builder();
  if (!pointee) return ll::load(builder, type, address.value, alignment).result();
  if (ll::addressSpace(type) == space::Constant) return address.cast(ll::AddrSpaceCast, type).value;
  const Term slot(builder,
                  ll::createSlot(builder, ll::pointerType(builder.context(), space::Private), pointee, wanted));
  ll::store(builder, ll::load(builder, pointee, address.value, alignment).result(), slot.value, wanted);
  return slot.cast(ll::AddrSpaceCast, type).value;
}

} // namespace

uint32_t lowerArguments(OpRef kernel, const ll::DataLayout& layout) {
  constexpr uint64_t bufferBytes = 4 * uint64_t(Operand::bufferWords);
  Body& body = *kernel.region().body;
  const Block entry = kernel.region().entry();
  uint64_t end = 0;
  buildAtStart(body, entry, kernel.location(), [&](Builder& builder) {
    for (const Value parameter : SmallVector<Value, 8>(body.arguments(entry))) {
      const Attr byValue = parameterAttr(body, parameter, "llvm.byval");
      const Type pointee = (byValue ? byValue : parameterAttr(body, parameter, "llvm.byref")).asType();
      const Type stored = pointee ? pointee : body.type(parameter);
      if (!hasFixedSize(stored)) fail(kernel, "has a parameter of type {}, which has no size", stored);
      const Attr stated = pointee ? parameterAttr(body, parameter, "llvm.align") : Attr();
      const uint64_t alignment = stated ? llvm::MinAlign(stated.value(), bufferBytes) : layout.alignment(stored);
      const uint64_t offset = firstArgumentByte + llvm::alignTo(end, alignment);
      end = offset + layout.size(stored) - firstArgumentByte;
      if (firstArgumentByte + end > bufferBytes)
        fail(kernel, "runs out of room for its arguments, which is {} bytes", bufferBytes - firstArgumentByte);
      const Term address = legal::integer(builder, 32, static_cast<int64_t>(offset))
                               .cast(ll::IntToPtr, ll::pointerType(kernel.context(), space::Parameters));
      body.replace(parameter,
                   readArgument(address, body.type(parameter), pointee, llvm::MinAlign(offset, 4), alignment));
    }
  });
  body.settle();
  return firstArgumentByte + llvm::alignTo(end, 4);
}

} // namespace skerry::r600::codegen
