#include "kernels/products/dense_kernels.h"

#include <algorithm>

#include "kernels/products/dense_packing.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kPanelVectors = kPanelBytes / sizeof(v128_t);
template <class T>
constexpr size_t kPanelColumns = kPanelBytes / sizeof(T);

/// Adds the products of one run. Vectors past the first panel's come from the panels after it.
template <class T, size_t kRows, size_t kVectors>
TC_INLINE void addRun(Sums<T, kRows, kVectors>& sums, const std::byte* const* starts, size_t length, const T* b,
                      size_t panelSize) {
  const T* a[kRows];
  TC_UNROLL for (size_t i = 0; i < kRows; ++i) a[i] = reinterpret_cast<const T*>(starts[i]);
  const auto accumulate = [&](size_t k) __attribute__((always_inline)) {
    Vec<T> right[kVectors];
    TC_UNROLL for (size_t j = 0; j < kVectors; ++j) {
      right[j] = load(b + j / kPanelVectors * panelSize + k * kPanelColumns<T> + j % kPanelVectors * kLanes<T>);
    }
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) {
      const Vec<T> left = splat(a[i][k]);
      TC_UNROLL for (size_t j = 0; j < kVectors; ++j) sums(i, j) += left * right[j];
    }
  };
  const T* const last = b + (length - 1) * kPanelColumns<T>;
  do {
    accumulate(0);
    // Without a branch between the steps, Node 20 does the loads of both first, and runs out of registers.
    if (b == last) break;
    accumulate(1);
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) advance(a[i], 2);
    advance(b, 2 * kPanelColumns<T>);
  } while (b <= last);
}

/// Multiplies the pixels [first, last) by the columns [left, right), in tiles that divide both.
template <class T, size_t kRows, size_t kVectors>
[[gnu::noinline]] void multiplyBlock(const TileProduct& product, size_t first, size_t last, size_t left, size_t right) {
  const size_t depth = product.runs * product.runLength;
  for (size_t pixel = first; pixel < last; pixel += kRows) {
    const std::byte* const* const tile =
        product.table + pixel / kTilePixels * kTilePixels * product.runs + pixel % kTilePixels;
    for (size_t column = left; column < right; column += kVectors * kLanes<T>) {
      Sums<T, kRows, kVectors> sums;
      const T* b = reinterpret_cast<const T*>(product.panels) + column * depth;
      const T* const end = b + depth * kPanelColumns<T>;
      const std::byte* const* starts = tile;
      do {
        addRun(sums, starts, product.runLength, b, depth * kPanelColumns<T>);
        starts += kTilePixels;
        b += product.runLength * kPanelColumns<T>;
      } while (b < end);
      const size_t offset = pixel * product.outStride + column;
      const T* addend = product.addend == nullptr ? nullptr : reinterpret_cast<const T*>(product.addend) + offset;
      sums.finish(*product.epilogue, product.channel + column, reinterpret_cast<T*>(product.out) + offset, addend,
                  product.outStride);
    }
  }
}

template <class T>
void multiply(const TileProduct& product) {
  const size_t tiled = product.pixels / kTilePixels * kTilePixels;
  const size_t paneled = product.columns / kPanelColumns<T> * kPanelColumns<T>;
  multiplyBlock<T, kTilePixels, kPanelVectors>(product, 0, tiled, 0, paneled);
  size_t wide = 0;
  if constexpr (std::is_same_v<T, float>) {
    // A lone pixel takes several panels at once, to have enough sums in flight.
    constexpr size_t kPanels = 3;
    wide = paneled - paneled % (kPanels * kPanelColumns<T>);
    multiplyBlock<T, 1, kPanels * kPanelVectors>(product, tiled, product.pixels, 0, wide);
    if (paneled < product.columns) {
      multiplyBlock<T, kTilePixels, 1>(product, 0, tiled, paneled, product.columns);
      multiplyBlock<T, 1, 1>(product, tiled, product.pixels, paneled, product.columns);
    }
  }
  multiplyBlock<T, 1, kPanelVectors>(product, tiled, product.pixels, wide, paneled);
}

/// For a filter of one column, whose vectors run along the depth.
void multiplyByColumn(const TileProduct& product) {
  const std::byte* const* starts = product.table;
  for (size_t pixel = 0; pixel < product.pixels; pixel += kTilePixels) {
    F32 parts[kTilePixels] = {};
    const auto* b = reinterpret_cast<const float*>(product.panels);
    for (size_t run = 0; run < product.runs; ++run, starts += kTilePixels, b += product.runLength) {
      for (size_t k = 0; k < product.runLength; k += kLanes<float>) {
        TC_UNROLL for (size_t i = 0; i < kTilePixels; ++i) {
          parts[i] += load(reinterpret_cast<const float*>(starts[i]) + k) * load(b + k);
        }
      }
    }
    transpose(parts);
    // The lanes are pixels here. The epilogue's arrays repeat their one entry.
    Sums<float, 1, 1> sums;
    sums(0, 0) += (parts[0] + parts[1]) + (parts[2] + parts[3]);
    const size_t count = std::min(kTilePixels, product.pixels - pixel);
    const auto* const addend = reinterpret_cast<const float*>(product.addend);
    float lanes[kTilePixels] = {};
    for (size_t i = 0; addend != nullptr && i < count; ++i) lanes[i] = addend[(pixel + i) * product.outStride];
    sums.finish(*product.epilogue, 0, lanes, addend == nullptr ? nullptr : lanes, 0);
    for (size_t i = 0; i < count; ++i)
      reinterpret_cast<float*>(product.out)[(pixel + i) * product.outStride] = lanes[i];
  }
}

template <class T, size_t kColumns = kPanelColumns<T>>
constexpr ProductKernel kernelOf(DType dtype, size_t columnUnit, void (*tiles)(const TileProduct&)) {
  return {.input = dtype,
          .output = dtype,
          .panelColumns = kColumns,
          .columnUnit = columnUnit,
          .panelBytes = [](const FilterSizes& sizes) { return sizes.products() * kColumns * sizeof(T); },
          .pack = packDense,
          .unpack = unpackDense,
          .multiply = tiles};
}

constexpr ProductKernel kFloat32 = kernelOf<float>(DType::Float32, kLanes<float>, multiply<float>);
constexpr ProductKernel kFloat32Column = kernelOf<float, 1>(DType::Float32, 1, multiplyByColumn);
constexpr ProductKernel kFloat64 = kernelOf<double>(DType::Float64, kPanelColumns<double>, multiply<double>);
constexpr ProductKernel kInt32 = kernelOf<uint32_t>(DType::Int32, kPanelColumns<uint32_t>, multiply<uint32_t>);

}  // namespace

const ProductKernel& denseKernel(DType dtype, const FilterSizes& sizes) {
  if (dtype != DType::Float32) return dtype == DType::Float64 ? kFloat64 : kInt32;
  return sizes.outputChannels() == 1 && sizes.depth % kLanes<float> == 0 ? kFloat32Column : kFloat32;
}

}  // namespace tensorcast
