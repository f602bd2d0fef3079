// Files, folders and child processes that must not outlive their use, even if the process is interrupted.
#pragma once

#include "support/adt.h"

namespace skerry {

/// A file, a folder of files or a child process, which is removed or killed when this goes.
class Temporary {
public:
  Temporary();
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  /// From now on, SIGINT, SIGTERM and SIGHUP remove every Temporary before they end the process. For a program's start;
  /// a library leaves signals to its host.
  static void removeAllWhenInterrupted();

  /// Set these within `withoutInterruption`, together with making or ending what they name.
  std::string path;
  int process = 0;

private:
  static void onInterruption(int signal);
  void remove() const;

  Temporary *older = nullptr, *newer = nullptr;
};

/// An interruption comes before all of `work` or after it. It must be brief, and make or end no Temporary.
void withoutInterruption(function_ref<void()> work);

} // namespace skerry
