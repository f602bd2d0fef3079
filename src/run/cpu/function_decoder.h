// Decodes one function: its blocks' order, its branches and calls, and its constants.
#pragma once

#include "run/cpu/decoder.h"

namespace skerry::cpu {

/// Fills in the decoder's current function.
void decodeFunction(Decoder& decoder, OpRef definition);

} // namespace skerry::cpu
