#include "kernels/reduce/arg_extreme.h"

#include <limits>

#include "kernels/elementwise/cast.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Finds maxima of a signed type. Flipping bits on the way in turns minima and unsigned order into that problem.
template <class T>
class MaximumFinder {
 public:
  explicit MaximumFinder(Bits<T> flip) : flip_(flip) {}

  void run(int32_t* out, const T* in, AxisSpan span) {
    for (size_t slab = 0; slab < span.outer; ++slab, in += span.length * span.inner, out += span.inner) {
      if (span.inner < kJoinedWidth / 2) {
        searchNarrow(out, in, span.length, span.inner);
        continue;
      }
      for (size_t next = 0; next < span.inner; next += kBand) {
        // A last band narrower than a vector reaches back into the one before.
        const size_t column = std::min(next, span.inner - kLanes<T>);
        const size_t width = std::min(kBand, span.inner - column);
        searchColumns(in + column, span.length, span.inner, width);
        for (size_t i = 0; i < width; ++i) out[column + i] = static_cast<int32_t>(rows_[i]);
      }
    }
  }

 private:
  static constexpr size_t kBand = 1024;
  static constexpr size_t kJoinedWidth = 4 * kLanes<T>;
  static constexpr T kLowest = std::numeric_limits<T>::lowest();

  T flipped(T value) const { return std::bit_cast<T>(std::bit_cast<Bits<T>>(value) ^ flip_); }

  /// `width` is at least a vector. The last vector may overlap the one before, which changes nothing.
  void searchColumns(const T* in, size_t rows, size_t stride, size_t width) {
    const auto flip = splat(flip_);
    for (size_t i = 0; i < width; i += kLanes<T>) {
      store(best_ + i, splat(kLowest));
      store(rows_ + i, Vec<T>{});
    }
    for (size_t row = 0; row < rows; ++row, in += stride) {
      const auto index = splat<Bits<T>>(row);
      for (size_t next = 0; next < width; next += kLanes<T>) {
        const size_t i = std::min(next, width - kLanes<T>);
        const Vec<T> value = as<T>(bitsOf(load(in + i)) ^ flip);
        const Vec<T> best = load(best_ + i);
        store(rows_ + i, select(value > best, index, load(rows_ + i)));
        store(best_ + i, max(best, value));
      }
    }
  }

  /// Reads several rows as one wide row if there are enough, then settles each column in scalar code.
  void searchNarrow(int32_t* out, const T* in, size_t rows, size_t width) {
    const size_t wideRows = rows >= 4 * kJoinedWidth ? rows / kJoinedWidth : 0;
    if (wideRows > 0) searchColumns(in, wideRows, kJoinedWidth * width, kJoinedWidth * width);
    for (size_t column = 0; column < width; ++column) {
      T best = kLowest;
      size_t bestRow = 0;
      for (size_t lane = 0; wideRows > 0 && lane < kJoinedWidth; ++lane) {
        const T value = best_[lane * width + column];
        const size_t row = static_cast<size_t>(rows_[lane * width + column]) * kJoinedWidth + lane;
        if (value > best || (value == best && row < bestRow)) {
          best = value;
          bestRow = row;
        }
      }
      // In vector lanes the update has no branch to mispredict.
      Vec<T> bestLanes = splat(best);
      auto rowLanes = splat<Bits<T>>(bestRow);
      for (size_t row = wideRows * kJoinedWidth; row < rows; ++row) {
        const Vec<T> value = splat(flipped(in[row * width + column]));
        rowLanes = select(value > bestLanes, splat<Bits<T>>(row), rowLanes);
        bestLanes = max(bestLanes, value);
      }
      out[column] = static_cast<int32_t>(rowLanes[0]);
    }
  }

  Bits<T> flip_;
  T best_[kBand];
  Bits<T> rows_[kBand];
};

template <class T>
void search(int32_t* out, const void* in, AxisSpan span, bool isUnsigned, bool smallest) {
  constexpr Bits<T> kSign = Bits<T>{1} << (8 * sizeof(T) - 1);
  const Bits<T> reversal = std::is_integral_v<T> ? ~Bits<T>{0} : kSign;
  MaximumFinder<T>((isUnsigned ? kSign : 0) ^ (smallest ? reversal : 0)).run(out, static_cast<const T*>(in), span);
}

}  // namespace

void argExtreme(int32_t* out, const Tensor& x, AxisSpan span, bool smallest) {
  const DType compute = widthOf(computeType(x.dtype)) < 4 ? DType::Int32 : computeType(x.dtype);
  auto* searchSlabs = widthOf(compute) == 4 ? search<int32_t> : search<int64_t>;
  if (!isInteger(compute)) searchSlabs = compute == DType::Float32 ? search<float> : search<double>;
  const bool isUnsigned = info(compute).kind == Kind::UInt;
  if (compute == x.dtype) {
    searchSlabs(out, x.data(), span, isUnsigned, smallest);
    return;
  }
  constexpr size_t kElementsAtOnce = 16384;
  const size_t slab = span.length * span.inner;
  const size_t batch = std::clamp<size_t>(kElementsAtOnce / slab, 1, span.outer);
  const Tensor widened = Tensor::allocate(compute, {static_cast<int64_t>(batch * slab)});
  for (size_t done = 0; done < span.outer; done += batch) {
    const size_t slabs = std::min(batch, span.outer - done);
    convert(widened.data(), compute, x.data() + done * slab * widthOf(x.dtype), x.dtype, slabs * slab);
    searchSlabs(out + done * span.inner, widened.data(), {slabs, span.length, span.inner}, isUnsigned, smallest);
  }
}

}  // namespace tensorcast
