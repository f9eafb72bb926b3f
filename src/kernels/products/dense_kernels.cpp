#include "kernels/products/dense_kernels.h"

#include <algorithm>

#include "kernels/products/dense_packing.h"
#include "kernels/products/dense_tiles.h"
#include "kernels/relaxed/relaxed.h"

namespace tensorcast {
namespace {

using namespace dense_tiles;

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
constexpr ProductKernel kFloat32Relaxed = kernelOf<float>(DType::Float32, kLanes<float>, relaxedTiles);
constexpr ProductKernel kFloat32Column = kernelOf<float, 1>(DType::Float32, 1, multiplyByColumn);
constexpr ProductKernel kFloat64 = kernelOf<double>(DType::Float64, kPanelColumns<double>, multiply<double>);
constexpr ProductKernel kInt32 = kernelOf<uint32_t>(DType::Int32, kPanelColumns<uint32_t>, multiply<uint32_t>);

}  // namespace

const ProductKernel& denseKernel(DType dtype, const FilterSizes& sizes, bool relaxed) {
  if (dtype != DType::Float32) return dtype == DType::Float64 ? kFloat64 : kInt32;
  if (sizes.outputChannels() == 1 && sizes.depth % kLanes<float> == 0) return kFloat32Column;
  return relaxed ? kFloat32Relaxed : kFloat32;
}

}  // namespace tensorcast
