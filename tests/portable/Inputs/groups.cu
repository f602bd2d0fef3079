#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

extern "C" __global__ void reverse(int* out) {
  __shared__ int ranks[256];
  const cg::thread_block block = cg::this_thread_block();
  assert(block.size() == 256);
  cudaGridDependencySynchronize();
  ranks[block.thread_rank()] = block.thread_rank();
  block.sync();
  out[cg::this_grid().thread_rank()] = ranks[255 - block.thread_rank()];
}

#ifdef WIDE
extern "C" __global__ void wide(int* out) {
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<128>(block);
  const int rank = block.thread_rank();
  out[rank] = cg::reduce(tile, rank, cg::plus<int>()) + cg::inclusive_scan(tile, 1) + tile.shfl(rank, 70);
}
#endif
