#include "dialects/rocdl/lanes.h"

namespace skerry::rocdl {
namespace {

int withinQuad(int lane, int pattern) { return (lane & ~3) | (pattern >> (lane % 4 * 2) & 3); }

} // namespace

std::optional<int> dppSource(int control, int lane) {
  const int row = lane & ~15, place = lane % 16, amount = control % 16;
  if (control <= 0xFF) return withinQuad(lane, control);
  switch (control & ~15) {
  case 0x100: return place + amount < 16 ? lane + amount : -1;
  case 0x110: return place >= amount ? lane - amount : -1;
  case 0x120: return row | ((place - amount) & 15);
  case 0x150: return row | amount;
  case 0x160: return lane ^ amount;
  default: break;
  }
  switch (control) {
  case 0x130: return lane + 1;
  case 0x134: return (lane + 1) % 64;
  case 0x138: return lane - 1;
  case 0x13C: return (lane + 63) % 64;
  case 0x140: return lane ^ 15;
  case 0x141: return lane ^ 7;
  case 0x142: return row - 1;
  case 0x143: return lane >= 32 ? 31 : -1;
  default: return std::nullopt;
  }
}

std::optional<int> swizzleSource(int pattern, int lane) {
  if (pattern >= 0xC000) return std::nullopt;
  if (pattern >= 0x8000) return withinQuad(lane, pattern);
  return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

} // namespace skerry::rocdl
