#include "kernels/quantization/compensation.h"

#include <algorithm>
#include <cmath>

#include "kernels/elementwise/cast.h"
#include "kernels/matrix/matmul.h"
#include "numeric/simd.h"

namespace tensorcast {
namespace {

/// Rows are worked on singly within a panel of this many, and by matrix products between panels.
constexpr size_t kPanel = 64;

void addMultiple(float* target, const float* source, float factor, size_t count) {
  size_t i = 0;
  for (; i + 4 <= count; i += 4) simd::store(target + i, simd::load(target + i) + simd::load(source + i) * factor);
  for (; i < count; ++i) target[i] += source[i] * factor;
}

MatrixView viewOf(const float* first, size_t rowStride, size_t columnStride = 1) {
  return {reinterpret_cast<const std::byte*>(first), rowStride, columnStride};
}

/// Rounds `count` values in place, the first of which is weight `at`. `codes` has room for them in any dtype.
void roundToGrid(float* values, const Grid& grid, size_t at, size_t count, std::byte* codes) {
  const bool isWhole = isInteger(grid.dtype);
  const float most =
      isWhole ? static_cast<float>(integerMax(grid.dtype)) : static_cast<float>(info(grid.dtype).format->largest());
  const float least = isWhole ? static_cast<float>(integerMin(grid.dtype)) : -most;
  for (size_t i = 0; i < count; ++i) {
    const float steps = values[i] / grid.scales[at + i];
    values[i] = std::clamp((isWhole ? std::nearbyint(steps) : steps) + grid.zeroPoints[at + i], least, most);
  }
  convert(codes, grid.dtype, values, DType::Float32, count);
  convert(values, DType::Float32, codes, grid.dtype, count);
  for (size_t i = 0; i < count; ++i) values[i] = (values[i] - grid.zeroPoints[at + i]) * grid.scales[at + i];
}

}  // namespace

bool factorFeedback(const Context& context, float* gram, size_t size) {
  const BlockMultiplier multiplier(context, DType::Float32, {kPanel, size, size});
  const Tensor scaled = Tensor::allocate(DType::Float32, {static_cast<int64_t>(size), kPanel});
  const Tensor pivots = Tensor::allocate(DType::Float32, {static_cast<int64_t>(size)});
  for (size_t top = 0; top < size; top += kPanel) {
    const size_t rows = std::min(kPanel, size - top);
    float* const corner = gram + top * size + top;
    // The earlier rows are over their pivots already, so one side of the product takes those back.
    for (size_t k = 0; k < top; ++k) {
      for (size_t i = 0; i < rows; ++i) {
        scaled.data<float>()[k * kPanel + i] = -pivots.data<float>()[k] * gram[k * size + top + i];
      }
    }
    multiplier.add(reinterpret_cast<std::byte*>(corner), size, viewOf(scaled.data<float>(), 1, kPanel),
                   viewOf(gram + top, size), {rows, top, size - top}, 0);
    for (size_t k = 0; k < rows; ++k) {
      float* const row = corner + k * size;
      const float pivot = pivots.data<float>()[top + k] = row[k];
      if (!(pivot > 0)) return false;
      for (size_t i = k + 1; i < rows; ++i)
        addMultiple(corner + i * size + i, row + i, -row[i] / pivot, size - top - i);
      for (size_t j = k; j < size - top; ++j) row[j] /= pivot;
    }
  }
  return true;
}

void roundWithFeedback(const Context& context, float* out, const float* weights, const float* feedback,
                       const Grid& grid, size_t inputs, size_t outputs) {
  const BlockMultiplier multiplier(context, DType::Float32, {kPanel, inputs, outputs});
  const Tensor errorRows =
      Tensor::allocate(DType::Float32, {static_cast<int64_t>(inputs), static_cast<int64_t>(outputs)});
  const Tensor codes = Tensor::allocate(DType::Float64, {static_cast<int64_t>(outputs)});
  auto* const errors = errorRows.data<float>();
  std::copy_n(weights, inputs * outputs, out);
  std::copy_n(weights, inputs * outputs, errors);
  for (size_t end = inputs; end > 0;) {
    const size_t top = end - std::min(kPanel, end);
    multiplier.add(reinterpret_cast<std::byte*>(out + top * outputs), outputs,
                   viewOf(feedback + top * inputs + end, inputs), viewOf(errors + end * outputs, outputs),
                   {end - top, inputs - end, outputs}, 0);
    for (size_t k = end; k-- > top;) {
      float* const row = out + k * outputs;
      for (size_t j = k + 1; j < end; ++j) addMultiple(row, errors + j * outputs, feedback[k * inputs + j], outputs);
      roundToGrid(row, grid, k * outputs, outputs, codes.data());
      addMultiple(errors + k * outputs, row, -1, outputs);
    }
    end = top;
  }
}

}  // namespace tensorcast
