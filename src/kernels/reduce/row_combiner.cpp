#include "kernels/reduce/row_combiner.h"

#include "kernels/elementwise/arithmetic.h"
#include "kernels/movement/copy.h"

namespace tensorcast {
namespace {

/// Rows shorter than a group would spend their time being padded.
template <class T>
void addShortRows(void* out, const void* rows, size_t length, std::span<const int64_t> positions) {
  const T* row = static_cast<const T*>(rows);
  for (const int64_t position : positions) {
    for (size_t i = 0; position >= 0 && i < length; ++i) static_cast<T*>(out)[position * length + i] += row[i];
    row += length;
  }
}

}  // namespace

RowCombiner::RowCombiner(Combination combination, DType dtype) : combination_(combination), width_(widthOf(dtype)) {
  if (combination == Combination::Replace) return;
  if (dtype == DType::Bool && combination == Combination::Sum) combination_ = Combination::Maximum;
  constexpr decltype(&add) kLowerings[] = {add, multiply, maximum, minimum};
  Pipeline pipeline;
  const Value a = pipeline.input(dtype, nullptr);
  const Value b = pipeline.input(dtype, nullptr);
  loop_ = pipeline.singleLoop(kLowerings[static_cast<int>(combination_)](pipeline, a, b)).value_or(loop_);
}

void RowCombiner::operator()(std::byte* out, std::byte* a, std::byte* b, size_t count) const {
  if (combination_ == Combination::Replace) return copyBytes(out, b, count * width_);
  loop_.run(out, width_, {a, b}, width_, count);
}

void RowCombiner::scatter(const Tensor& out, const Tensor& rows, std::span<const int64_t> positions) const {
  if (rows.size() == 0) return;
  const size_t length = rows.size() / positions.size();
  if (combination_ == Combination::Sum && length < kGroup && !kComplex.has(out.dtype)) {
    const auto addRows = withElementType(out.dtype, []<class T>(T) { return &addShortRows<Wrapping<T>>; });
    return addRows(out.data(), rows.data(), length, positions);
  }
  for (size_t i = 0; i < positions.size(); ++i) {
    if (positions[i] < 0) continue;
    std::byte* to = out.data() + positions[i] * length * width_;
    (*this)(to, to, rows.data() + i * length * width_, length);
  }
}

}  // namespace tensorcast
