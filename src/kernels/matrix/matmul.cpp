#include "kernels/matrix/matmul.h"

#include <cstring>

#include "kernels/movement/copy.h"
#include "kernels/reduce/reduce_loops.h"

namespace tensorcast {
namespace {

using namespace simd;

// The register tile. x86 has 16 vector registers, and the engine keeps two of them.
constexpr size_t kTileRows = 4;
constexpr size_t kTileVectors = 2;
template <class T>
constexpr size_t kTileColumns = kTileVectors * kLanes<T>;

// A sliver of B stays in the level-1 cache while a block of A streams from level 2.
constexpr size_t kBlockDepth = 256;
constexpr size_t kBlockRows = 64;
constexpr size_t kBlockColumns = 512;
/// Padded so that the rows of a tile fall in different cache sets.
constexpr size_t kPackedStride = kBlockDepth + 16;

template <class T>
const T* elementAt(MatrixView matrix, size_t row, size_t column) {
  return reinterpret_cast<const T*>(matrix.data) + row * matrix.rowStride + column * matrix.columnStride;
}

/// Adds one tile of the product of packed blocks to `out`.
template <class T>
[[gnu::noinline]] void multiplyTile(T* out, size_t outStride, const T* a, const T* b, size_t depth) {
  Vec<T> sums[kTileRows][kTileVectors] = {};
  const auto accumulate = [&](size_t k) __attribute__((always_inline)) {
    Vec<T> right[kTileVectors];
    TC_UNROLL for (size_t j = 0; j < kTileVectors; ++j) right[j] = load(b + k * kTileColumns<T> + j * kLanes<T>);
    TC_UNROLL for (size_t i = 0; i < kTileRows; ++i) {
      const Vec<T> left = splat(a[i * kPackedStride + k]);
      TC_UNROLL for (size_t j = 0; j < kTileVectors; ++j) sums[i][j] += left * right[j];
    }
  };
  for (const T* const last = a + depth - 1; a <= last; a += 2, b += 2 * kTileColumns<T>) {
    accumulate(0);
    // Without a branch between the steps, Node 20 does the loads of both first, and runs out of registers.
    if (a == last) break;
    accumulate(1);
    // Keeps LLVM from deriving `b` from a counter, which costs more than stepping it.
    asm("" : "+r"(b));
  }
  TC_UNROLL for (size_t i = 0; i < kTileRows; ++i) {
    TC_UNROLL for (size_t j = 0; j < kTileVectors; ++j) {
      T* to = out + i * outStride + j * kLanes<T>;
      store(to, load(to) + sums[i][j]);
    }
  }
}

/// For a tile that the edge of the product cuts.
template <class T>
void multiplyPartOfTile(T* out, size_t outStride, const T* a, const T* b, size_t depth, size_t rows, size_t columns) {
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
void addWeightedRows(T* out, const T* weights, size_t weightStride, const T* b, size_t depth, size_t columns) {
  size_t column = 0;
  const auto band = [&]<size_t kVectors>() __attribute__((always_inline)) {
    for (; column + kVectors * kLanes<T> <= columns; column += kVectors * kLanes<T>) {
      Vec<T> sums[kVectors] = {};
      for (size_t k = 0; k < depth; ++k) {
        const T* row = b + k * columns + column;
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
    for (size_t k = 0; k < depth; ++k) sum += weights[k * weightStride] * b[k * columns + column];
    out[column] += sum;
  }
}

}  // namespace

MatrixMultiplier::MatrixMultiplier(DType dtype, size_t rows, size_t depth, size_t columns)
    : dtype_(dtype), rows_(rows), depth_(depth), columns_(columns) {}

template <class T>
void MatrixMultiplier::multiplyPacked(T* out, MatrixView a, MatrixView b) {
  constexpr size_t kColumns = kTileColumns<T>;
  const size_t aElements = std::min(kBlockRows, roundUp(rows_, kTileRows)) * kPackedStride;
  if (packed_.data() == nullptr) {
    const size_t bElements = std::min(kBlockDepth, depth_) * std::min(kBlockColumns, roundUp(columns_, kColumns));
    packed_ = Buffer(static_cast<int64_t>((aElements + bElements) * sizeof(T)));
    std::memset(packed_.data(), 0, packed_.size());
  }
  T* const packedA = reinterpret_cast<T*>(packed_.data());
  T* const packedB = packedA + aElements;
  for (size_t left = 0; left < columns_; left += kBlockColumns) {
    const size_t columns = std::min(kBlockColumns, columns_ - left);
    for (size_t front = 0; front < depth_; front += kBlockDepth) {
      const size_t depth = std::min(kBlockDepth, depth_ - front);
      // What pads the blocks to whole tiles only reaches results that are dropped.
      for (size_t j = 0; j < columns; j += kColumns) {
        copyMatrix(packedB + j * depth, elementAt<T>(b, front, left + j), sizeof(T),
                   {depth, std::min(kColumns, columns - j), b.rowStride, b.columnStride, kColumns});
      }
      for (size_t top = 0; top < rows_; top += kBlockRows) {
        const size_t rows = std::min(kBlockRows, rows_ - top);
        copyMatrix(packedA, elementAt<T>(a, top, front), sizeof(T),
                   {rows, depth, a.rowStride, a.columnStride, kPackedStride});
        for (size_t j = 0; j < columns; j += kColumns) {
          for (size_t i = 0; i < rows; i += kTileRows) {
            T* tile = out + (top + i) * columns_ + left + j;
            if (i + kTileRows <= rows && j + kColumns <= columns) {
              multiplyTile(tile, columns_, packedA + i * kPackedStride, packedB + j * depth, depth);
            } else {
              multiplyPartOfTile(tile, columns_, packedA + i * kPackedStride, packedB + j * depth, depth,
                                 std::min(kTileRows, rows - i), std::min(kColumns, columns - j));
            }
          }
        }
      }
    }
  }
}

template <class T>
void MatrixMultiplier::multiply(T* out, MatrixView a, MatrixView b) {
  // Packing does not pay when each packed element would be used only a few times.
  const bool tiny = uint64_t{rows_} * depth_ * columns_ <= 512;
  const bool fewRows = rows_ < kTileRows;
  if ((tiny || fewRows || columns_ < kTileRows) && a.columnStride == 1 && b.rowStride == 1) {
    for (size_t i = 0; i < rows_; ++i) {
      for (size_t j = 0; j < columns_; ++j) *out++ = dotProduct(elementAt<T>(a, i, 0), elementAt<T>(b, 0, j), depth_);
    }
    return;
  }
  std::memset(out, 0, rows_ * columns_ * sizeof(T));
  if (!(tiny || fewRows) || b.columnStride != 1) {
    multiplyPacked(out, a, b);
    return;
  }
  constexpr size_t kRowsAtOnce = 32;
  for (size_t k = 0; k < depth_; k += kRowsAtOnce) {
    for (size_t i = 0; i < rows_; ++i) {
      addWeightedRows(out + i * columns_, elementAt<T>(a, i, k), a.columnStride, elementAt<T>(b, k, 0),
                      std::min(kRowsAtOnce, depth_ - k), columns_);
    }
  }
}

void MatrixMultiplier::operator()(std::byte* out, MatrixView a, MatrixView b) {
  switch (dtype_) {
    case DType::Float32:
      return multiply(reinterpret_cast<float*>(out), a, b);
    case DType::Float64:
      return multiply(reinterpret_cast<double*>(out), a, b);
    case DType::Int32:
      return multiply(reinterpret_cast<uint32_t*>(out), a, b);
    default:
      return multiply(reinterpret_cast<uint64_t*>(out), a, b);
  }
}

}  // namespace tensorcast
