#include "kernels/narrow/band.h"

#include "kernels/integer/codes.h"
#include "kernels/movement/copy.h"
#include "kernels/narrow/narrow_rows.h"
#include "kernels/pipeline/loop.h"

namespace tensorcast {
namespace {

using namespace simd;
using Products = Band::Products;
using Target = Band::Target;

constexpr size_t kStride = PanelLayout::kStripColumns;
constexpr size_t kColumns = PanelLayout::kPanelColumns;
/// 70 dB, and 1.5 more because the noise is only an estimate.
constexpr float kLeastSignalToNoise = 1.41e7F;

float sumOfLanes(F32 x) { return (x[0] + x[1]) + (x[2] + x[3]); }

Products movedBy(const Products& products, size_t row, size_t column) {
  const auto moved = [](auto* terms, size_t offset) { return terms == nullptr ? nullptr : terms + offset; };
  const size_t offset = row * kStride + column;
  return {moved(products.sums, offset), moved(products.scales, column), moved(products.totals, offset),
          products.steps + row};
}

/// Adds one block's sums times their columns' scales to the totals, or sets those.
[[gnu::noinline]] void addScaled(float* totals, const int32_t* sums, size_t rows, size_t columns, const float* scales,
                                 bool isFirst) {
  for (size_t row = 0; row < rows * kStride; row += kStride) {
    for (size_t column = 0; column < columns; column += kColumns) {
      TC_UNROLL for (size_t half = 0; half < 2; ++half) {
        const size_t at = column + half * kLanes<float>;
        const F32 term = loadAs<float>(sums + row + at) * load(scales + at);
        store(totals + row + at, isFirst ? term : load(totals + row + at) + term);
      }
    }
  }
}

/// Applies the epilogue to kRows rows of whole panels, and gives the sum of the squares of each row's results.
template <size_t kRows>
[[gnu::noinline]] F32 finishPanels(const Epilogue& epilogue, size_t channel, size_t columns, const Products products,
                                   const Target target) {
  F32 energies[kLanes<float>] = {};
  for (size_t column = 0; column < columns; column += kColumns) {
    Sums<float, kRows, 2> sums;
    const auto each = [&](auto visit) __attribute__((always_inline)) {
      TC_UNROLL for (size_t i = 0; i < kRows; ++i) {
        TC_UNROLL for (size_t j = 0; j < 2; ++j) visit(sums(i, j), i, column + j * kLanes<float>);
      }
    };
    if (products.sums != nullptr) {
      each([&](F32& sum, size_t i, size_t j) {
        sum = loadAs<float>(products.sums + i * kStride + j) * load(products.scales + j);
      });
    }
    if (products.totals != nullptr)
      each([&](F32& sum, size_t i, size_t j) { sum += load(products.totals + i * kStride + j); });
    each([&](F32& sum, size_t i, size_t) { sum *= products.steps[i]; });
    const Target tile = target.at(0, column);
    sums.finish(epilogue, channel + column, tile.out, tile.addend, tile.stride);
    each([&](F32& result, size_t i, size_t) { energies[i] += result * result; });
  }
  transpose(energies);
  return (energies[0] + energies[1]) + (energies[2] + energies[3]);
}

float energyOf(const float* row, size_t count) {
  F32 sums{};
  size_t i = 0;
  for (; i + kLanes<float> <= count; i += kLanes<float>) sums += load(row + i) * load(row + i);
  float energy = sumOfLanes(sums);
  for (; i < count; ++i) energy += row[i] * row[i];
  return energy;
}

/// Likewise for a whole strip. The squares of a last, partial panel may be left out.
template <size_t kRows>
TC_INLINE F32 finishStrip(const Epilogue& epilogue, const PanelLayout::Strip& strip, const Products& products,
                          const Target& target) {
  const size_t whole = strip.columns / kColumns * kColumns;
  F32 energies = finishPanels<kRows>(epilogue, strip.left, whole, products, target);
  if (const size_t rest = strip.columns - whole; rest > 0) {
    float spare[kRows * kColumns] = {};
    const Target tail = target.at(0, whole);
    if (tail.addend != nullptr) copyMatrix(spare, tail.addend, sizeof(float), {kRows, rest, tail.stride, 1, kColumns});
    finishPanels<kRows>(epilogue, strip.left + whole, kColumns, movedBy(products, 0, whole),
                        {spare, tail.addend == nullptr ? nullptr : spare, kColumns});
    copyMatrix(tail.out, spare, sizeof(float), {kRows, rest, kColumns, 1, tail.stride});
  }
  for (size_t i = 0; epilogue.curve != nullptr && i < kRows; ++i) {
    float* const row = target.at(i, 0).out;
    epilogue.curve(row, row, strip.columns);
    energies[i] = energyOf(row, strip.columns);
  }
  return energies;
}

float finishRow(const Epilogue& epilogue, const PanelLayout::Strip& strip, const Products& products,
                const Target& target) {
  return finishStrip<1>(epilogue, strip, products, target)[0];
}

}  // namespace

Band::Band(const Layer& layer, const float* rows, size_t rowStride, size_t count, int16_t* codes)
    : layer_(layer),
      layout_(layer.weights.layout()),
      rows_(rows),
      rowStride_(rowStride),
      count_(count),
      codes_(layer.weights.form().narrowsInput && layout_.depth >= kCodeLanes ? codes : nullptr) {
  if (codes_ != nullptr) narrowRows({rows, count, layout_.depth, rowStride, codes, layout_.evenDepth()}, steps_);
}

void Band::run(const PanelLayout::Strip& strip, const Target& target) {
  size_t redone[kRows];
  size_t count = 0;
  if (codes_ == nullptr) {
    for (; count < count_; ++count) redone[count] = count;
  } else {
    const Products products = multiplyIntegers(strip);
    float energies[kRows];
    size_t row = 0;
    for (; row + kTileRows <= count_; row += kTileRows) {
      store(energies + row,
            finishStrip<kTileRows>(layer_.epilogue, strip, movedBy(products, row, 0), target.at(row, 0)));
    }
    for (; row < count_; ++row)
      energies[row] = finishRow(layer_.epilogue, strip, movedBy(products, row, 0), target.at(row, 0));
    F32 noise{};
    for (size_t j = 0; j < strip.columns; j += kLanes<float>) noise += load(layer_.noise + strip.left + j);
    const float least = sumOfLanes(noise) * kLeastSignalToNoise;
    for (size_t i = 0; i < count_; ++i) {
      if (energies[i] >= least * steps_[i] * steps_[i]) continue;
      if (!isCleanOnceClamped(strip, movedBy(products, i, 0), target.at(i, 0))) redone[count++] = i;
    }
  }
  if (count == 0) return;
  multiplyFloats(strip, {redone, count});
  constexpr float kOne = 1;
  for (size_t i = 0; i < count; ++i) {
    finishRow(layer_.epilogue, strip, {nullptr, nullptr, totals_ + i * kStride, &kOne}, target.at(redone[i], 0));
  }
}

bool Band::isCleanOnceClamped(const PanelLayout::Strip& strip, const Products& products, const Target& target) const {
  // Eight standard deviations.
  constexpr float kSafeVariances = 64;
  const bool clamps = layer_.epilogue.activation == Activation::Clamp;
  float unclamped[kStride] = {};
  if (clamps) {
    Epilogue linear = layer_.epilogue;
    linear.activation = Activation::None;
    finishRow(linear, strip, products, {unclamped, target.addend, 0});
  }
  F32 total{};
  for (size_t j = 0; j < strip.columns; j += kLanes<float>) {
    const F32 noise = load(layer_.noise + strip.left + j) * (*products.steps * *products.steps);
    const F32 value = load(unclamped + j);
    const F32 beyond = clamps ? max(max(layer_.epilogue.low - value, value - layer_.epilogue.high), F32{}) : F32{};
    total += select(beyond * beyond > noise * kSafeVariances, F32{}, noise);
  }
  return energyOf(target.out, strip.columns) >= sumOfLanes(total) * kLeastSignalToNoise;
}

Band::Products Band::multiplyIntegers(const PanelLayout::Strip& strip) {
  const NarrowWeights& weights = layer_.weights;
  for (size_t top = 0;; top += layout_.blockDepth) {
    multiplyPanels(layout_.bits == 4 ? PanelCodes::Int4 : PanelCodes::Int8,
                   {codes_ + top, count_, layout_.evenDepth(), weights.panels() + layout_.offsetOf(strip, top),
                    strip.panels(), layout_.pairsAt(top), sums_, kZeroSums, false});
    if (weights.form().hasZeroPoints) removeZeroPoints(strip, top);
    const float* const scales = weights.scales(top) + strip.left;
    if (top + layout_.blockDepth >= layout_.depth) return {sums_, scales, top == 0 ? nullptr : totals_, steps_};
    addScaled(totals_, sums_, count_, strip.columns, scales, top == 0);
  }
}

void Band::removeZeroPoints(const PanelLayout::Strip& strip, size_t top) {
  I32 zeroPoints[kStride / kLanes<int32_t>];
  const size_t vectors = strip.panels() * kColumns / kLanes<int32_t>;
  for (size_t j = 0; j < vectors; ++j) {
    zeroPoints[j] = wasm_i32x4_trunc_sat_f32x4(load(layer_.weights.zeroPoints(top) + strip.left + j * kLanes<float>));
  }
  for (size_t i = 0; i < count_; ++i) {
    const int32_t rowSum =
        sumOfRow(codes_ + i * layout_.evenDepth() + top, std::min(layout_.blockDepth, layout_.depth - top));
    int32_t* const row = sums_ + i * kStride;
    for (size_t j = 0; j < vectors; ++j)
      store(row + j * kLanes<int32_t>, load(row + j * kLanes<int32_t>) - zeroPoints[j] * rowSum);
  }
}

void Band::multiplyFloats(const PanelLayout::Strip& strip, std::span<const size_t> picked) {
  if (layer_.hasFewRows && kHalves.has(layer_.weights.form().dtype)) {
    for (size_t i = 0; i < picked.size(); ++i)
      layer_.weights.multiplyRow(totals_ + i * kStride, strip, rows_ + picked[i] * rowStride_);
    return;
  }
  // So many fit the level-1 cache, and give a lone row enough sums to work on.
  constexpr size_t kPanels = 3;
  alignas(16) float panels[(kPanels * PanelLayout::kMostBlockDepth + 1) * kColumns];
  const std::byte* table[kRows];
  const Epilogue plain;
  for (size_t top = 0; top < layout_.depth; top += layout_.blockDepth) {
    const size_t depth = std::min(layout_.blockDepth, layout_.depth - top);
    for (size_t i = 0; i < roundUp(picked.size(), kTilePixels); ++i) {
      table[i] = reinterpret_cast<const std::byte*>(rows_ + picked[std::min(i, picked.size() - 1)] * rowStride_ + top);
    }
    for (size_t first = 0; first < strip.panels(); first += kPanels) {
      const size_t count = std::min(kPanels, strip.panels() - first);
      for (size_t i = 0; i < count; ++i) {
        layer_.weights.widenPanel(panels + i * depth * kColumns, strip.left + (first + i) * kColumns, top,
                                  layout_.pairsAt(top));
      }
      auto* const out = reinterpret_cast<std::byte*>(totals_ + first * kColumns);
      layer_.kernel.multiply({table, picked.size(), 1, depth, reinterpret_cast<const std::byte*>(panels),
                              count * kColumns, out, top == 0 ? nullptr : out, kStride, &plain, 0});
    }
  }
}

}  // namespace tensorcast
