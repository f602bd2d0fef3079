// The log that stands in for printf and traps on Vulkan: a variable of the module's data.
#pragma once

#include <cstdint>
#include <string_view>

namespace skerry::spirv::log {

inline constexpr std::string_view variableName = "skerry.log";
inline constexpr uint32_t size = 1 << 20;

/// It starts with two 32-bit words: the bytes of records asked for, which may be more than fit; and whether any thread
/// has met a fault.
inline constexpr uint32_t usedOffset = 0, hasFaultOffset = 4, firstRecord = 8;

/// A record is made of 64-bit words: these, and then one for each argument, as an integer, a double or an address.
enum Word : uint32_t { RecordBytes, IsFault, LogAddress, FormatAddress, FirstArgument };

} // namespace skerry::spirv::log
