// Compiles one file again and again in this process.
//   time FILE TARGET              the best microseconds for a compile, by the driver itself and by the C interface
//   soak FILE TARGET COUNT THREADS  so many compiles through the C interface, with the resident memory on the way
#include "driver/compile.h"
#include "skerry/skerry.h"

#include <llvm/Support/Process.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <thread>

namespace {

struct Job {
  std::string throughDriver() const {
    skerry::Context context;
    return skerry::compileSource(context, skerry::Source::fromText("kernel", text), {.target = target}).code;
  }

  /// Whether it gave the expected bytes. With a module, from that.
  bool throughC(skerry_module* module = nullptr) const {
    const char* options[] = {targetOption.c_str(), nullptr};
    skerry_result* result = module ? skerry_module_compile(module, options) : skerry_compile(source(), options);
    const skerry_bytes code = skerry_result_output(result);
    const bool isExpected = std::string_view(code.data, code.size) == expected;
    skerry_result_free(result);
    return isExpected;
  }

  skerry_source source() const { return {"kernel", text.data(), text.size()}; }

  std::string text, target, targetOption = "target=" + target, expected = throughDriver();
};

double microsecondsOf(skerry::function_ref<void()> compile) {
  constexpr int count = 20;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) compile();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / count;
}

int time(const Job& job) {
  double driver = HUGE_VAL, c = HUGE_VAL;
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (std::chrono::steady_clock::now() < end) {
    driver = std::min(driver, microsecondsOf([&] { job.throughDriver(); }));
    c = std::min(c, microsecondsOf([&] { job.throughC(); }));
  }
  std::printf("%.2f %.2f\n", driver, c);
  return job.throughC() ? 0 : 1;
}

size_t residentKilobytes() {
  size_t all = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * llvm::sys::Process::getPageSizeEstimate() / 1024;
}

/// One compile in eight is of a module that all the threads share. Only for MLIR does that give the very same bytes.
int soak(const Job& job, int count, int threadCount) {
  constexpr int rounds = 5;
  skerry_module* shared = skerry_module_new();
  skerry_result_free(skerry_module_parse(shared, job.source(), nullptr));
  std::atomic<int> wrong = 0;
  for (int round = 1; round <= rounds; ++round) {
    std::atomic<int> left = count / rounds;
    std::vector<std::jthread> threads(threadCount);
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        for (int number = left--; number > 0; number = left--)
          wrong += !job.throughC(number % 8 == 0 ? shared : nullptr);
      });
    threads.clear();
    std::printf("%d compiles, %d wrong, %zu kB resident\n", count / rounds * round, wrong.load(), residentKilobytes());
  }
  skerry_module_free(shared);
  return wrong == 0 ? 0 : 1;
}

} // namespace

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  const bool soaks = arguments.size() == 5 && arguments[0] == "soak";
  if (!soaks && (arguments.size() != 3 || arguments[0] != "time")) {
    std::fputs("usage: skerry-compile-loop time FILE TARGET, or soak FILE TARGET COUNT THREADS\n", stderr);
    return 2;
  }
  const Job job{std::string(skerry::Source::read(arguments[1]).text()), arguments[2]};
  return soaks ? soak(job, std::stoi(arguments[3]), std::stoi(arguments[4])) : time(job);
}
