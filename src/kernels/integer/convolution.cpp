#include "kernels/integer/convolution.h"

#include "kernels/integer/byte_rows.h"
#include "kernels/integer/patch_rows.h"
#include "kernels/movement/copy.h"
#include "kernels/pipeline/loop.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kSumStride = PanelLayout::kStripColumns;
/// So many products of two differences of bytes fit an int32.
constexpr size_t kMostNarrowDepth = INT32_MAX / (UINT8_MAX * UINT8_MAX);

template <class Code>
[[gnu::noinline]] void gatherCodes(int16_t* rows, const PatchRows& patches, const PatchRows::Piece& piece,
                                   const Codes& codes, const Code* in) {
  const CodeReader<Code> read(codes);
  const Code* const end = in + patches.inputElements();
  patches.gather(rows, piece, [&](int16_t* to, size_t offset, size_t count) __attribute__((always_inline)) {
    const Code* from = in + offset;
    for (; count > 2 * kCodeLanes;
         count -= 2 * kCodeLanes, advance(from, 2 * kCodeLanes), advance(to, 2 * kCodeLanes)) {
      store(to, read(from));
      store(to + kCodeLanes, read(from + kCodeLanes));
    }
    store(to, read(from, end));
    if (count > kCodeLanes) store(to + kCodeLanes, read(from + kCodeLanes, end));
  });
}

/// One thread's work on a convolution.
class StripMultiplier {
 public:
  static bool needsDoubles(const IntegerConvolution& layer) {
    if (layer.requantizer == nullptr) return false;
    return layer.input.isWide() || layer.layout.bits == 16 || layer.requantizer->hasWideBias() ||
           layer.layout.depth > kMostNarrowDepth;
  }

  /// The rows are int16, or as `bytes` has them if there is that.
  StripMultiplier(const IntegerConvolution& layer, const ByteRows* bytes, const std::byte* rows, size_t rowCount)
      : layer_(layer), bytes_(bytes), rows_(rows), rowCount_(rowCount) {}

  /// `out` is the output of the first row.
  void run(std::byte* out, const PanelLayout::Strip& strip) {
    const PanelLayout& layout = layer_.layout;
    const Requantizer* const requantizer = layer_.requantizer;
    const size_t channel = strip.group * layout.columns + strip.left;
    const size_t width = requantizer == nullptr ? sizeof(int32_t) : widthOf(requantizer->output().dtype);
    const Requantizer::Block block{rowCount_, strip.columns,        kSumStride, layout.groups * layout.columns,
                                   channel,   out + channel * width};
    if (needsDoubles(layer_)) return runInDoubles(strip, block);
    if (bytes_ != nullptr) {
      bytes_->multiply(sums_, rows_, rowCount_, strip);
    } else {
      for (size_t top = 0; top < layout.depth; top += layout.blockDepth)
        multiply(wholeCodes(), strip, top, layer_.biasOf(strip), top > 0);
    }
    removeZeroPoint(strip, 0, layout.depth);
    if (requantizer != nullptr) return requantizer->finish(sums_, block);
    copyMatrix(block.out, sums_, width, {block.rows, block.columns, kSumStride, 1, block.outStride});
  }

 private:
  const int16_t* wideRow(size_t index) const {
    return reinterpret_cast<const int16_t*>(rows_) + index * layer_.layout.evenDepth();
  }

  PanelCodes wholeCodes() const {
    if (layer_.layout.bits == 16) return PanelCodes::Int16;
    return layer_.layout.bits == 8 ? PanelCodes::Int8 : PanelCodes::Int4;
  }

  void multiply(PanelCodes codes, const PanelLayout::Strip& strip, size_t top, const int32_t* start = kZeroSums,
                bool continues = false) {
    const PanelLayout& layout = layer_.layout;
    multiplyPanels(codes, {wideRow(0) + top, rowCount_, layout.evenDepth(), layer_.panels + layout.offsetOf(strip, top),
                           strip.panels(), layout.pairsAt(top), sums_, start, continues});
  }

  /// Makes the sums over the depths [top, bottom) those of the filter's differences from its zero point.
  void removeZeroPoint(const PanelLayout::Strip& strip, size_t top, size_t bottom) {
    if (layer_.filterZeroPoint == 0) return;
    for (size_t i = 0; i < rowCount_; ++i) {
      const auto rowSum = static_cast<uint32_t>(bytes_ != nullptr ? bytes_->sumOfRow(rows_, i)
                                                                  : sumOfRow(wideRow(i) + top, bottom - top));
      const U32 excess = splat(rowSum * static_cast<uint32_t>(layer_.filterZeroPoint));
      int32_t* const row = sums_ + i * kSumStride;
      for (size_t j = 0; j < strip.columns; j += kLanes<int32_t>) store(row + j, bitsOf(load(row + j)) - excess);
    }
  }

  /// For sums that may not fit an int32. Those of each block do, and doubles hold their total exactly.
  void runInDoubles(const PanelLayout::Strip& strip, const Requantizer::Block& block) {
    const PanelLayout& layout = layer_.layout;
    alignas(16) double totals[PatchRows::kMostRows * kSumStride];
    for (size_t top = 0; top < layout.depth; top += layout.blockDepth) {
      multiply(layout.bits == 16 ? PanelCodes::LowBytes : wholeCodes(), strip, top);
      removeZeroPoint(strip, top, std::min(layout.depth, top + layout.blockDepth));
      accumulate(totals, sums_, block, 1, top == 0);
      if (layout.bits != 16) continue;
      multiply(PanelCodes::HighBytes, strip, top);
      accumulate(totals, sums_, block, UINT8_MAX + 1, false);
    }
    layer_.requantizer->finish(totals, sums_, block);
  }

  const IntegerConvolution& layer_;
  const ByteRows* bytes_;
  const std::byte* rows_;
  size_t rowCount_;
  alignas(16) int32_t sums_[PatchRows::kMostRows * kSumStride];
};

}  // namespace

const int32_t* IntegerConvolution::biasOf(const PanelLayout::Strip& strip) const {
  return requantizer == nullptr ? kZeroSums : requantizer->bias(strip.group * layout.columns + strip.left);
}

void IntegerConvolution::run(const Context& context, std::byte* out, const std::byte* in) const {
  const PatchRows patches(window, layout);
  const size_t rowsAtOnce = std::min(patches.rowsAtOnce(), window.outputPixels());
  const int64_t threadBytes = (int64_t{rowsAtOnce} * patches.stride() + PatchRows::kSlack) * sizeof(int16_t);
  const Buffer scratch(threadBytes * context.threads());
  const size_t width = requantizer == nullptr ? sizeof(int32_t) : widthOf(requantizer->output().dtype);
  const std::optional<ByteRows> bytes = StripMultiplier::needsDoubles(*this) ? std::nullopt : ByteRows::ifFaster(*this);
  patches.share(context, [&](const PatchRows::Piece& piece) {
    std::byte* const rows = scratch.data() + piece.thread * threadBytes;
    if (bytes) {
      bytes->gather(rows, patches, piece, in);
    } else {
      withCodeType(input, [&]<class Code>(Code) {
        gatherCodes(reinterpret_cast<int16_t*>(rows), patches, piece, input, reinterpret_cast<const Code*>(in));
      });
    }
    StripMultiplier multiplier(*this, bytes ? &*bytes : nullptr, rows, piece.count);
    for (size_t strip = piece.firstStrip; strip < piece.lastStrip; ++strip) {
      multiplier.run(out + piece.first * layout.groups * layout.columns * width, layout.strip(strip));
    }
  });
}

}  // namespace tensorcast
