#include "kernels/matrix/attention.h"

#include <cstring>
#include <vector>

#include "kernels/movement/copy.h"
#include "kernels/pipeline/loop.h"
#include "kernels/products/dense_kernels.h"
#include "kernels/products/packed_filter.h"
#include "kernels/reduce/softmax.h"

namespace tensorcast {
namespace {

constexpr size_t kQueriesAtOnce = 32;

PackedFilter packed(const Context& context, MatrixView matrix, size_t depth, size_t columns) {
  const FilterSizes sizes{1, 1, depth, columns};
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): packing only reads it.
  const FilterView view{const_cast<std::byte*>(matrix.data), 0, 0, matrix.rowStride, matrix.columnStride, 0};
  return {denseKernel(DType::Float32, sizes, context.relaxed), sizes, view};
}

/// Columns that do not fill the kernel's unit go by way of `spare`.
void multiplyRows(float* out, size_t outStride, MatrixView rows, size_t count, const PackedFilter& filter,
                  float* spare) {
  static constexpr Epilogue kNone;
  const std::byte* table[kQueriesAtOnce];
  for (size_t i = 0; i < count; ++i) table[i] = rows.data + i * rows.rowStride * sizeof(float);
  for (size_t i = count; i % kTilePixels != 0; ++i) table[i] = table[0];
  const size_t columns = filter.sizes().columns;
  const size_t padded = roundUp(columns, filter.kernel().columnUnit);
  filter.kernel().multiply({.table = table,
                            .pixels = count,
                            .runs = 1,
                            .runLength = filter.sizes().depth,
                            .panels = filter.panel(0, 0),
                            .columns = padded,
                            .out = reinterpret_cast<std::byte*>(padded == columns ? out : spare),
                            .outStride = padded == columns ? outStride : padded,
                            .epilogue = &kNone});
  if (padded != columns) copyMatrix(out, spare, sizeof(float), {count, columns, padded, 1, outStride});
}

}  // namespace

void Attention::attend(const Context& context, const Sizes& sizes) const {
  std::vector<PackedFilter> keys;
  std::vector<PackedFilter> values;
  for (size_t i = 0; i < sizes.heads; ++i) {
    const Head head = headAt(i);
    keys.push_back(packed(context, head.keys, sizes.depth, sizes.keys));
    values.push_back(packed(context, head.values, sizes.keys, sizes.valueDepth));
  }
  const int64_t room = int64_t{kQueriesAtOnce} * roundUp(std::max(sizes.keys, sizes.valueDepth), kGroup);
  const Buffer scratch(2 * room * static_cast<int64_t>(sizeof(float) * context.threads()));
  const size_t blocks = (sizes.queries + kQueriesAtOnce - 1) / kQueriesAtOnce;
  const size_t grain =
      grainFor(uint64_t{sizes.keys} * std::min(sizes.queries, kQueriesAtOnce) * (sizes.depth + sizes.valueDepth));
  context.parallelFor(sizes.heads * blocks, grain, [&](size_t begin, size_t end, size_t thread) {
    for (size_t at = begin; at < end; ++at) {
      const size_t first = at % blocks * kQueriesAtOnce;
      Scores scores{at / blocks, first, std::min(kQueriesAtOnce, sizes.queries - first),
                    reinterpret_cast<float*>(scratch.data()) + 2 * room * thread};
      float* spare = scores.data + room;
      Head head = headAt(scores.head);
      head.queries.data += first * head.queries.rowStride * sizeof(float);
      multiplyRows(scores.data, sizes.keys, head.queries, scores.queries, keys[scores.head], spare);
      if (adjust(spare, scores, false)) std::swap(scores.data, spare);
      softmaxOfRows(spare, scores.data, scores.queries, sizes.keys);
      std::swap(scores.data, spare);
      if (adjust(spare, scores, true)) std::swap(scores.data, spare);
      multiplyRows(head.out + first * head.outStride, head.outStride,
                   {reinterpret_cast<std::byte*>(scores.data), sizes.keys, 1}, scores.queries, values[scores.head],
                   spare);
    }
  });
}

}  // namespace tensorcast
