#include "kernels/integer/byte_rows.h"

#include "kernels/integer/byte_dot.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kByteLanes = kLanes<int8_t>;
/// With fewer rows, finding the starts costs more than bytes save.
constexpr size_t kFewestRows = 2 * kTileRows;

}  // namespace

std::optional<ByteRows> ByteRows::ifFaster(const IntegerConvolution& layer) {
  if (layer.input.isWide() || layer.layout.bits != 8 || layer.window.outputPixels() < kFewestRows) return std::nullopt;
  const std::optional<DType> dtype = exactByteType();
  return dtype ? std::optional(ByteRows(layer, *dtype)) : std::nullopt;
}

ByteRows::ByteRows(const IntegerConvolution& layer, DType dtype)
    : layer_(layer),
      codes_{dtype, layer.input.zeroPoint - layer.input.signedOffset() + Codes{dtype}.signedOffset()},
      starts_(int64_t{layer.layout.groups} * layer.layout.paddedColumns() * sizeof(int32_t)) {
  const PanelLayout& layout = layer.layout;
  int16_t lessZeroPoint[PanelLayout::kMostBlockDepth];
  for (size_t k = 0; k < std::size(lessZeroPoint); k += kCodeLanes) {
    store(lessZeroPoint + k, splat(static_cast<int16_t>(-codes_.zeroPoint)));
  }
  for (size_t index = 0; index < layout.strips(); ++index) {
    const PanelLayout::Strip strip = layout.strip(index);
    const int32_t* const bias = layer.biasOf(strip);
    for (size_t top = 0; top < layout.depth; top += layout.blockDepth) {
      multiplyPanels(PanelCodes::Int8, {lessZeroPoint, 1, 0, layer.panels + layout.offsetOf(strip, top), strip.panels(),
                                        layout.pairsAt(top), startsOf(strip), bias, top > 0});
    }
  }
}

int32_t* ByteRows::startsOf(const PanelLayout::Strip& strip) const {
  return reinterpret_cast<int32_t*>(starts_.data()) + strip.group * layer_.layout.paddedColumns() + strip.left;
}

void ByteRows::gather(std::byte* rows, const PatchRows& patches, const PatchRows::Piece& piece,
                      const std::byte* in) const {
  const auto* const codes = reinterpret_cast<const int8_t*>(in);
  const size_t elements = patches.inputElements();
  const auto flip = static_cast<int8_t>(layer_.input.signedOffset() ^ codes_.signedOffset());
  const Vec<int8_t> flips = splat(flip);
  const auto copy = [&](int8_t* to, size_t offset, size_t count) __attribute__((always_inline)) {
    const size_t inVectors = std::min(count, (elements - offset) / kByteLanes * kByteLanes);
    size_t i = 0;
    for (; i < inVectors; i += kByteLanes) store(to + i, load(codes + offset + i) ^ flips);
    for (; i < count; ++i) to[i] = static_cast<int8_t>(codes[offset + i] ^ flip);
  };
  patches.gather(reinterpret_cast<int8_t*>(rows), piece, copy, static_cast<int8_t>(codes_.zeroPoint));
}

void ByteRows::multiply(int32_t* sums, const std::byte* rows, size_t rowCount, const PanelLayout::Strip& strip) const {
  const PanelLayout& layout = layer_.layout;
  for (size_t top = 0; top < layout.depth; top += layout.blockDepth) {
    multiplyBytes({reinterpret_cast<const int8_t*>(rows) + top, rowCount, layout.evenDepth(),
                   layer_.panels + layout.offsetOf(strip, top), strip.panels(), layout.pairsAt(top), sums,
                   startsOf(strip), top > 0});
  }
}

int32_t ByteRows::sumOfRow(const std::byte* rows, size_t index) const {
  const size_t depth = layer_.layout.depth;
  const auto* const row = reinterpret_cast<const int8_t*>(rows) + index * layer_.layout.evenDepth();
  const CodeReader<int8_t> read(codes_);
  I32 parts{};
  size_t k = 0;
  for (; k + kCodeLanes <= depth; k += kCodeLanes) parts += wasm_i32x4_extadd_pairwise_i16x8(read(row + k));
  const I16 rest = read(row + k) & (I16{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int16_t>(depth - k));
  parts += wasm_i32x4_extadd_pairwise_i16x8(rest);
  return parts[0] + parts[1] + parts[2] + parts[3];
}

}  // namespace tensorcast
