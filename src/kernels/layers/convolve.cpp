#include "kernels/layers/convolve.h"

#include <cstring>
#include <numeric>
#include <utility>

#include "kernels/layers/convolution.h"
#include "kernels/layers/depthwise.h"
#include "kernels/matrix/matmul.h"
#include "kernels/movement/copy.h"
#include "kernels/products/dense_kernels.h"
#include "kernels/reduce/reduce.h"

namespace tensorcast {
namespace {

/// Brings arrays to the form that Depthwise takes: as many channels in as out, and at least a vector of them.
class DepthwiseChannels {
 public:
  explicit DepthwiseChannels(const ConvolutionPlan& plan)
      : width_(widthOf(plan.dtype)),
        channels_(plan.filter.outputChannels()),
        multiplier_(plan.filter.columns),
        padded_(std::max(channels_, sizeof(v128_t) / width_)) {}

  size_t count() const { return padded_; }

  /// An array with the output's channels. Any copy is kept in `storage`.
  const std::byte* padded(Buffer& storage, const std::byte* in, size_t pixels) const {
    if (padded_ == channels_) return in;
    Buffer copy(int64_t{pixels} * padded_ * width_);
    std::memset(copy.data(), 0, copy.size());
    copyMatrix(copy.data(), in, width_, {pixels, channels_, channels_, 1, padded_});
    storage = copy;
    return storage.data();
  }

  /// An array with the input's channels, each repeated for the outputs that read it.
  const std::byte* repeated(Buffer& storage, const std::byte* in, size_t pixels) const {
    if (multiplier_ == 1) return padded(storage, in, pixels);
    storage = Buffer(int64_t{pixels} * channels_ * width_);
    copyMatrix(storage.data(), in, width_, {pixels * channels_ / multiplier_, multiplier_, 1, 0, multiplier_});
    return padded(storage, storage.data(), pixels);
  }

  /// Has compute(to) write padded pixels, and leaves them in `out` without the padding.
  template <class Compute>
  void unpadded(std::byte* out, size_t pixels, Compute compute) const {
    const Buffer storage = padded_ == channels_ ? Buffer() : Buffer(int64_t{pixels} * padded_ * width_);
    compute(padded_ == channels_ ? out : storage.data());
    if (padded_ != channels_) copyMatrix(out, storage.data(), width_, {pixels, channels_, padded_, 1, channels_});
  }

 private:
  size_t width_, channels_, multiplier_, padded_;
};

/// The input positions that are `phase` more than a multiple of the stride are reached by the same taps. Their
/// gradient is a plain convolution of the output's gradient with those taps, taken backward.
struct Phase {
  WindowAxis axis{.taps = 0};
  int32_t lastTap = 0, tapStep;

  Phase(const WindowAxis& forward, int32_t phase) {
    const int32_t shared = std::gcd(forward.stride, forward.dilation);
    tapStep = forward.stride / shared;
    for (int32_t tap = 0; tap < std::min(forward.taps, tapStep); ++tap) {
      if ((phase + forward.padding - tap * forward.dilation) % forward.stride != 0) continue;
      const int32_t taps = (forward.taps - 1 - tap) / tapStep + 1;
      lastTap = tap + (taps - 1) * tapStep;
      axis = {.input = forward.output,
              .output = (forward.input - 1 - phase) / forward.stride + 1,
              .taps = taps,
              .dilation = forward.dilation / shared,
              .padding = (lastTap * forward.dilation - phase - forward.padding) / forward.stride};
    }
  }
};

/// Calls visit(to, strides, window, taps) for each phase of the input's gradient that any tap reaches. `taps` has the
/// first of them and their strides, in a filter with `tapSize` elements for each.
template <class Visit>
void forEachPhase(const Window& window, std::byte* out, size_t channels, size_t width, std::byte* filter,
                  size_t tapSize, Visit visit) {
  const size_t row = window.x.input * channels;
  const PixelStrides strides{window.y.input * row, window.y.stride * row, window.x.stride * channels};
  const auto reachesAll = [](const WindowAxis& axis) {
    return axis.taps >= axis.stride && std::gcd(axis.stride, axis.dilation) == 1;
  };
  if (!reachesAll(window.y) || !reachesAll(window.x)) std::memset(out, 0, window.inputPixels() * channels * width);
  for (int32_t i = 0; i < std::min(window.y.stride, window.y.input); ++i) {
    const Phase y(window.y, i);
    for (int32_t j = 0; y.axis.taps > 0 && j < std::min(window.x.stride, window.x.input); ++j) {
      const Phase x(window.x, j);
      if (x.axis.taps == 0) continue;
      const auto backward = [](size_t elements) { return static_cast<ptrdiff_t>(0 - elements); };
      const FilterView taps{.data = filter + (y.lastTap * window.x.taps + x.lastTap) * tapSize * width,
                            .rowStride = backward(tapSize * y.tapStep * window.x.taps),
                            .tapStride = backward(tapSize * x.tapStep)};
      visit(out + (i * row + j * channels) * width, strides, Window{window.batch, y.axis, x.axis}, taps);
    }
  }
}

void transposeDepthwise(const Context& context, const ConvolutionPlan& plan, std::byte* out, const std::byte* gradient,
                        std::byte* filter) {
  const size_t width = widthOf(plan.dtype);
  const size_t pixels = plan.window.inputPixels();
  const size_t tapSize = plan.filter.outputChannels();
  const DepthwiseChannels channels(plan);
  const size_t tapBytes = channels.count() * width;
  Buffer storage;
  gradient = channels.padded(storage, gradient, plan.window.outputPixels());
  const Buffer picked(int64_t{plan.window.taps()} * tapBytes);
  std::memset(picked.data(), 0, picked.size());
  const auto runPhase = [&](std::byte* to, const PixelStrides& strides, const Window& window, const FilterView& taps) {
    for (ptrdiff_t tap = 0; std::cmp_less(tap, window.taps()); ++tap) {
      const ptrdiff_t offset = tap / window.x.taps * taps.rowStride + tap % window.x.taps * taps.tapStride;
      copyBytes(picked.data() + tap * tapBytes, taps.data + offset * static_cast<ptrdiff_t>(width), tapSize * width);
    }
    Depthwise{plan.dtype, window, channels.count(), picked.data()}.run(context, to, strides, gradient);
  };
  const size_t multiplier = plan.filter.columns;
  const Buffer terms = multiplier == 1 ? Buffer() : Buffer(int64_t{pixels} * tapSize * width);
  channels.unpadded(multiplier == 1 ? out : terms.data(), pixels, [&](std::byte* to) {
    forEachPhase(plan.window, to, channels.count(), width, filter, tapSize, runPhase);
  });
  if (multiplier == 1) return;
  reduceAxis(Reduction::Sum, out, plan.dtype, terms.data(), plan.dtype, {pixels * plan.filter.groups, multiplier, 1});
}

/// Copies the input under the windows of the pixels [first, last) into the rows of a matrix.
void copyPatches(std::byte* out, const Patches& patches, size_t width, const std::byte* in, size_t group, size_t first,
                 size_t last, size_t thread) {
  const size_t runBytes = patches.runLength() * width;
  while (first < last) {
    const Patches::Table table = patches.locate(in, group, first, last, thread);
    for (size_t pixel = 0; pixel < table.pixels; ++pixel) {
      const std::byte* const* starts = table.starts + pixel / kTilePixels * kTilePixels * patches.runs();
      for (size_t run = 0; run < patches.runs(); ++run, out += runBytes) {
        copyBytes(out, starts[run * kTilePixels + pixel % kTilePixels], runBytes);
      }
    }
    first += table.pixels;
  }
}

}  // namespace

void convolve(const Context& context, const ConvolutionPlan& plan, std::byte* out, const std::byte* in,
              std::byte* filter) {
  if (!plan.isDepthwise()) {
    const PackedFilter packed(denseKernel(plan.dtype, plan.filter, context.relaxed), plan.filter,
                              FilterView::dense(filter, plan.filter));
    return Convolution(context, plan.window, packed).run(out, in);
  }
  const DepthwiseChannels channels(plan);
  Buffer storage[2];
  const Depthwise layer{plan.dtype, plan.window, channels.count(),
                        channels.padded(storage[0], filter, plan.window.taps())};
  in = channels.repeated(storage[1], in, plan.window.inputPixels());
  channels.unpadded(out, plan.window.outputPixels(), [&](std::byte* to) {
    layer.run(context, to, PixelStrides::dense(plan.window, channels.count()), in);
  });
}

void convolveTransposed(const Context& context, const ConvolutionPlan& plan, std::byte* out, const std::byte* gradient,
                        std::byte* filter) {
  if (plan.isDepthwise()) return transposeDepthwise(context, plan, out, gradient, filter);
  const FilterSizes& forward = plan.filter;
  const auto runPhase = [&](std::byte* to, const PixelStrides& strides, const Window& window, FilterView taps) {
    taps.depthStride = 1;
    taps.columnStride = forward.outputChannels();
    taps.groupStride = forward.columns;
    const FilterSizes sizes{static_cast<size_t>(window.y.taps), static_cast<size_t>(window.x.taps), forward.columns,
                            forward.depth, forward.groups};
    const PackedFilter packed(denseKernel(plan.dtype, sizes, context.relaxed), sizes, taps);
    Convolution(context, window, packed).scatter(to, strides, gradient);
  };
  forEachPhase(plan.window, out, forward.inputChannels(), widthOf(plan.dtype), filter,
               forward.depth * forward.outputChannels(), runPhase);
}

void correlate(const Context& context, const ConvolutionPlan& plan, std::byte* out, const std::byte* in,
               const std::byte* gradient) {
  const size_t pixels = plan.window.outputPixels();
  if (plan.isDepthwise()) {
    const DepthwiseChannels channels(plan);
    Buffer storage[2];
    in = channels.repeated(storage[0], in, plan.window.inputPixels());
    gradient = channels.padded(storage[1], gradient, pixels);
    return channels.unpadded(out, plan.window.taps(), [&](std::byte* to) {
      Depthwise::filterGradient(context, plan.dtype, plan.window, channels.count(), to, in, gradient);
    });
  }
  // The gradient is the transposed patches times the output's gradient. Fixed shares of the pixels are summed apart,
  // so that threads can take them, and the bits stay the same.
  constexpr size_t kChunk = 256;
  constexpr size_t kMostShares = 8;
  constexpr size_t kMostSharedBytes = size_t{4} << 20;
  const FilterSizes& sizes = plan.filter;
  const size_t width = widthOf(plan.dtype);
  const size_t filterBytes = sizes.products() * sizes.outputChannels() * width;
  const size_t chunks = (pixels + kChunk - 1) / kChunk;
  const size_t shares = std::min({chunks, kMostShares, std::max<size_t>(kMostSharedBytes / filterBytes, 2)});
  const Patches patches(plan.window, sizes, width, context.threads());
  const Buffer copies(int64_t{context.threads()} * std::min(kChunk, pixels) * sizes.products() * width);
  const Buffer sums(int64_t{shares} * filterBytes);
  std::memset(sums.data(), 0, sums.size());
  const BlockMultiplier multiplier(context, plan.dtype, {sizes.products(), std::min(kChunk, pixels), sizes.columns});
  context.parallelFor(shares, 1, [&](size_t begin, size_t end, size_t thread) {
    std::byte* const copy = copies.data() + thread * (copies.size() / context.threads());
    for (size_t share = begin; share < end; ++share) {
      for (size_t first = share * kChunk; first < pixels; first += shares * kChunk) {
        const size_t count = std::min(kChunk, pixels - first);
        for (size_t group = 0; group < sizes.groups; ++group) {
          copyPatches(copy, patches, width, in, group, first, first + count, thread);
          const size_t left = group * sizes.columns;
          multiplier.add(sums.data() + share * filterBytes + left * width, sizes.outputChannels(),
                         {copy, 1, sizes.products()},
                         {gradient + (first * sizes.outputChannels() + left) * width, sizes.outputChannels(), 1},
                         {sizes.products(), count, sizes.columns}, thread);
        }
      }
    }
  });
  reduceAxis(Reduction::Sum, out, plan.dtype, sums.data(), plan.dtype, {1, shares, filterBytes / width});
}

}  // namespace tensorcast
