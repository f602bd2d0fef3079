// The `skerry` program.
#include "commands.h"

int main(int count, char** words) {
  // All output is written by then, and tearing the process down by hand is slow.
  std::_Exit(skerry::runProgram(words[0], skerry::Arguments(words + 1, words + count)));
}
