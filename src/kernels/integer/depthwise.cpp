// Eight channels are taken at a time. Each pixel of theirs is first interleaved with the one a tap to its right, so
// that one `i32x4.dot_i16x8_s` does two taps of four channels.

#include "kernels/integer/depthwise.h"

#include "kernels/movement/copy.h"
#include "kernels/pipeline/loop.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kTilePixels = 4;
/// Two taps of eight channels.
constexpr size_t kPairElements = 2 * kCodeLanes;

size_t pairsOf(size_t taps) { return (taps + 1) / 2; }
size_t slabsOf(size_t channels) { return (channels + kCodeLanes - 1) / kCodeLanes; }

TC_INLINE void putPair(int16_t* to, I16 first, I16 second) {
  store(to, zip<0>(first, second));
  store(to + kCodeLanes, zip<1>(first, second));
}

/// How one line of the input is interleaved. Neighbouring outputs always read neighbouring entries.
struct LineLayout {
  /// Where the stride lets every pair of taps read the same entries there is one run of them, or else one for each.
  size_t runs, runLength;
  /// The entries between those that one output reads for a pair of taps, and for the next.
  size_t pairStep;

  explicit LineLayout(const WindowAxis& axis) : runs(pairsOf(axis.taps)), runLength(axis.output), pairStep(runLength) {
    const int64_t shift = int64_t{2} * axis.dilation / axis.stride;
    if (shift * axis.stride != int64_t{2} * axis.dilation || shift > axis.output) return;
    pairStep = shift;
    runLength += (std::exchange(runs, 1) - 1) * pairStep;
  }

  size_t elements() const { return runs * runLength * kPairElements; }
};

/// The entries [first, last) of a run, whose two pixels are both on the input. `x` is the pixel of its entry 0.
TapRange clearEntries(const WindowAxis& axis, int64_t x, size_t length) {
  const auto entriesBelow = [&](int64_t limit) {
    return static_cast<int32_t>(
        limit <= x ? 0 : std::min<int64_t>(length, static_cast<uint32_t>(limit - x - 1) / axis.stride + 1));
  };
  const int32_t first = entriesBelow(0);
  return {first, std::max(first, entriesBelow(int64_t{axis.input} - axis.dilation))};
}

/// Interleaves `count` lines of one slab of channels. `end` is that of the whole input.
template <class Code>
[[gnu::noinline]] void interleave(int16_t* entries, const IntegerDepthwise& layer, const LineLayout layout,
                                  const Code* lines, size_t count, const Code* end) {
  const CodeReader<Code> read(layer.input);
  const WindowAxis axis = layer.window.x;
  const size_t channels = layer.channels;
  const size_t tapStep = axis.dilation * channels;
  const size_t pixelStep = axis.stride * channels;
  for (size_t run = 0; run < layout.runs; ++run) {
    // Positions wrap, which leaves those before the input past its end.
    const uint32_t origin = 2 * run * axis.dilation - axis.padding;
    const TapRange inside = clearEntries(axis, static_cast<int32_t>(origin), layout.runLength);
    const Code* line = lines;
    for (size_t i = 0; i < count; ++i, line += axis.input * channels) {
      int16_t* const out = entries + i * layout.elements() + run * layout.runLength * kPairElements;
      const auto putEdge = [&](size_t first, size_t last) __attribute__((always_inline)) {
        const auto at = [&](uint32_t x) __attribute__((always_inline)) {
          return std::cmp_less(x, axis.input) ? read(line + x * channels, end) : I16{};
        };
        for (uint32_t x = origin + first * axis.stride; first < last; ++first, x += axis.stride) {
          putPair(out + first * kPairElements, at(x), at(x + axis.dilation));
        }
      };
      const TapRange clear = line + (axis.input - 1) * channels + kCodeLanes <= end ? inside : TapRange{0, 0};
      putEdge(0, clear.first);
      putEdge(clear.last, layout.runLength);
      if (clear.size() == 0) continue;
      const Code* from = line + (origin + clear.first * axis.stride) * channels;
      int16_t* to = out + clear.first * kPairElements;
      const int16_t* const last = out + clear.last * kPairElements;
      if (tapStep == pixelStep) {
        for (I16 previous = read(from); to < last; advance(to, kPairElements)) {
          advance(from, pixelStep);
          const I16 next = read(from);
          putPair(to, std::exchange(previous, next), next);
        }
      }
      for (; to < last; advance(to, kPairElements), advance(from, pixelStep))
        putPair(to, read(from), read(from + tapStep));
    }
  }
}

/// The pairs of taps that one line of the output reads, of which there is at least one.
struct LineTaps {
  const int16_t *entries, *weights;
  /// Of each pair's entries, in bytes.
  const size_t *offsets, *lastOffset;
};

/// Writes the sums of `pixels` outputs, rounded up to whole tiles.
[[gnu::noinline]] void sumLine(int32_t* out, size_t pixels, const LineTaps taps, const int32_t* start) {
  const int32_t* const end = out + pixels * kCodeLanes;
  const auto* entries = reinterpret_cast<const std::byte*>(taps.entries);
  do {
    U32 sums[2 * kTilePixels];
    TC_UNROLL for (size_t i = 0; i < 2 * kTilePixels; ++i) sums[i] = load(start + i % 2 * kLanes<int32_t>);
    const int16_t* weights = taps.weights;
    const size_t* offset = taps.offsets;
    do {
      const auto* const pair = reinterpret_cast<const int16_t*>(entries + *offset);
      const I16 halves[] = {load(weights), load(weights + kCodeLanes)};
      TC_UNROLL for (size_t i = 0; i < 2 * kTilePixels; ++i) {
        // This is never so. Without a branch here, Node 20 does all the loads first, and runs out of registers.
        if (i == kTilePixels && pair == weights) return;
        sums[i] += as<uint32_t>(wasm_i32x4_dot_i16x8(load(pair + i * kCodeLanes), halves[i % 2]));
      }
      advance(weights, kPairElements);
      advance(offset, 1);
    } while (offset <= taps.lastOffset);
    TC_UNROLL for (size_t i = 0; i < 2 * kTilePixels; ++i) store(out + i * kLanes<int32_t>, sums[i]);
    advance(entries, kTilePixels * kPairElements * sizeof(int16_t));
    advance(out, kTilePixels * kCodeLanes);
  } while (out < end);
}

/// Cuts the output into bands of lines, whose interleaved input stays in the cache.
class Bands {
 public:
  Bands(const IntegerDepthwise& layer, size_t threads)
      : layer_(layer), layout_(layer.window.x), inDoubles_(layer.input.isWide() || layer.requantizer.hasWideBias()) {
    constexpr size_t kBandPixels = 512;
    const WindowAxis& down = layer.window.y;
    // A band that is much shorter than the window would interleave most lines many times.
    lines_ = std::min<int64_t>(down.output,
                               std::max<int64_t>(kBandPixels / layer.window.x.output, int64_t{2} * down.span()));
    const int64_t inputLines = std::min<int64_t>(down.input, (int64_t{lines_} - 1) * down.stride + down.span());
    const int64_t lineEntries = saturatingProduct(layout_.runs, layout_.runLength);
    const int64_t entryBytes =
        checkedByteSize(DType::Int16, saturatingProduct(inputLines * kPairElements, lineEntries));
    const int64_t sumBytes = (int64_t{lines_} * layer.window.x.output + kTilePixels) * kCodeLanes * sizeof(int32_t);
    // The last tile reads on into the sums, for results that are dropped.
    scratch_ = Buffer((entryBytes + sumBytes * (inDoubles_ ? 3 : 1)) * threads);
    entryBytes_ = entryBytes;
    sumBytes_ = sumBytes;
    threadBytes_ = scratch_.size() / threads;
    const size_t pairs = pairsOf(layer.window.x.taps);
    for (size_t i = 0; i < down.taps * pairs; ++i) {
      offsets_[i] = (i / pairs * down.dilation * layout_.elements() + i % pairs * layout_.pairStep * kPairElements) *
                    sizeof(int16_t);
    }
  }

  size_t lines() const { return lines_; }
  size_t inImage() const { return (layer_.window.y.output + lines_ - 1) / lines_; }

  void run(std::byte* out, const std::byte* in, size_t band, size_t slab, size_t thread) const {
    const WindowAxis down = layer_.window.y;
    const size_t width = layer_.window.x.output;
    const size_t image = band / inImage();
    const auto first = static_cast<int32_t>(band % inImage() * lines_);
    const int32_t last = std::min<int64_t>(down.output, int64_t{first} + lines_);
    const int32_t top = std::clamp(down.origin(first), 0, down.input);
    const int32_t bottom = std::clamp(down.origin(last - 1) + down.span(), top, down.input);
    const size_t channel = slab * kCodeLanes;
    std::byte* const own = scratch_.data() + thread * threadBytes_;
    auto* const entries = reinterpret_cast<int16_t*>(own);
    auto* const sums = reinterpret_cast<int32_t*>(own + entryBytes_);
    withCodeType(layer_.input, [&]<class Code>(Code) {
      const auto* const codes = reinterpret_cast<const Code*>(in);
      interleave(entries, layer_, layout_,
                 codes + (image * down.input + top) * layer_.window.x.input * layer_.channels + channel, bottom - top,
                 codes + layer_.window.inputPixels() * layer_.channels);
    });

    const Requantizer& requantizer = layer_.requantizer;
    const size_t pairs = pairsOf(layer_.window.x.taps);
    constexpr int32_t kZeros[kCodeLanes] = {};
    const int32_t* const start = inDoubles_ ? kZeros : requantizer.bias(channel);
    for (int32_t y = first; y < last; ++y) {
      const TapRange inside = down.inside(y);
      int32_t* const lineSums = sums + (y - first) * width * kCodeLanes;
      if (inside.size() == 0) {
        copyMatrix(lineSums, start, sizeof(int32_t), {width, kCodeLanes, 0, 1, kCodeLanes});
        continue;
      }
      const size_t line = down.origin(y) + inside.first * down.dilation - top;
      const int16_t* const weights = layer_.filter + (slab * down.taps + inside.first) * pairs * kPairElements;
      sumLine(lineSums, width,
              {entries + line * layout_.elements(), weights, offsets_, offsets_ + inside.size() * pairs - 1}, start);
    }

    const size_t offset = (image * down.output + first) * width * layer_.channels + channel;
    const Requantizer::Block block{(last - first) * width,
                                   std::min(kCodeLanes, layer_.channels - channel),
                                   kCodeLanes,
                                   layer_.channels,
                                   channel,
                                   out + offset * widthOf(requantizer.output().dtype)};
    if (!inDoubles_) return requantizer.finish(sums, block);
    auto* const totals = reinterpret_cast<double*>(own + entryBytes_ + sumBytes_);
    accumulate(totals, sums, block, 1, true);
    requantizer.finish(totals, sums, block);
  }

 private:
  const IntegerDepthwise& layer_;
  LineLayout layout_;
  bool inDoubles_;
  size_t lines_, entryBytes_, sumBytes_, threadBytes_;
  size_t offsets_[IntegerDepthwise::kMostTaps];
  Buffer scratch_;
};

}  // namespace

int64_t IntegerDepthwise::packedSize(size_t height, size_t width, size_t channels) {
  return int64_t{slabsOf(channels)} * height * pairsOf(width) * kPairElements;
}

void IntegerDepthwise::pack(int16_t* out, const std::byte* filter, const Codes& codes, size_t height, size_t width,
                            size_t channels) {
  const CodeReader<int8_t> read(codes);
  const auto* const taps = reinterpret_cast<const int8_t*>(filter);
  const int8_t* const end = taps + height * width * channels;
  for (size_t channel = 0; channel < channels; channel += kCodeLanes) {
    for (size_t y = 0; y < height; ++y) {
      for (size_t x = 0; x < width; x += 2, out += kPairElements) {
        const int8_t* const tap = taps + (y * width + x) * channels + channel;
        putPair(out, read(tap, end), x + 1 < width ? read(tap + channels, end) : I16{});
      }
    }
  }
}

void IntegerDepthwise::run(const Context& context, std::byte* out, const std::byte* in) const {
  const Bands bands(*this, context.threads());
  const size_t slabs = slabsOf(channels);
  const size_t grain = grainFor(uint64_t{bands.lines()} * window.x.output * window.taps() * kCodeLanes);
  // Threads that wrote neighbouring slabs would fight over cache lines.
  constexpr size_t kLineSlabs = 8;
  const size_t unit = window.batch * bands.inImage() >= 2 * context.threads() ? slabs : kLineSlabs;
  context.parallelFor(window.batch * bands.inImage() * slabs, roundUp(grain, unit),
                      [&](size_t begin, size_t end, size_t thread) {
                        for (; begin < end; ++begin) bands.run(out, in, begin / slabs, begin % slabs, thread);
                      });
}

}  // namespace tensorcast
