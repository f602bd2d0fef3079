// Ways to change an input. Changed bytes seldom get past a reader, so most changes keep to the format's own units.
#pragma once

#include <random>
#include <string>

namespace skerry {

using Random = std::minstd_rand;
/// What is longer than `room` is cut off afterwards.
using Mutator = void (*)(std::string& input, size_t room, Random& random);

void mutateBytes(std::string& input, size_t room, Random& random);
/// By words, numbers and lines.
void mutateText(std::string& input, size_t room, Random& random);
/// By words and instructions.
void mutateSpirv(std::string& input, size_t room, Random& random);

} // namespace skerry
