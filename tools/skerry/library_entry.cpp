// The program as a function of the shared library, for the command that comes with Python's package.
#include "commands.h"
#include "skerry/skerry.h"

int skerry_main(int argc, const char* const* argv) {
  return argc < 1 ? 2 : skerry::runProgram(argv[0], skerry::Arguments(argv + 1, argv + argc));
}
