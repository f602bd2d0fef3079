// Turns a memcpy, memmove or memset of a stack slot into loads and stores of the slot's own scalars.
#pragma once

#include "analysis/addresses.h"
#include "ir/builder.h"

namespace skerry {

/// One end of `bulk` is `offset` bytes into an array of `shape`. Padding is copied too, as integers.
void expandBulkAccess(Builder& builder, const BulkAccess& bulk, Type shape, uint64_t offset,
                      const ll::DataLayout& layout);

} // namespace skerry
