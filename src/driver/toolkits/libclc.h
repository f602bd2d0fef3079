// Finds libclc, LLVM's implementation of OpenCL C's built-in functions.
#pragma once

#include "ir/location.h"

namespace skerry {

/// The path of one of its files, such as "cypress-r600--.bc": in $LIBCLC_PATH if that is set, and else where systems
/// install it. Throws at `user` if it is not there.
std::string findLibclc(std::string_view fileName, Location user);

} // namespace skerry
