// What changes around the ops when a module goes to another platform.
#pragma once

#include "ir/builder.h"

namespace skerry::portable {

/// The most threads that a kernel's work-groups have, as an i32.
inline constexpr std::string_view mostThreadsMark = "skerry.max_threads";
inline constexpr unsigned globalSpace = 1, sharedSpace = 3, constantSpace = 4;

/// Takes off the triple, the layout, the chip, its features and the calling conventions of device functions.
/// Throws unless global pointers have 64 bits.
void forgetPlatform(OpRef module);

/// Gives parameter `index` the type `type`. `convert` makes what its uses get, at the start of the function.
void retypeParameter(OpRef function, unsigned index, Type type, function_ref<Value(Builder&, Value)> convert);
void renameParameterAttr(OpRef function, unsigned index, std::string_view from, std::string_view to);

/// Names each atomic's and fence's scope by what `rename` makes of "singlethread", "workgroup", "device" or "".
void renameScopes(OpRef function, function_ref<std::string_view(std::string_view)> rename);

} // namespace skerry::portable
