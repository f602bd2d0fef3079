// All of the spirv dialect's opcodes, and the views of the ops that have rows of their own.
#pragma once

#include "dialects/spirv/arithmetic.ops.h"
#include "dialects/spirv/grammar_debug.ops.h"
#include "dialects/spirv/grammar_intel.ops.h"
#include "dialects/spirv/grammar_khronos.ops.h"
#include "dialects/spirv/grammar_libraries.ops.h"
#include "dialects/spirv/grammar_vendors.ops.h"
#include "dialects/spirv/graphics.ops.h"
#include "dialects/spirv/groups.ops.h"
#include "dialects/spirv/libraries.ops.h"
#include "dialects/spirv/memory.ops.h"
#include "dialects/spirv/structure.ops.h"
#include "dialects/spirv/types.h"
