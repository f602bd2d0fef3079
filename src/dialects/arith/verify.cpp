// The verifier of arith.constant.
#include "dialects/arith/ops.hooks.h"
#include "dialects/arith/ops.ops.h"

namespace skerry::arith {

void verifyConstant(OpRef op) {
  const Attr value = ConstantOp(op).value();
  const Type type = op.resultType();
  if (!typeOf(value) || value.is(kind::String) || value.is(kind::Opaque))
    fail(op, "needs an integer, a float or elements as its value, not {}", value);
  if (typeOf(value) != type) fail(op, "has the type {}, but its value is of {}", type, typeOf(value));
  if (isInteger(type) && !isSignlessInteger(type)) fail(op, "needs a signless integer type, not {}", type);
  if (isScalable(type) && !isSplat(value)) fail(op, "needs a splat to fill the scalable {}", type);
}

} // namespace skerry::arith
