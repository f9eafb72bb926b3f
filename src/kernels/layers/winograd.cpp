#include "kernels/layers/winograd.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "kernels/pipeline/loop.h"
#include "kernels/products/dense_kernels.h"
#include "kernels/products/dense_packing.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kStep = kLanes<float>;
constexpr size_t kPanelColumns = kPanelBytes / sizeof(float);
/// A square of outputs reads 4 by 4 inputs, and has a product for each.
constexpr size_t kSide = 4;
constexpr size_t kPlanes = kSide * kSide;
/// The filter is transformed again for each chunk of squares, a panel at a time, so that it is never kept in that form.
constexpr size_t kMostSquares = 64;
/// Between planes, so that they fall in different cache sets.
constexpr size_t kGap = 16;
/// An output is a sum of transformed products. If it is less than this share of the largest, too many of its bits have
/// cancelled, and it is computed directly. That happens beside a huge input, and by chance to one in a thousand.
constexpr float kLeastShare = 0x1p-12F;

size_t halves(int32_t size) { return (size + 1) / 2; }

/// Each plane is a matrix product of its own, of the transformed inputs and the transformed filter.
class Chunk {
 public:
  Chunk(const Winograd& layer, size_t capacity, float* scratch)
      : layer_(layer),
        depth_(layer.filter.sizes().depth),
        inputPlane_(capacity * depth_ + kGap),
        filterPlane_(depth_ * kPanelColumns + kGap),
        productPlane_(capacity * kPanelColumns + kGap),
        zeros_(scratch),
        inputs_(zeros_ + depth_),
        filter_(inputs_ + kPlanes * inputPlane_),
        products_(filter_ + kPlanes * filterPlane_) {}

  static uint64_t floatsFor(uint64_t capacity, uint64_t depth) {
    return depth + kPlanes * (capacity * depth + (depth + capacity) * kPanelColumns + 3 * kGap);
  }

  void takeInputs(const float* in, size_t first, size_t count) {
    const auto& [batch, y, x] = layer_.window;
    std::memset(zeros_, 0, depth_ * sizeof(float));
    in_ = in;
    count_ = count;
    for (size_t i = 0; i < count; ++i) {
      const size_t row = (first + i) / halves(x.output);
      const Corner corner = corners_[i] = {row / halves(y.output), static_cast<int32_t>(row % halves(y.output) * 2),
                                           static_cast<int32_t>((first + i) % halves(x.output) * 2)};
      const float* pixels[kPlanes];
      for (int32_t at = 0; at < int32_t{kPlanes}; ++at)
        pixels[at] = pixelAt(corner, at / int32_t{kSide}, at % int32_t{kSide});
      for (size_t k = 0; k < depth_; k += kStep) transformInput(inputs_ + i * depth_ + k, pixels, k);
    }
  }

  void runPanel(float* out, const float* addend, size_t column) const {
    const auto* const panel = reinterpret_cast<const float*>(layer_.filter.panel(0, column));
    for (size_t at = 0; at < depth_ * kPanelColumns; at += kStep) transformFilter(filter_ + at, panel + at);
    constexpr Epilogue kNone;
    const std::byte* table[kMostSquares];
    for (size_t plane = 0; plane < kPlanes; ++plane) {
      const float* const inputs = inputs_ + plane * inputPlane_;
      for (size_t i = 0; i < count_; ++i) table[i] = reinterpret_cast<const std::byte*>(inputs + i * depth_);
      layer_.filter.kernel().multiply(
          {table, count_, 1, depth_, reinterpret_cast<std::byte*>(filter_ + plane * filterPlane_), kPanelColumns,
           reinterpret_cast<std::byte*>(products_ + plane * productPlane_), nullptr, kPanelColumns, &kNone, 0});
    }
    for (size_t at = 0; at < count_ * kPanelColumns; at += kStep) {
      writeSquare(out, addend, corners_[at / kPanelColumns], column + at % kPanelColumns, products_ + at);
    }
  }

 private:
  struct Corner {
    size_t image;
    int32_t y, x;
  };

  /// The channels of one of the inputs that a square reads.
  TC_INLINE const float* pixelAt(Corner corner, int32_t row, int32_t column) const {
    const auto& [batch, y, x] = layer_.window;
    const size_t down = y.origin(corner.y) + row;
    const size_t across = x.origin(corner.x) + column;
    const bool inside = std::cmp_less(down, y.input) && std::cmp_less(across, x.input);
    return inside ? in_ + ((corner.image * y.input + down) * x.input + across) * depth_ : zeros_;
  }

  /// A vector of channels of the output at `corner`, from its own 3 by 3 inputs.
  [[gnu::noinline]] F32 sumDirectly(Corner corner, size_t channel) const {
    const size_t inPanel = channel % kPanelColumns;
    const float* weights = reinterpret_cast<const float*>(layer_.filter.panel(0, channel - inPanel)) + inPanel;
    F32 sums[kStep] = {};
    for (int32_t tap = 0; tap < 9; ++tap) {
      const float* const pixel = pixelAt(corner, tap / 3, tap % 3);
      for (size_t k = 0; k < depth_; k += kStep, weights += kStep * kPanelColumns) {
        TC_UNROLL for (size_t i = 0; i < kStep; ++i) sums[i] += splat(pixel[k + i]) * load(weights + i * kPanelColumns);
      }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  TC_INLINE void transformInput(float* out, const float* const* pixels, size_t k) const {
    // Row i of the transform adds or subtracts these two rows of the input.
    constexpr size_t kRows[kSide][2] = {{0, 2}, {1, 2}, {2, 1}, {1, 3}};
    TC_UNROLL for (size_t i = 0; i < kSide; ++i) {
      F32 d[kSide];
      TC_UNROLL for (size_t j = 0; j < kSide; ++j) {
        const F32 a = load(pixels[kRows[i][0] * kSide + j] + k);
        const F32 b = load(pixels[kRows[i][1] * kSide + j] + k);
        d[j] = i == 1 ? a + b : a - b;
      }
      storeRow(out + i * kSide * inputPlane_, inputPlane_, d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]);
    }
  }

  /// The halves of this transform are left to `writeSquare`, which has fewer values to apply them to.
  TC_INLINE void transformFilter(float* out, const float* taps) const {
    const size_t tapSize = depth_ * kPanelColumns;
    F32 g[kSide][3];
    TC_UNROLL for (size_t j = 0; j < 3; ++j) {
      g[0][j] = load(taps + j * tapSize);
      g[3][j] = load(taps + (6 + j) * tapSize);
      const F32 middle = load(taps + (3 + j) * tapSize);
      g[1][j] = g[0][j] + g[3][j] + middle;
      g[2][j] = g[0][j] + g[3][j] - middle;
    }
    TC_UNROLL for (size_t i = 0; i < kSide; ++i) {
      const F32 ends = g[i][0] + g[i][2];
      storeRow(out + i * kSide * filterPlane_, filterPlane_, g[i][0], ends + g[i][1], ends - g[i][1], g[i][2]);
    }
  }

  static TC_INLINE void storeRow(float* out, size_t plane, F32 a, F32 b, F32 c, F32 d) {
    store(out, a);
    store(out + plane, b);
    store(out + 2 * plane, c);
    store(out + 3 * plane, d);
  }

  TC_INLINE void writeSquare(float* out, const float* addend, Corner corner, size_t channel,
                             const float* products) const {
    const auto first = [](const F32* m) { return m[0] + (m[1] + m[2]) * 0.5F; };
    const auto second = [](const F32* m) { return (m[1] - m[2]) * 0.5F - m[3]; };
    F32 columns[2][kSide];
    F32 largest{};
    TC_UNROLL for (size_t i = 0; i < kSide; ++i) {
      F32 row[kSide];
      TC_UNROLL for (size_t j = 0; j < kSide; ++j) {
        row[j] = load(products + (i * kSide + j) * productPlane_);
        // It takes two products to cancel, and an output reads only one corner.
        if (i % 3 != 0 || j % 3 != 0) largest = max(largest, abs(row[j]));
      }
      columns[0][i] = first(row);
      columns[1][i] = second(row);
    }
    const F32 least = largest * kLeastShare;
    const auto& [batch, y, x] = layer_.window;
    const size_t channels = layer_.filter.sizes().columns;
    const auto finish = [&](auto& sums, Corner place) __attribute__((always_inline)) {
      const size_t offset = ((place.image * y.output + place.y) * x.output + place.x) * channels + channel;
      sums.finish(layer_.epilogue, channel, out + offset, addend == nullptr ? nullptr : addend + offset, channels);
    };
    const auto isSound = [&](F32 sum) { return (abs(sum) >= least) & (abs(sum) < INFINITY); };
    TC_UNROLL for (int32_t row = 0; row < 2; ++row) {
      if (corner.y + row == y.output) return;
      Sums<float, 2, 1> pair;
      TC_UNROLL for (size_t i = 0; i < 2; ++i) pair(i, 0) = row == 0 ? first(columns[i]) : second(columns[i]);
      if (corner.x + 1 < x.output && wasm_i32x4_all_true(isSound(pair(0, 0)) & isSound(pair(1, 0)))) {
        finish(pair, {corner.image, corner.y + row, corner.x});
        continue;
      }
      for (int32_t i = 0; i < 2 && corner.x + i < x.output; ++i) {
        const Corner place{corner.image, corner.y + row, corner.x + i};
        const F32 sum = i == 0 ? pair(0, 0) : pair(1, 0);
        Sums<float, 1, 1> single;
        single(0, 0) = wasm_i32x4_all_true(isSound(sum)) ? sum : sumDirectly(place, channel);
        finish(single, place);
      }
    }
  }

  const Winograd& layer_;
  size_t depth_, inputPlane_, filterPlane_, productPlane_;
  float *zeros_, *inputs_, *filter_, *products_;
  const float* in_ = nullptr;
  size_t count_ = 0;
  Corner corners_[kMostSquares];
};

}  // namespace

bool Winograd::pays() const {
  constexpr size_t kLeastChannels = 16;
  constexpr int32_t kLeastSide = 6;
  const auto fits = [](const WindowAxis& axis) {
    return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1 && axis.output >= kLeastSide;
  };
  const FilterSizes& sizes = filter.sizes();
  return filter.kernel().pack == packDense && fits(window.y) && fits(window.x) && sizes.groups == 1 &&
         sizes.depth % kStep == 0 && sizes.columns % kPanelColumns == 0 &&
         std::min(sizes.depth, sizes.columns) >= kLeastChannels;
}

void Winograd::run(const Context& context, std::byte* out, const std::byte* in, const std::byte* addend) const {
  const size_t squares = window.batch * halves(window.y.output) * halves(window.x.output);
  const size_t chunks = (squares + kMostSquares - 1) / kMostSquares;
  const size_t capacity = roundUp((squares + chunks - 1) / chunks, kTilePixels);
  const size_t panels = filter.sizes().columns / kPanelColumns;
  const uint64_t floats = Chunk::floatsFor(capacity, filter.sizes().depth);
  const Buffer scratch(static_cast<int64_t>(floats * sizeof(float) * context.threads()));
  // A range transforms the inputs of each chunk that it touches, so it should have several panels.
  const size_t grain = std::min<size_t>(panels, 8);
  context.parallelFor(
      (squares + capacity - 1) / capacity * panels, grain, [&](size_t begin, size_t end, size_t thread) {
        Chunk chunk(*this, capacity, reinterpret_cast<float*>(scratch.data()) + thread * floats);
        for (size_t at = begin; at < end; ++at) {
          const size_t first = at / panels * capacity;
          if (at == begin || at % panels == 0) {
            chunk.takeInputs(reinterpret_cast<const float*>(in), first, std::min(capacity, squares - first));
          }
          chunk.runPanel(reinterpret_cast<float*>(out), reinterpret_cast<const float*>(addend),
                         at % panels * kPanelColumns);
        }
      });
}

}  // namespace tensorcast
