#include "kernels/reduce/blocks.h"

#include "kernels/movement/copy.h"

namespace tensorcast {
namespace {

void spreadLoop(const Tile& tile) {
  const auto& blocks = tile.with<Blocks>();
  const auto [outer, length, inner] = blocks.span;
  const size_t blockSize = blocks.blockSize;
  auto* out = tile.output<float>();
  for (size_t position = tile.position, left = tile.count; left > 0;) {
    const size_t column = position % inner;
    const size_t row = position / inner % length;
    const size_t rowsLeftInBlock = std::min(blockSize - row % blockSize, length - row);
    const float* from = blocks.parameters + (position / inner / length * blocks.count() + row / blockSize) * inner;
    MatrixCopy copy{};
    if (inner == 1) {
      const size_t run = std::min(rowsLeftInBlock, left);
      copy = {run == blockSize ? std::min(length - row, left) / blockSize : 1, run, 1, 0, run};
    } else {
      const size_t run = std::min(inner - column, left);
      copy = {run == inner ? std::min(rowsLeftInBlock, left / inner) : 1, run, 0, 1, run};
    }
    copyMatrix(out, from + column, sizeof(float), copy);
    const size_t written = copy.rows * copy.columns;
    out += written;
    position += written;
    left -= written;
  }
}

}  // namespace

void reduceBlocks(Reduction reduction, float* out, const Tensor& x, const Blocks& blocks) {
  const auto [outer, length, inner] = blocks.span;
  const size_t whole = length / blocks.blockSize;
  const size_t rest = length % blocks.blockSize;
  const std::byte* in = x.data();
  const auto reduce = [&](size_t count, size_t size) {
    if (count == 0) return;
    reduceAxis(reduction, out, DType::Float32, in, x.dtype, {count, size, blocks.span.inner});
    out += count * blocks.span.inner;
    in += count * size * blocks.span.inner * widthOf(x.dtype);
  };
  if (rest == 0) {
    reduce(outer * whole, blocks.blockSize);
    return;
  }
  for (size_t slab = 0; slab < outer; ++slab) {
    reduce(whole, blocks.blockSize);
    reduce(1, rest);
  }
}

Value spreadOverBlocks(Pipeline& pipeline, const Blocks& blocks) {
  return pipeline.apply(spreadLoop, DType::Float32, {}, &blocks);
}

}  // namespace tensorcast
