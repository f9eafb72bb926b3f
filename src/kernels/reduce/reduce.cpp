#include "kernels/reduce/reduce.h"

#include "kernels/elementwise/cast.h"
#include "kernels/movement/copy.h"
#include "kernels/movement/interleave.h"
#include "kernels/reduce/reduce_loops.h"

namespace tensorcast {
namespace {

using reduce_loops::kMostInSequence;

struct Loops {
  void (*rows)(void* out, const void* in, size_t rows, size_t length);
  void (*columns)(void* out, const void* in, size_t matrices, size_t rows, size_t stride, size_t width);

  template <class T, class Op>
  static Loops of() {
    return {reduce_loops::reduceRows<T, Op>, reduce_loops::reduceColumns<T, Op>};
  }
};

Loops loopsFor(Reduction reduction, DType dtype) {
  return withElementType(dtype, [reduction]<class T>(T) {
    if (reduction == Reduction::Sum) return Loops::of<Wrapping<T>, lane_ops::Sum>();
    return reduction == Reduction::Maximum ? Loops::of<T, lane_ops::Maximum>() : Loops::of<T, lane_ops::Minimum>();
  });
}

/// Cuts a reduction into pieces that the loops take, and joins their results pairwise.
class Reducer {
 public:
  Reducer(Reduction reduction, DType accumulator, DType dtype)
      : loops_(loopsFor(reduction, accumulator)),
        accumulator_(accumulator),
        dtype_(dtype),
        outWidth_(widthOf(accumulator)),
        inWidth_(widthOf(dtype)) {}

  void run(std::byte* out, const std::byte* in, AxisSpan span) {
    if (span.inner == 1 && span.length <= kMostInterleaved && span.outer >= kGroup) {
      return reduceShortRows(out, in, span.outer, span.length);
    }
    const size_t slab = span.length * span.inner;
    const bool loopsTakeSlabs = span.inner == 1 || span.length <= kMostInSequence;
    const size_t slabsAtOnce = accumulator_ == dtype_ && span.inner == 1 ? span.outer : stagingCapacity() / slab;
    const size_t batch = loopsTakeSlabs ? std::max<size_t>(slabsAtOnce, 1) : 1;
    for (size_t done = 0; done < span.outer; done += batch) {
      const size_t slabs = std::min(batch, span.outer - done);
      std::byte* to = out + done * span.inner * outWidth_;
      const std::byte* from = in + done * slab * inWidth_;
      if (!loopsTakeSlabs || slabsAtOnce == 0) {
        reduceSlab(to, from, span.length, span.inner);
      } else if (span.inner == 1) {
        loops_.rows(to, staged(from, slabs * slab), slabs, span.length);
      } else {
        loops_.columns(to, staged(from, slabs * slab), slabs, span.length, span.inner, span.inner);
      }
    }
  }

 private:
  /// The width of the partial rows that are carried through a column reduction.
  static constexpr size_t kBandBytes = 8192;
  /// Rows narrower than this leave the vector loops too little to do.
  static constexpr size_t kNarrowBytes = 64;

  size_t stagingCapacity() const { return sizeof staging_ / outWidth_; }

  const std::byte* staged(const std::byte* in, size_t count) {
    if (accumulator_ == dtype_) return in;
    convert(staging_, accumulator_, in, dtype_, count);
    return staging_;
  }

  /// Turns the rows into columns, so that each lane has a row of its own.
  void reduceShortRows(std::byte* out, const std::byte* in, size_t rows, size_t length) {
    alignas(16) std::byte columns[kMostInterleaved * kBandBytes];
    const size_t band = kBandBytes / outWidth_;
    for (size_t done = 0; done < rows; done += band) {
      const size_t count = std::min(band, rows - done);
      copyMatrix(columns, in + done * length * inWidth_, inWidth_, {length, count, 1, length, count});
      loops_.columns(out + done * outWidth_, staged(columns, length * count), 1, length, count, count);
    }
  }

  void reduceSlab(std::byte* out, const std::byte* in, size_t rows, size_t width) {
    const size_t lanes = kNarrowBytes / outWidth_;
    if (width < lanes && rows >= 4 * lanes) {
      reduceNarrowSlab(out, in, rows, width);
      return;
    }
    const size_t band = kBandBytes / outWidth_;
    for (size_t column = 0; column < width; column += band) {
      reduceBand(out + column * outWidth_, in + column * inWidth_, rows, width, std::min(band, width - column));
    }
  }

  /// Reads several rows as one wide row, then folds that.
  void reduceNarrowSlab(std::byte* out, const std::byte* in, size_t rows, size_t width) {
    const size_t lanes = kNarrowBytes / outWidth_;
    const size_t joined = lanes * std::max<size_t>(std::min(rows / lanes / 32, kBandBytes / kNarrowBytes / width), 1);
    const size_t leftOver = rows % joined;
    alignas(16) std::byte wide[2 * (kBandBytes + kNarrowBytes * kNarrowBytes)];
    reduceSlab(wide, in, rows / joined, joined * width);
    convert(wide + joined * width * outWidth_, accumulator_, in + (rows - leftOver) * width * inWidth_, dtype_,
            leftOver * width);
    reduceBand(out, wide, joined + leftOver, width, width, true);
  }

  void reduceBand(std::byte* out, const std::byte* in, size_t rows, size_t stride, size_t width, bool widened = false) {
    if (rows > kMostInSequence) {
      alignas(16) std::byte halves[2 * kBandBytes];
      const size_t half = roundUp(rows / 2, kMostInSequence);
      reduceBand(halves, in, half, stride, width, widened);
      reduceBand(halves + width * outWidth_, in + half * stride * (widened ? outWidth_ : inWidth_), rows - half, stride,
                 width, widened);
      loops_.columns(out, halves, 1, 2, width, width);
    } else if (widened || accumulator_ == dtype_) {
      loops_.columns(out, in, 1, rows, stride, width);
    } else if (stride == width) {
      loops_.columns(out, staged(in, rows * width), 1, rows, width, width);
    } else {
      for (size_t row = 0; row < rows; ++row) {
        convert(staging_ + row * width * outWidth_, accumulator_, in + row * stride * inWidth_, dtype_, width);
      }
      loops_.columns(out, staging_, 1, rows, width, width);
    }
  }

  Loops loops_;
  DType accumulator_, dtype_;
  size_t outWidth_, inWidth_;
  alignas(16) std::byte staging_[kMostInSequence * kBandBytes];
};

}  // namespace

void reduceAxis(Reduction reduction, void* out, DType accumulator, const void* in, DType dtype, AxisSpan span) {
  if (span.length == 1) {
    convert(out, accumulator, in, dtype, span.outer * span.inner);
    return;
  }
  if (span.outer == 1 && span.inner == 1 && accumulator == dtype && !kComplex.has(dtype)) {
    return loopsFor(reduction, dtype).rows(out, in, 1, span.length);
  }
  if (kComplex.has(dtype)) span.inner *= 2;
  Reducer(reduction, realType(accumulator), realType(dtype))
      .run(static_cast<std::byte*>(out), static_cast<const std::byte*>(in), span);
}

void reduceAxes(Reduction reduction, void* out, DType accumulator, const Tensor& x, uint32_t axes) {
  if (axes == UINT32_MAX) return reduceAxis(reduction, out, accumulator, x.data(), x.dtype, {1, x.size(), 1});
  const auto isReduced = [axes](int axis) { return ((axes >> axis) & 1U) != 0; };
  Tensor remaining = x;
  // Each pass takes the longest run of adjacent reduced axes, which keeps the intermediate results small.
  while (true) {
    Shape shape = remaining.shape;
    int first = 0;
    int last = 0;
    int runs = 0;
    for (int start = 0; start < shape.rank(); ++start) {
      if (!isReduced(start) || shape[start] == 1) continue;
      int end = start;
      while (end < shape.rank() && (isReduced(end) || shape[end] == 1)) ++end;
      if (shape.product(start, end) > shape.product(first, last)) {
        first = start;
        last = end;
      }
      ++runs;
      start = end;
    }
    const AxisSpan span{shape.product(0, first), shape.product(first, last), shape.product(last, shape.rank())};
    for (int axis = first; axis < last; ++axis) shape.set(axis, 1);
    const Tensor partial = runs > 1 ? Tensor::allocate(accumulator, shape) : Tensor{};
    reduceAxis(reduction, runs > 1 ? partial.data() : out, accumulator, remaining.data(), remaining.dtype, span);
    if (runs <= 1) return;
    remaining = partial;
  }
}

}  // namespace tensorcast
