#include "kernels/matrix/matmul.h"

#include <cstring>
#include <optional>

#include "kernels/matrix/block_tile.h"
#include "kernels/movement/copy.h"
#include "kernels/reduce/reduce_loops.h"
#include "kernels/relaxed/relaxed.h"

namespace tensorcast {
namespace {

using namespace block_tile;

constexpr size_t kBlockRows = 64;
constexpr size_t kBlockColumns = 512;

template <class T>
const T* elementAt(MatrixView matrix, size_t row, size_t column) {
  return reinterpret_cast<const T*>(matrix.data) + row * matrix.rowStride + column * matrix.columnStride;
}

template <class T>
using TileLoop = void (*)(T* out, size_t outStride, const T* a, const T* b, size_t depth);

/// For a tile that the edge of the product cuts.
template <class T>
void multiplyPartOfTile(TileLoop<T> multiplyTile, T* out, size_t outStride, const T* a, const T* b, size_t depth,
                        size_t rows, size_t columns) {
  T tile[kTileRows][kTileColumns<T>] = {};
  multiplyTile(tile[0], kTileColumns<T>, a, b, depth);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < columns; ++j) out[i * outStride + j] += tile[i][j];
  }
}

template <class T>
T dotProduct(const T* a, const T* b, size_t count) {
  constexpr size_t kStep = kLanes<T>;
  if (count > 4 * kBlockDepth) {
    const size_t half = roundUp(count / 2, kGroup);
    return dotProduct(a, b, half) + dotProduct(a + half, b + half, count - half);
  }
  Vec<T> sums[4] = {};
  size_t k = 0;
  for (; k + 4 * kStep <= count; k += 4 * kStep) {
    TC_UNROLL for (size_t i = 0; i < 4; ++i) sums[i] += load(a + k + i * kStep) * load(b + k + i * kStep);
  }
  T total = reduce_loops::acrossLanes<lane_ops::Sum>((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; k < count; ++k) total += a[k] * b[k];
  return total;
}

/// Adds a weighted sum of the rows of `b` to `out`.
template <class T>
void addWeightedRows(T* out, const T* weights, size_t weightStride, const T* b, size_t rowStride, size_t depth,
                     size_t columns) {
  size_t column = 0;
  const auto band = [&]<size_t kVectors>() __attribute__((always_inline)) {
    for (; column + kVectors * kLanes<T> <= columns; column += kVectors * kLanes<T>) {
      Vec<T> sums[kVectors] = {};
      for (size_t k = 0; k < depth; ++k) {
        const T* row = b + k * rowStride + column;
        const Vec<T> weight = splat(weights[k * weightStride]);
        TC_UNROLL for (size_t i = 0; i < kVectors; ++i) sums[i] += weight * load(row + i * kLanes<T>);
      }
      T* to = out + column;
      TC_UNROLL for (size_t i = 0; i < kVectors; ++i) store(to + i * kLanes<T>, load(to + i * kLanes<T>) + sums[i]);
    }
  };
  band.template operator()<4>();
  band.template operator()<1>();
  for (; column < columns; ++column) {
    T sum = 0;
    for (size_t k = 0; k < depth; ++k) sum += weights[k * weightStride] * b[k * rowStride + column];
    out[column] += sum;
  }
}

template <class T>
void addInBlocks(TileLoop<T> multiplyTile, T* out, size_t outStride, MatrixView a, MatrixView b,
                 const ProductSizes& sizes, T* packedA, T* packedB) {
  constexpr size_t kColumns = kTileColumns<T>;
  for (size_t left = 0; left < sizes.columns; left += kBlockColumns) {
    const size_t columns = std::min(kBlockColumns, sizes.columns - left);
    for (size_t front = 0; front < sizes.depth; front += kBlockDepth) {
      const size_t depth = std::min(kBlockDepth, sizes.depth - front);
      // What pads the blocks to whole tiles only reaches results that are dropped.
      for (size_t j = 0; j < columns; j += kColumns) {
        copyMatrix(packedB + j * depth, elementAt<T>(b, front, left + j), sizeof(T),
                   {depth, std::min(kColumns, columns - j), b.rowStride, b.columnStride, kColumns});
      }
      for (size_t top = 0; top < sizes.rows; top += kBlockRows) {
        const size_t rows = std::min(kBlockRows, sizes.rows - top);
        copyMatrix(packedA, elementAt<T>(a, top, front), sizeof(T),
                   {rows, depth, a.rowStride, a.columnStride, kPackedStride});
        for (size_t j = 0; j < columns; j += kColumns) {
          for (size_t i = 0; i < rows; i += kTileRows) {
            T* tile = out + (top + i) * outStride + left + j;
            if (i + kTileRows <= rows && j + kColumns <= columns) {
              multiplyTile(tile, outStride, packedA + i * kPackedStride, packedB + j * depth, depth);
            } else {
              multiplyPartOfTile(multiplyTile, tile, outStride, packedA + i * kPackedStride, packedB + j * depth, depth,
                                 std::min(kTileRows, rows - i), std::min(kColumns, columns - j));
            }
          }
        }
      }
    }
  }
}

enum class Method : uint8_t { DotProducts, WeightedRows, Blocks };

Method methodFor(const MatrixPair& pair, const ProductSizes& sizes) {
  // Packing does not pay when each packed element would be used only a few times.
  const bool few = uint64_t{sizes.rows} * sizes.depth * sizes.columns <= 512 || sizes.rows < kTileRows;
  if ((few || sizes.columns < kTileRows) && pair.a.columnStride == 1 && pair.b.rowStride == 1) {
    return Method::DotProducts;
  }
  return few && pair.b.columnStride == 1 ? Method::WeightedRows : Method::Blocks;
}

template <class T>
void multiplyUnpacked(Method method, T* out, size_t outStride, MatrixView a, MatrixView b, const ProductSizes& sizes) {
  if (method == Method::DotProducts) {
    for (size_t i = 0; i < sizes.rows; ++i) {
      for (size_t j = 0; j < sizes.columns; ++j) {
        out[i * outStride + j] = dotProduct(elementAt<T>(a, i, 0), elementAt<T>(b, 0, j), sizes.depth);
      }
    }
    return;
  }
  constexpr size_t kRowsAtOnce = 32;
  for (size_t k = 0; k < sizes.depth; k += kRowsAtOnce) {
    for (size_t i = 0; i < sizes.rows; ++i) {
      addWeightedRows(out + i * outStride, elementAt<T>(a, i, k), a.columnStride, elementAt<T>(b, k, 0), b.rowStride,
                      std::min(kRowsAtOnce, sizes.depth - k), sizes.columns);
    }
  }
}

/// Calls visit(T*) with `data` as the elements that products of `dtype` are computed in.
template <class Visit>
TC_INLINE void withElements(DType dtype, std::byte* data, Visit visit) {
  switch (dtype) {
    case DType::Float32:
      return visit(reinterpret_cast<float*>(data));
    case DType::Float64:
      return visit(reinterpret_cast<double*>(data));
    case DType::Int32:
      return visit(reinterpret_cast<uint32_t*>(data));
    default:
      return visit(reinterpret_cast<uint64_t*>(data));
  }
}

}  // namespace

BlockMultiplier::BlockMultiplier(const Context& context, DType dtype, const ProductSizes& largest)
    : dtype_(dtype), floatTile_(context.relaxed ? relaxedBlockTile : block_tile::multiply<float>) {
  const size_t width = widthOf(dtype);
  const size_t columns = std::min(kBlockColumns, roundUp(largest.columns, kTileVectors * sizeof(v128_t) / width));
  leftBytes_ = std::min(kBlockRows, roundUp(largest.rows, kTileRows)) * kPackedStride * width;
  threadBytes_ = leftBytes_ + std::min(kBlockDepth, largest.depth) * columns * width;
  packed_ = Buffer(int64_t{threadBytes_} * context.threads());
  std::memset(packed_.data(), 0, packed_.size());
}

void BlockMultiplier::add(std::byte* out, size_t outStride, MatrixView a, MatrixView b, const ProductSizes& sizes,
                          size_t thread) const {
  std::byte* const packed = packed_.data() + thread * threadBytes_;
  withElements(dtype_, out, [&]<class T>(T* to) {
    TileLoop<T> loop = block_tile::multiply<T>;
    if constexpr (std::is_same_v<T, float>) loop = floatTile_;
    addInBlocks(loop, to, outStride, a, b, sizes, reinterpret_cast<T*>(packed),
                reinterpret_cast<T*>(packed + leftBytes_));
  });
}

void MatrixBatch::multiply(const Context& context, DType dtype, std::byte* out, size_t count,
                           const ProductSizes& sizes) const {
  const size_t width = widthOf(dtype);
  const Method method = methodFor(at(0), sizes);
  std::optional<BlockMultiplier> blocks;
  if (method == Method::Blocks) blocks.emplace(context, dtype, sizes);
  // A short batch is cut along its products' longer side, in as few slices as will do: each packs the other operand.
  const bool byRows = sizes.rows >= sizes.columns;
  const size_t side = byRows ? sizes.rows : sizes.columns;
  const size_t wanted = count < 4 * context.threads() ? context.threads() : 1;
  const size_t slice = roundUp((side + wanted - 1) / wanted, kGroup);
  const size_t slices = (side + slice - 1) / slice;
  const size_t grain = grainFor(uint64_t{sizes.rows} * sizes.depth * sizes.columns / slices);
  context.parallelFor(count * slices, grain, [&](size_t begin, size_t end, size_t thread) {
    for (; begin < end; ++begin) {
      auto [a, b] = at(begin / slices);
      const size_t first = begin % slices * slice;
      ProductSizes part = sizes;
      (byRows ? part.rows : part.columns) = std::min(slice, side - first);
      (byRows ? a.data : b.data) += first * (byRows ? a.rowStride : b.columnStride) * width;
      std::byte* to =
          out + (begin / slices * sizes.rows * sizes.columns + first * (byRows ? sizes.columns : 1)) * width;
      const size_t pieces = part.columns == sizes.columns ? 1 : part.rows;
      for (size_t i = 0; method != Method::DotProducts && i < pieces; ++i) {
        std::memset(to + i * sizes.columns * width, 0, part.rows / pieces * part.columns * width);
      }
      if (blocks) {
        blocks->add(to, sizes.columns, a, b, part, thread);
      } else {
        withElements(dtype, to, [&](auto* elements) { multiplyUnpacked(method, elements, sizes.columns, a, b, part); });
      }
    }
  });
}

}  // namespace tensorcast
