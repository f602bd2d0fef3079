// The containers that all of Skerry uses, from LLVM's Support library.
#pragma once

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cassert>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skerry {

using llvm::APFloat;
using llvm::APInt;
using llvm::ArrayRef;
using llvm::DenseMap;
using llvm::DenseSet;
using llvm::function_ref;
using llvm::MutableArrayRef;
using llvm::SmallVector;
using llvm::SmallVectorImpl;

template <class T>
std::string_view asBytes(ArrayRef<T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

} // namespace skerry
