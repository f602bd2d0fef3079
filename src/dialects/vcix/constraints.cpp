// The shapes of attributes that the vcix dialect's rows name.
#include "dialects/vcix/ops.hooks.h"

namespace skerry::vcix {

bool isWord(Attr attr) { return attr.is(kind::Integer) && (typeOf(attr) == types::i32 || typeOf(attr) == types::i64); }

} // namespace skerry::vcix
