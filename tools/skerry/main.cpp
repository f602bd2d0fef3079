// The `skerry` program.
#include "commands.h"

int main(int count, char** words) {
  const int status = skerry::runProgram(words[0], skerry::Arguments(words + 1, words + count));
#ifdef __LLVM_INSTR_PROFILE_GENERATE
  return status; // The counts are written at exit.
#else
  std::_Exit(status); // All output is written by now, and tearing the process down by hand is slow.
#endif
}
