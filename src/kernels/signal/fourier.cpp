#include "kernels/signal/fourier.h"

#include <algorithm>
#include <cstring>

#include "kernels/signal/complex_lanes.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Reads `available` numbers as pairs, and pads them with zeros to `pairs`.
template <class Float>
[[gnu::noinline]] void split(SplitComplex<Float> to, const Float* from, size_t available, size_t pairs) {
  constexpr size_t kStep = kLanes<Float>;
  available = std::min(available, 2 * pairs);
  size_t i = 0;
  for (; 2 * (i + kStep) <= available; i += kStep) {
    const auto low = load(from + 2 * i), high = load(from + 2 * i + kStep);
    ComplexLanes<Float>{unzip<0>(low, high), unzip<1>(low, high)}.store(to + i);
  }
  for (; i < pairs; ++i) {
    to.re[i] = 2 * i < available ? from[2 * i] : 0;
    to.im[i] = 2 * i + 1 < available ? from[2 * i + 1] : 0;
  }
}

template <class Float>
[[gnu::noinline]] void join(Float* to, SplitComplex<Float> from, size_t pairs, Float scale) {
  constexpr size_t kStep = kLanes<Float>;
  size_t i = 0;
  for (; i + kStep <= pairs; i += kStep) {
    const auto [re, im] = ComplexLanes<Float>::load(from + i) * scale;
    store(to + 2 * i, zip<0>(re, im));
    store(to + 2 * i + kStep, zip<1>(re, im));
  }
  for (; i < pairs; ++i) {
    to[2 * i] = from.re[i] * scale;
    to[2 * i + 1] = from.im[i] * scale;
  }
}

template <class V>
TC_INLINE V reversed(V x) {
  if constexpr (kLanes<Lane<V>> == 4) {
    return __builtin_shufflevector(x, x, 3, 2, 1, 0);
  } else {
    return __builtin_shufflevector(x, x, 1, 0);
  }
}

/// A real signal of even length is transformed as half as many complex numbers. This turns terms 0 to `half` of that
/// transform into twice the signal's spectrum, or with `inverse`, the spectrum into twice that transform. It reads up
/// to a vector before `from`.
template <class Float>
[[gnu::noinline]] void untangle(SplitComplex<Float> to, SplitComplex<Float> from, const FftPlan<Float>& plan,
                                bool inverse) {
  using Lanes = ComplexLanes<Float>;
  constexpr size_t kStep = kLanes<Float>;
  const size_t half = plan.length();
  const SplitComplex<Float> turns = plan.halfTurn();
  const Float direction = inverse ? -1 : 1;
  for (size_t k = 0; k <= half; k += kStep) {
    const Lanes term = Lanes::load(from + k);
    const Lanes mirror{reversed(load(from.re + (half - k) - (kStep - 1))),
                       -reversed(load(from.im + (half - k) - (kStep - 1)))};
    const Lanes turn{load(turns.re + k) * direction, load(turns.im + k)};
    (term + mirror).minusITimes((term - mirror) * turn).store(to + k);
  }
}

/// Transforms one row at a time.
template <class Float>
struct RowTransform {
  const FftPlan<Float>& plan;
  size_t length;
  /// The numbers in a row of the input, where a complex one counts as two.
  size_t available;
  SplitComplex<Float> data, spare;

  SplitComplex<Float> besides(SplitComplex<Float> used) const { return used.re == data.re ? spare : data; }
  SplitComplex<Float> backward() const { return plan.forward(data.swapped(), spare.swapped()).swapped(); }
  Float inverseScale() const { return static_cast<Float>(1 / static_cast<double>(length)); }

  void complexToComplex(Float* out, const Float* in, bool inverse) const {
    split(data, in, available, length);
    join<Float>(out, inverse ? backward() : plan.forward(data, spare), length, inverse ? inverseScale() : 1);
  }

  void realToComplex(Float* out, const Float* in) const {
    const size_t half = length / 2;
    if (length % 2 == 1) {
      for (size_t i = 0; i < length; ++i) {
        data.re[i] = i < available ? in[i] : 0;
        data.im[i] = 0;
      }
      join<Float>(out, plan.forward(data, spare), half + 1, 1);
      out[1] = 0;
      return;
    }
    split(data, in, available, half);
    const SplitComplex<Float> packed = plan.forward(data, spare);
    packed.re[half] = packed.re[0];
    packed.im[half] = packed.im[0];
    untangle(besides(packed), packed, plan, false);
    join<Float>(out, besides(packed), half + 1, 0.5);
  }

  /// The terms that must be real have their imaginary parts ignored.
  void complexToReal(Float* out, const Float* in) const {
    const size_t half = length / 2;
    split(spare, in, available, half + 1);
    spare.im[0] = 0;
    if (length % 2 == 0) {
      spare.im[half] = 0;
      untangle(data, spare, plan, true);
      return join(out, backward(), half, inverseScale());
    }
    for (size_t k = 0; k <= half; ++k) {
      data.re[k] = data.re[length - k] = spare.re[k];
      data.im[k] = spare.im[k];
      data.im[length - k] = -spare.im[k];
    }
    const Float* signal = backward().re;
    for (size_t i = 0; i < length; ++i) out[i] = signal[i] * inverseScale();
  }
};

template <class Float>
void transformRows(const Context& context, const Tensor& result, const Tensor& x, size_t length, bool inverse) {
  constexpr size_t kSlack = FftPlan<Float>::kSlack;
  constexpr size_t kPointsPerTask = 16384;
  const bool realIn = !kComplex.has(x.dtype), realOut = !kComplex.has(result.dtype);
  const auto plan = FftPlan<Float>::of((realIn || realOut) && length % 2 == 0 ? length / 2 : length);
  const int axis = result.shape.rank() - 1;
  const size_t rows = result.shape.product(0, axis);
  const size_t inStride = x.shape[axis] * (realIn ? size_t{1} : 2);
  const size_t outStride = result.shape[axis] * (realOut ? size_t{1} : 2);
  const size_t room = plan->room() + kSlack;
  // One long row needs no scratch for the other threads.
  const size_t shares = rows == 1 ? 1 : context.threads();
  const Buffer scratch(int64_t{4} * room * sizeof(Float) * shares);
  std::memset(scratch.data(), 0, scratch.size());
  context.parallelFor(rows, kPointsPerTask / length + 1, [&](size_t begin, size_t end, size_t thread) {
    Float* const own = reinterpret_cast<Float*>(scratch.data()) + 4 * room * (thread % shares) + kSlack;
    const SplitComplex<Float> data{own, own + room};
    const RowTransform<Float> transform{*plan, length, inStride, data, data + 2 * room};
    for (size_t row = begin; row < end; ++row) {
      Float* out = result.data<Float>() + row * outStride;
      const Float* in = x.data<Float>() + row * inStride;
      if (realIn) {
        transform.realToComplex(out, in);
      } else if (realOut) {
        transform.complexToReal(out, in);
      } else {
        transform.complexToComplex(out, in, inverse);
      }
    }
  });
}

}  // namespace

void fourierTransform(const Context& context, const Tensor& result, const Tensor& x, size_t length, bool inverse) {
  if (realType(x.dtype) == DType::Float32) return transformRows<float>(context, result, x, length, inverse);
  transformRows<double>(context, result, x, length, inverse);
}

}  // namespace tensorcast
