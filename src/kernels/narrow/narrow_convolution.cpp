#include "kernels/narrow/narrow_convolution.h"

#include <cmath>

#include "kernels/integer/codes.h"
#include "kernels/movement/copy.h"
#include "kernels/pipeline/loop.h"
#include "kernels/products/dense_kernels.h"
#include "kernels/products/packed_filter.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kStride = PanelLayout::kStripColumns;
constexpr size_t kColumns = PanelLayout::kPanelColumns;
constexpr size_t kMostRows = PatchRows::kMostRows;
/// 70 dB, and 3 more because the noise is only an estimate.
constexpr float kLeastSignalToNoise = 2e7F;
/// The variance of rounding to whole steps.
constexpr float kRoundingVariance = 1.0F / 12;

float sumOfLanes(F32 x) { return (x[0] + x[1]) + (x[2] + x[3]); }

/// Narrows a row of at least eight floats, and gives what one step stands for; or NaN if no step would do.
TC_INLINE float narrowRow(int16_t* out, const float* row, size_t count) {
  const size_t last = count - kCodeLanes;
  // As integers, the magnitudes keep their order and put NaN above infinity.
  const auto magnitudes = [&](size_t k) __attribute__((always_inline)) {
    return max(as<int32_t>(abs(load(row + k))), as<int32_t>(abs(load(row + k + kLanes<float>))));
  };
  I32 most = magnitudes(last);
  for (size_t k = 0; k < last; k += kCodeLanes) most = max(most, magnitudes(k));
  most = max(most, __builtin_shufflevector(most, most, 2, 3, 0, 1));
  const float largest = as<float>(max(most, __builtin_shufflevector(most, most, 1, 0, 3, 2)))[0];
  // Within these, neither a step nor its square leaves the range of float32.
  const bool fits = largest > 1e-12F && largest < 1e12F;
  const F32 factor = splat(fits ? INT16_MAX / largest : 0);
  F32 rounder = splat(FloatTraits<float>::kRounder);
  asm("" : "+r"(rounder));
  const auto four = [&](size_t k) __attribute__((always_inline)) {
    return as<int32_t>(load(row + k) * factor + rounder) - as<int32_t>(rounder);
  };
  const auto narrow = [&](size_t k) __attribute__((always_inline)) {
    store(out + k, wasm_i16x8_narrow_i32x4(four(k), four(k + kLanes<float>)));
  };
  for (size_t k = 0; k < last; k += kCodeLanes) narrow(k);
  narrow(last);
  return fits || largest == 0 ? largest * (1.0F / INT16_MAX) : NAN;
}

/// Adds one block's sums times their columns' scales to the totals, or sets those.
template <bool kIsFirst>
[[gnu::noinline]] void addScaled(float* totals, const int32_t* sums, size_t rows, size_t panels, const float* scales) {
  for (size_t column = 0; column < panels * kColumns; column += kColumns) {
    const F32 factors[] = {load(scales + column), load(scales + column + kLanes<float>)};
    for (size_t at = column; at < rows * kStride; at += kStride) {
      TC_UNROLL for (size_t half = 0; half < 2; ++half) {
        const F32 term = loadAs<float>(sums + at + half * kLanes<float>) * factors[half];
        float* const total = totals + at + half * kLanes<float>;
        store(total, kIsFirst ? term : load(total) + term);
      }
    }
  }
}

/// Where the results of some rows of one strip go.
struct Target {
  float* out;
  const float* addend;
  size_t stride;

  Target at(size_t row, size_t column) const {
    const size_t offset = row * stride + column;
    return {out + offset, addend == nullptr ? nullptr : addend + offset, stride};
  }
};

/// Applies the epilogue to kRows rows of whole panels, each times its step.
template <size_t kRows>
[[gnu::noinline]] void finishRows(const Epilogue& epilogue, size_t channel, size_t columns, const float* totals,
                                  const float* steps, const Target target) {
  for (size_t column = 0; column < columns; column += kColumns) {
    Sums<float, kRows, 2> sums;
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) {
      TC_UNROLL for (size_t j = 0; j < 2; ++j) sums(i, j) =
          load(totals + i * kStride + column + j * kLanes<float>) * steps[i];
    }
    const Target tile = target.at(0, column);
    sums.finish(epilogue, channel + column, tile.out, tile.addend, tile.stride);
  }
}

float energyOf(const float* row, size_t count) {
  F32 sums[2] = {};
  size_t i = 0;
  for (; i + kColumns <= count; i += kColumns) {
    TC_UNROLL for (size_t j = 0; j < 2; ++j) sums[j] +=
        load(row + i + j * kLanes<float>) * load(row + i + j * kLanes<float>);
  }
  float energy = sumOfLanes(sums[0] + sums[1]);
  for (; i < count; ++i) energy += row[i] * row[i];
  return energy;
}

}  // namespace

/// One thread's work on the patches of a few pixels. What a pixel gets depends on no other.
class NarrowConvolution::Band {
 public:
  Band(const NarrowConvolution& layer, const float* rows, size_t rowStride, size_t count, int16_t* narrowed)
      : layer_(layer),
        weights_(layer.weights_),
        layout_(weights_.layout()),
        rows_(rows),
        rowStride_(rowStride),
        count_(count),
        narrowed_(narrowed) {
    for (size_t i = 0; i < count; ++i) {
      steps_[i] =
          usesIntegers() ? narrowRow(narrowed + i * layout_.evenDepth(), rows + i * rowStride, layout_.depth) : NAN;
    }
  }

  /// `noise` is what the strip's results must be above, for a step of 1.
  void run(const PanelLayout::Strip& strip, const Target& target, float noise) {
    if (usesIntegers()) {
      multiplyIntegers(strip);
      finish(strip, target);
    }
    size_t redone[kMostRows];
    size_t count = 0;
    for (size_t i = 0; i < count_; ++i) {
      const bool isClean = steps_[i] == 0 || (usesIntegers() && energyOf(target.at(i, 0).out, strip.columns) >=
                                                                    noise * steps_[i] * steps_[i]);
      if (!isClean) redone[count++] = i;
    }
    if (count == 0) return;
    multiplyFloats(strip, {redone, count});
    constexpr float kOne = 1;
    for (size_t i = 0; i < count; ++i) finishSome<1>(strip, totals_ + i * kStride, &kOne, target.at(redone[i], 0));
  }

 private:
  bool usesIntegers() const { return weights_.form().narrowsInput && layout_.depth >= kCodeLanes; }

  void multiplyIntegers(const PanelLayout::Strip& strip) {
    for (size_t top = 0; top < layout_.depth; top += layout_.blockDepth) {
      multiplyPanels(layout_.bits == 4 ? PanelCodes::Int4 : PanelCodes::Int8,
                     {narrowed_ + top, count_, layout_.evenDepth(), weights_.panels() + layout_.offsetOf(strip, top),
                      strip.panels(), layout_.pairsAt(top), sums_, kZeroSums, false});
      if (weights_.form().hasZeroPoints) removeZeroPoints(strip, top);
      (top == 0 ? addScaled<true> : addScaled<false>)(totals_, sums_, count_, strip.panels(),
                                                      weights_.scales(top) + strip.left);
    }
  }

  void removeZeroPoints(const PanelLayout::Strip& strip, size_t top) {
    I32 zeroPoints[kStride / kLanes<int32_t>];
    const size_t vectors = strip.panels() * kColumns / kLanes<int32_t>;
    for (size_t j = 0; j < vectors; ++j) {
      zeroPoints[j] = wasm_i32x4_trunc_sat_f32x4(load(weights_.zeroPoints(top) + strip.left + j * kLanes<float>));
    }
    for (size_t i = 0; i < count_; ++i) {
      const int32_t rowSum =
          sumOfRow(narrowed_ + i * layout_.evenDepth() + top, std::min(layout_.blockDepth, layout_.depth - top));
      int32_t* const row = sums_ + i * kStride;
      for (size_t j = 0; j < vectors; ++j)
        store(row + j * kLanes<int32_t>, load(row + j * kLanes<int32_t>) - zeroPoints[j] * rowSum);
    }
  }

  /// Leaves the totals of the rows that are `picked`, in their order.
  void multiplyFloats(const PanelLayout::Strip& strip, std::span<const size_t> picked) {
    // So many fit the level-1 cache, and give a lone row enough sums to work on.
    constexpr size_t kPanels = 3;
    alignas(16) float panels[(kPanels * PanelLayout::kMostBlockDepth + 1) * kColumns];
    const std::byte* table[kMostRows];
    const Epilogue plain;
    for (size_t top = 0; top < layout_.depth; top += layout_.blockDepth) {
      const size_t depth = std::min(layout_.blockDepth, layout_.depth - top);
      for (size_t i = 0; i < roundUp(picked.size(), kTilePixels); ++i) {
        table[i] =
            reinterpret_cast<const std::byte*>(rows_ + picked[std::min(i, picked.size() - 1)] * rowStride_ + top);
      }
      for (size_t first = 0; first < strip.panels(); first += kPanels) {
        const size_t count = std::min(kPanels, strip.panels() - first);
        for (size_t i = 0; i < count; ++i) {
          weights_.widenPanel(panels + i * depth * kColumns, strip.left + (first + i) * kColumns, top,
                              layout_.pairsAt(top));
        }
        auto* const out = reinterpret_cast<std::byte*>(totals_ + first * kColumns);
        layer_.kernel_.multiply({table, picked.size(), 1, depth, reinterpret_cast<const std::byte*>(panels),
                                 count * kColumns, out, top == 0 ? nullptr : out, kStride, &plain, 0});
      }
    }
  }

  void finish(const PanelLayout::Strip& strip, const Target& target) const {
    size_t row = 0;
    for (; row + kTileRows <= count_; row += kTileRows)
      finishSome<kTileRows>(strip, totals_ + row * kStride, steps_ + row, target.at(row, 0));
    for (; row < count_; ++row) finishSome<1>(strip, totals_ + row * kStride, steps_ + row, target.at(row, 0));
  }

  template <size_t kRows>
  void finishSome(const PanelLayout::Strip& strip, const float* totals, const float* steps,
                  const Target& target) const {
    const Epilogue& epilogue = layer_.epilogue_;
    const size_t whole = strip.columns / kColumns * kColumns;
    finishRows<kRows>(epilogue, strip.left, whole, totals, steps, target);
    if (const size_t rest = strip.columns - whole; rest > 0) {
      float spare[kRows * kColumns] = {};
      const Target tail = target.at(0, whole);
      if (tail.addend != nullptr)
        copyMatrix(spare, tail.addend, sizeof(float), {kRows, rest, tail.stride, 1, kColumns});
      finishRows<kRows>(epilogue, strip.left + whole, kColumns, totals + whole, steps,
                        {spare, tail.addend == nullptr ? nullptr : spare, kColumns});
      copyMatrix(tail.out, spare, sizeof(float), {kRows, rest, kColumns, 1, tail.stride});
    }
    for (size_t i = 0; epilogue.curve != nullptr && i < kRows; ++i)
      epilogue.curve(target.at(i, 0).out, target.at(i, 0).out, strip.columns);
  }

  const NarrowConvolution& layer_;
  const NarrowWeights& weights_;
  const PanelLayout& layout_;
  const float* rows_;
  size_t rowStride_, count_;
  int16_t* narrowed_;
  float steps_[kMostRows];
  alignas(16) int32_t sums_[kMostRows * kStride];
  alignas(16) float totals_[kMostRows * kStride];
};

NarrowConvolution::NarrowConvolution(const Context& context, const Window& window, const NarrowWeights& weights,
                                     const Epilogue& epilogue)
    : context_(context),
      weights_(weights),
      kernel_(denseKernel(DType::Float32, {1, 1, 1, kColumns}, context.relaxed)),
      epilogue_(epilogue),
      patches_(window, weights.layout()),
      isPointwise_(window.isPointwise()) {
  const PanelLayout& layout = weights.layout();
  const int64_t elements =
      int64_t{std::min(patches_.rowsAtOnce(), window.outputPixels())} * patches_.stride() + PatchRows::kSlack;
  const int64_t floatBytes = isPointwise_ ? 0 : elements * int64_t{sizeof(float)};
  const int64_t threadBytes = floatBytes + elements * int64_t{sizeof(int16_t)};
  scratch_ = Buffer(layout.strips() * sizeof(float) + threadBytes * context.threads());
  floatBytes_ = floatBytes;
  threadBytes_ = threadBytes;
  for (size_t index = 0; index < layout.strips(); ++index) {
    const PanelLayout::Strip strip = layout.strip(index);
    F32 energy{};
    for (size_t column = strip.left; column < strip.left + strip.columns; column += kLanes<float>) {
      const F32 scale = epilogue.scale == nullptr ? splat(1.0F) : load(epilogue.scale + column);
      energy += load(weights.energies() + column) * scale * scale;
    }
    reinterpret_cast<float*>(scratch_.data())[index] = sumOfLanes(energy) * kRoundingVariance * kLeastSignalToNoise;
  }
}

void NarrowConvolution::runBand(const PatchRows::Piece& band, const Piece& place) const {
  const PanelLayout& layout = weights_.layout();
  std::byte* const own = scratch_.data() + layout.strips() * sizeof(float) + band.thread * threadBytes_;
  const auto* const in = reinterpret_cast<const float*>(place.in);
  auto* const copies = reinterpret_cast<float*>(own);
  if (!isPointwise_) {
    patches_.gather(copies, band, [in](float* to, size_t offset, size_t count) {
      copyBytes(to, in + offset, count * sizeof(float));
    });
  }
  Band rows(*this, isPointwise_ ? in + band.first * layout.depth : copies,
            isPointwise_ ? layout.depth : patches_.stride(), band.count, reinterpret_cast<int16_t*>(own + floatBytes_));
  const Target target{reinterpret_cast<float*>(place.out), reinterpret_cast<const float*>(place.addend),
                      place.pixelStride};
  for (size_t index = band.firstStrip; index < band.lastStrip; ++index) {
    const PanelLayout::Strip strip = layout.strip(index);
    rows.run(strip, target.at(band.first - place.first, strip.left),
             reinterpret_cast<const float*>(scratch_.data())[index]);
  }
}

void NarrowConvolution::runPiece(const Piece& piece) const {
  for (size_t first = piece.first; first < piece.last; first += patches_.rowsAtOnce()) {
    runBand({first, std::min(patches_.rowsAtOnce(), piece.last - first), 0, weights_.layout().strips(), piece.thread},
            piece);
  }
}

void NarrowConvolution::run(std::byte* out, const std::byte* in, const std::byte* addend) const {
  const Piece whole{out, addend, weights_.layout().columns, in, 0, 0, 0};
  patches_.share(context_, [&](const PatchRows::Piece& band) { runBand(band, whole); });
}

}  // namespace tensorcast
