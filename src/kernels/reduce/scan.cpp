#include "kernels/reduce/scan.h"

#include "kernels/elementwise/cast.h"

namespace tensorcast {
namespace {

using namespace simd;

/// A running sum of scalars, or of vectors. Wide is the type that it is carried in.
template <class Narrow, class Wide = Narrow>
struct PlainSum {
  Wide sum{};

  template <class To, class From>
  static TC_INLINE To change(From x) {
    if constexpr (std::is_arithmetic_v<From>) {
      return static_cast<To>(x);
    } else {
      return __builtin_convertvector(x, To);
    }
  }
  TC_INLINE void add(Narrow x) { sum += change<Wide>(x); }
  TC_INLINE Narrow value() const { return change<Narrow>(sum); }
};

/// Knuth's two-sum keeps what each addition rounds away.
template <class Double>
struct CompensatedSum {
  Double sum{}, error{};

  TC_INLINE void add(Double x) {
    const Double next = sum + x;
    const Double added = next - sum;
    error += (sum - (next - added)) + (x - added);
    sum = next;
  }
  /// The error is NaN once the sum is not finite.
  TC_INLINE Double value() const { return error == error ? sum + error : sum; }  // NOLINT(misc-redundant-expression)
};

template <class T>
struct Sums {
  using Scalar = PlainSum<T>;
  using Vector = PlainSum<Vec<T>>;
};

template <>
struct Sums<float> {
  using FourDoubles __attribute__((vector_size(32))) = double;
  using Scalar = PlainSum<float, double>;
  using Vector = PlainSum<F32, FourDoubles>;
};

template <>
struct Sums<double> {
  using Scalar = CompensatedSum<double>;
  using Vector = CompensatedSum<F64>;
};

/// Scans one matrix down its columns. `step` is the distance between rows, and is negative in reverse.
template <class T>
void scanMatrix(T* out, const T* in, size_t rows, ptrdiff_t step, size_t width) {
  constexpr size_t kBandVectors = 128;
  const size_t vectors = width / kLanes<T>;
  for (size_t first = 0; first < vectors; first += kBandVectors) {
    const size_t count = std::min(kBandVectors, vectors - first);
    union Band {
      Band() {}  // NOLINT(modernize-use-equals-default): only the sums in use are zeroed.
      using Vector = Sums<T>::Vector;
      Vector sums[kBandVectors];
    } band;
    for (size_t i = 0; i < count; ++i) band.sums[i] = {};
    auto at = static_cast<ptrdiff_t>(first * kLanes<T>);
    for (size_t row = 0; row < rows; ++row, at += step) {
      for (size_t i = 0; i < count; ++i) {
        band.sums[i].add(load(in + at + i * kLanes<T>));
        store(out + at + i * kLanes<T>, band.sums[i].value());
      }
    }
  }
  for (size_t column = vectors * kLanes<T>; column < width; ++column) {
    typename Sums<T>::Scalar sum;
    auto at = static_cast<ptrdiff_t>(column);
    for (size_t row = 0; row < rows; ++row, at += step) {
      sum.add(in[at]);
      out[at] = sum.value();
    }
  }
}

template <class T>
void scan(void* output, const void* input, AxisSpan span, bool exclusive, bool reverse) {
  const size_t firstRow = reverse ? (span.length - 1) * span.inner : 0;
  const ptrdiff_t step = (reverse ? -1 : 1) * static_cast<ptrdiff_t>(span.inner);
  for (size_t slab = 0; slab < span.outer; ++slab) {
    const size_t start = slab * span.length * span.inner + firstRow;
    T* out = static_cast<T*>(output) + start;
    if (exclusive) {
      for (size_t i = 0; i < span.inner; ++i) out[i] = 0;
      if (span.length == 1) continue;
      out += step;
    }
    scanMatrix(out, static_cast<const T*>(input) + start, span.length - (exclusive ? 1 : 0), step, span.inner);
  }
}

}  // namespace

void cumulativeSum(const Tensor& result, const Tensor& x, AxisSpan span, bool exclusive, bool reverse) {
  const DType compute = computeType(x.dtype);
  const Tensor wide = workspaceFor(result, compute);
  if (kComplex.has(compute)) span.inner *= 2;
  const auto scanSlabs = withElementType(realType(compute), []<class T>(T) { return &scan<Wrapping<T>>; });
  scanSlabs(wide.data(), converted(x, compute).data(), span, exclusive, reverse);
  storeAs(result, wide);
}

}  // namespace tensorcast
