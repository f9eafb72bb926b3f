#include "kernels/integer/pooling.h"

namespace tensorcast {
namespace {

using namespace simd;

/// The pixels under one window.
template <class Code>
struct Region {
  const Code* corner;
  size_t lines, pixels;
  size_t lineStep, pixelStep;

  template <class Visit>
  TC_INLINE void forEach(size_t channel, Visit visit) const {
    const Code* line = corner + channel;
    for (size_t i = lines; i > 0; --i, line += lineStep) {
      const Code* pixel = line;
      for (size_t j = pixels; j > 0; --j, advance(pixel, pixelStep)) visit(pixel);
    }
  }
};

/// Has pool(region, channel, end of the input) give eight rounded codes, for all channels of every window.
template <class Code, class Pool>
TC_INLINE void poolLines(const IntegerPooling& pooling, Code* out, const Code* in, size_t first, size_t last,
                         const CodeWriter<Code>& writer, Pool pool) {
  const Window window = pooling.window;
  const size_t channels = pooling.channels;
  const size_t lineStep = window.x.input * channels;
  const Code* const end = in + window.inputPixels() * channels;
  out += first * window.x.output * channels;
  for (size_t line = first; line < last; ++line) {
    const auto y = static_cast<int32_t>(line % window.y.output);
    const TapRange down = window.y.inside(y);
    const Code* const top = in + (line / window.y.output * window.y.input + window.y.origin(y) + down.first) * lineStep;
    for (int32_t x = 0; x < window.x.output; ++x, out += channels) {
      const TapRange across = window.x.inside(x);
      const Region<Code> region{top + (window.x.origin(x) + across.first) * channels, static_cast<size_t>(down.size()),
                                static_cast<size_t>(across.size()), lineStep, channels};
      for (size_t channel = 0; channel < channels; channel += kCodeLanes) {
        writer.writeSome(out + channel, pool(region, channel, end), channels - channel);
      }
    }
  }
}

template <class Code>
void maximumOfLines(const IntegerPooling& pooling, Code* out, const Code* in, size_t first, size_t last) {
  const CodeReader<Code> read(pooling.input);
  const CodeWriter<Code> writer(pooling.output);
  const F32 ratio = splat(pooling.ratio);
  poolLines(pooling, out, in, first, last, writer,
            [&](const Region<Code>& region, size_t channel, const Code* end) __attribute__((always_inline)) {
              I16 most = read(region.corner + channel, end);
              region.forEach(channel, [&](const Code* pixel)
                                          __attribute__((always_inline)) { most = max(most, read(pixel, end)); });
              return writer.round(toFloats(extended<0>(most)) * ratio, toFloats(extended<1>(most)) * ratio);
            });
}

template <class Code>
void averageOfLines(const IntegerPooling& pooling, Code* out, const Code* in, size_t first, size_t last) {
  const CodeReader<Code> read(pooling.input);
  const CodeWriter<Code> writer(pooling.output);
  const F32 ratio = splat(pooling.ratio);
  const F32 zeroPoint = splat(static_cast<float>(pooling.output.zeroPoint));
  poolLines(pooling, out, in, first, last, writer,
            [&](const Region<Code>& region, size_t channel, const Code* end) __attribute__((always_inline)) {
              I32 sums[2] = {};
              region.forEach(channel, [&](const Code* pixel) __attribute__((always_inline)) {
                const I16 differences = read(pixel, end);
                sums[0] += extended<0>(differences);
                sums[1] += extended<1>(differences);
              });
              const F32 count = splat(static_cast<float>(region.lines * region.pixels));
              const auto steps = [&](I32 sum) __attribute__((always_inline)) {
                const F32 code = toFloats(sum) / count * ratio + zeroPoint;
                return simd::trunc(code + withSignOf(splat(0.5F), code)) - zeroPoint;
              };
              return writer.round(steps(sums[0]), steps(sums[1]));
            });
}

template <class Code>
using LinePooler = void (*)(const IntegerPooling&, Code*, const Code*, size_t, size_t);

template <class Code>
void share(const Context& context, const IntegerPooling& pooling, LinePooler<Code> pool, std::byte* out,
           const std::byte* in) {
  const size_t grain = grainFor(uint64_t{pooling.window.taps()} * pooling.window.x.output * pooling.channels);
  context.parallelFor(pooling.window.outputRows(), grain, [&](size_t begin, size_t end, size_t) {
    pool(pooling, reinterpret_cast<Code*>(out), reinterpret_cast<const Code*>(in), begin, end);
  });
}

}  // namespace

void IntegerPooling::maximum(const Context& context, std::byte* out, const std::byte* in) const {
  withCodeType(input, [&]<class Code>(Code) { share<Code>(context, *this, maximumOfLines<Code>, out, in); });
}

void IntegerPooling::average(const Context& context, std::byte* out, const std::byte* in) const {
  withCodeType(input, [&]<class Code>(Code) { share<Code>(context, *this, averageOfLines<Code>, out, in); });
}

}  // namespace tensorcast
