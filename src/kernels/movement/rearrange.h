#pragma once

#include <span>

#include "tensorcast/attributes.h"
#include "tensorcast/tensor.h"

/// Whole-tensor moves that several ops are made of. The arguments have been checked, and `out` is not empty.
namespace tensorcast {

/// The same buffer in another shape.
Tensor reshaped(const Tensor& x, const Shape& shape);

/// Axis `i` of the result is axis `sources[i]` of `x`.
void transposeInto(std::byte* out, const Tensor& x, const Shape& sources);
Tensor transposed(const Tensor& x, const Shape& sources);

/// Copies the block of `sizes` that starts at `begin` and takes every `steps`-th element, or without them every one.
void sliceInto(std::byte* out, const Tensor& x, const Shape& sizes, const int64_t* begin,
               const int64_t* steps = nullptr);

/// Surrounds `x` with an element. `paddings` has the amounts before and after each axis.
void padInto(const Tensor& out, const Tensor& x, const int64_t* paddings, const void* element);

/// Picks along one axis. Any tensor may be empty.
Tensor taken(const Tensor& x, int axis, std::span<const int64_t> indices);

/// Each position names a row of `x`, seen as rows of `rowSize` elements, or is negative for a row of the fallback,
/// which is one element or else zero. It serves strings too, and any tensor may be empty.
Tensor picked(const Tensor& x, std::span<const int64_t> positions, const Shape& shape, size_t rowSize = 1,
              const Tensor* fallback = nullptr);

/// The elements of an integer tensor.
Integers integersOf(const Tensor& tensor);
/// A vector, or a tensor of `shape`, of an integer dtype.
Tensor integerTensor(std::span<const int64_t> values, DType dtype = DType::Int64,
                     const Shape& shape = Shape::unknown());

}  // namespace tensorcast
