// The simplifier's rules. Each gives a value to stand for the op's result, or none; it may also change the op in place.
// The integer, float, compare and cast rules see only scalars that fit in a word, with any lone constant on the right.
#pragma once

#include "passes/optimize/simplify/simplifier.h"

namespace skerry::rules {

/// Folds the op if it can, and otherwise picks its rule.
Value apply(Simplifier& simplifier, OpRef op);

// arithmetic.cpp
Value add(Simplifier& simplifier, OpRef op);
Value subtract(Simplifier& simplifier, OpRef op);
Value multiply(Simplifier& simplifier, OpRef op);
Value divide(Simplifier& simplifier, OpRef op);
Value extreme(Simplifier& simplifier, OpRef op);
/// (x + C) * K as x * K + C * K, for a multiplication or a left shift by `factor`.
Value distribute(Simplifier& simplifier, OpRef op, uint64_t factor);

// bits.cpp
Value bitAnd(Simplifier& simplifier, OpRef op);
Value bitOr(Simplifier& simplifier, OpRef op);
Value bitXor(Simplifier& simplifier, OpRef op);
Value shift(Simplifier& simplifier, OpRef op);
/// An add or an or of `x << n` and `y >> (32 - n)`, for a variable n, as a funnel shift.
Value joinShifts(Simplifier& simplifier, OpRef op);

// compares.cpp
Value compare(Simplifier& simplifier, OpRef op);
Value select(Simplifier& simplifier, OpRef op);

// casts.cpp
Value truncate(Simplifier& simplifier, OpRef op);
Value extend(Simplifier& simplifier, OpRef op);
/// A bitcast, or a cast from or to a pointer, of any type.
Value reinterpret(Simplifier& simplifier, OpRef op);

// floats.cpp
Value floatArithmetic(Simplifier& simplifier, OpRef op);

// members.cpp
Value extractValue(Simplifier& simplifier, OpRef op);
Value extractElement(Simplifier& simplifier, OpRef op);
Value insertElement(Simplifier& simplifier, OpRef op);
Value shuffle(Simplifier& simplifier, OpRef op);

// addresses.cpp
Value address(Simplifier& simplifier, OpRef op);
/// A load or a store.
Value access(Simplifier& simplifier, OpRef op);

} // namespace skerry::rules
