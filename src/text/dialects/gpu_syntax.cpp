// The list in a #gpu.kernel_table.
#include "dialects/gpu/gpu.h"
#include "text/dialects/gpu.hooks.h"
#include "text/parser.h"
#include "text/printer.h"

namespace skerry::gpu {

Attr parseKernels(Parser& parser) {
  SmallVector<Attr, 4> kernels;
  if (parser.consume('[')) {
    parser.commaSeparated([&] { kernels.push_back(parser.stripped(KernelMetadata)); });
    parser.expect(']');
  }
  return sortedKernels(parser.context(), kernels);
}

void printKernels(Printer& printer, Attr kernels) {
  if (!kernels.children().empty()) printer('[', kernels.children(), ']');
}

} // namespace skerry::gpu
