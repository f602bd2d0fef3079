// Each platform numbers its address spaces in its own way.
#pragma once

#include "ir/op_ref.h"

#include <array>

namespace skerry {

/// The new number of each of the spaces 0 to 5; those above keep theirs.
struct SpaceNumbers {
  std::array<unsigned, 6> pointers;
  /// Where a variable goes elsewhere than the pointers to it, its address is cast.
  std::array<unsigned, 6> variables;
};

void renumberSpaces(OpRef module, const SpaceNumbers& numbers);

/// On a module of OpenCL's kernels whose spaces are numbered as the optimiser knows them: 0 is generic and has the
/// stack slots, 1 is global, 3 shared and 4 constant.
inline constexpr std::string_view portableMark = "skerry.portable";

/// From SPIR's numbers to those, unless the module has that mark.
void openClToPortableSpaces(OpRef module);

} // namespace skerry
