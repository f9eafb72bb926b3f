#include "kernels/narrow/narrow_weights.h"

#include "kernels/integer/code_pair.h"
#include "kernels/movement/copy.h"
#include "numeric/narrow_float.h"
#include "tensorcast/shape.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kColumns = PanelLayout::kPanelColumns;

struct PanelSpan {
  float* out;
  const std::byte* codes;
  size_t pairs;
  const float* scales;
  /// Null if there are none.
  const float* zeroPoints;
};

/// decode(pairs, step) gives the numbers of the first (0) or second (1) step of four columns.
template <size_t kBits, class Decode>
TC_INLINE void widenPairs(const PanelSpan& span, Decode decode) {
  // One half at a time leaves registers for the decoder's constants.
  TC_UNROLL for (size_t half = 0; half < 2; ++half) {
    const F32 scales = load(span.scales + half * kLanes<float>);
    const std::byte* codes = span.codes;
    float* out = span.out + half * kLanes<float>;
    for (const float* const end = out + span.pairs * 2 * kColumns; out < end; advance(out, 2 * kColumns)) {
      const CodePair pair = loadPair(codes, kBits);
      advance(codes, 2 * kColumns * kBits / 8);
      TC_UNROLL for (size_t step = 0; step < 2; ++step) {
        store(out + step * kColumns, decode(as<int32_t>(half == 0 ? pair.left : pair.right), step, half) * scales);
      }
    }
  }
}

/// float16 and bfloat16, whose bits need only be moved to make a float32.
class HalfDecoder {
 public:
  /// float16 has three bits less of exponent, and a bias that is 112 less.
  TC_INLINE explicit HalfDecoder(DType dtype)
      : shift_(dtype == DType::Float16 ? 3 : 0),
        mask_(splat(dtype == DType::Float16 ? 0x8fffe000 : 0xffff0000)),
        gain_(dtype == DType::Float16 ? 0x1p112F : 1) {}

  /// The numbers of the first (0) or second (1) step of four columns, over `gain`.
  TC_INLINE F32 operator()(I32 pairs, size_t step) const {
    return as<float>(bitsOf((step == 0 ? pairs << 16 : pairs) >> shift_) & mask_);
  }
  float gain() const { return gain_; }

 private:
  int shift_;
  U32 mask_;
  float gain_;
};

template <DType kDType>
void widenHalves(const PanelSpan& span) {
  const HalfDecoder decode(kDType);
  widenPairs<16>(span, [&](I32 pairs, size_t step, size_t)
                           __attribute__((always_inline)) { return decode(pairs, step) * decode.gain(); });
}

/// Adds the products of one row with one panel to eight totals.
template <DType kDType>
void multiplyHalves(float* totals, const PanelSpan& span, const float* row, size_t depth) {
  const HalfDecoder decode(kDType);
  const F32 gains[] = {load(span.scales) * decode.gain(), load(span.scales + kLanes<float>) * decode.gain()};
  F32 sums[2][2] = {};
  const std::byte* codes = span.codes;
  const auto add = [&](size_t step) __attribute__((always_inline)) {
    const CodePair pair = loadPair(codes, 16);
    sums[step][0] += decode(as<int32_t>(pair.left), step) * gains[0] * row[step];
    sums[step][1] += decode(as<int32_t>(pair.right), step) * gains[1] * row[step];
  };
  for (size_t left = depth / 2; left > 0; --left, advance(codes, sizeof(CodePair)), advance(row, 2)) {
    add(0);
    add(1);
  }
  if (depth % 2 != 0) add(0);
  TC_UNROLL for (size_t half = 0; half < 2; ++half) {
    store(totals + half * kLanes<float>, load(totals + half * kLanes<float>) + (sums[0][half] + sums[1][half]));
  }
}

template <size_t kBits>
void widenIntegers(const PanelSpan& span) {
  F32 zeroPoints[2] = {};
  for (size_t half = 0; half < 2 && span.zeroPoints != nullptr; ++half) {
    zeroPoints[half] = load(span.zeroPoints + half * kLanes<float>);
  }
  widenPairs<kBits>(span, [&](I32 pairs, size_t step, size_t half) __attribute__((always_inline)) {
    return toFloats((step == 0 ? pairs << 16 : pairs) >> 16) - zeroPoints[half];
  });
}

template <const FloatFormat& kFormat>
void widenFloats(const PanelSpan& span) {
  widenPairs<8>(span, [](I32 pairs, size_t step, size_t) __attribute__((always_inline)) {
    return NarrowFloat<kFormat>::decode((bitsOf(pairs) >> (16 * step)) & UINT8_MAX);
  });
}

void (*widenerOf(DType dtype))(const PanelSpan&) {
  switch (dtype) {
    case DType::Float16:
      return widenHalves<DType::Float16>;
    case DType::BFloat16:
      return widenHalves<DType::BFloat16>;
    case DType::Float8E5M2:
      return widenFloats<kE5M2Format>;
    case DType::Float8E4M3FN:
      return widenFloats<kE4M3FNFormat>;
    case DType::Float8E4M3FNUZ:
      return widenFloats<kE4M3FNUZFormat>;
    case DType::Float8E4M3B11FNUZ:
      return widenFloats<kE4M3B11FNUZFormat>;
    case DType::Float8E5M2FNUZ:
      return widenFloats<kE5M2FNUZFormat>;
    case DType::Float4E2M1FN:
      return widenFloats<kE2M1FNFormat>;
    default:
      return kNibbles.has(dtype) ? widenIntegers<4> : widenIntegers<8>;
  }
}

}  // namespace

int64_t NarrowWeights::Form::bytes() const {
  const int64_t rows = int64_t{scaleRows()} * (hasZeroPoints ? 2 : 1) + 1;
  return rows * layout.paddedColumns() * int64_t{sizeof(float)} + layout.bytes();
}

const NarrowWeights* NarrowWeights::in(const Tensor& tensor) {
  const Object* const object = tensor.dtype == DType::Float32 ? tensor.buffer.object() : nullptr;
  return object != nullptr && object->kind == Kind::Weights ? static_cast<const NarrowWeights*>(object) : nullptr;
}

Tensor NarrowWeights::widened(const Tensor& tensor) {
  const NarrowWeights* const weights = in(tensor);
  if (weights == nullptr) return tensor;
  Tensor values = Tensor::allocate(DType::Float32, tensor.shape);
  weights->widen(values.data<float>());
  return values;
}

template <class Visit>
void NarrowWeights::forEachBlock(size_t column, Visit visit) const {
  alignas(16) float block[PanelLayout::kMostBlockDepth * kColumns];
  for (size_t top = 0; top < layout().depth; top += layout().blockDepth) {
    widenPanel(block, column, top, layout().pairsAt(top));
    visit(block, top, std::min(layout().blockDepth, layout().depth - top));
  }
}

void NarrowWeights::pack(const Tensor& codes, const Tensor& scales, const Tensor& zeroPoints) const {
  const size_t columns = layout().columns;
  const size_t rows = form_.scaleRows();
  std::fill(terms(0), terms(termRows()), 0.0F);
  const auto spread = [&](float* out, const Tensor& given) {
    const size_t step = given.size() == 1 ? 0 : 1;
    copyMatrix(out, given.data(), sizeof(float),
               {rows, columns, step * (form_.transposed ? 1 : columns), step * (form_.transposed ? rows : 1),
                layout().paddedColumns()});
  };
  spread(terms(0), scales);
  if (form_.hasZeroPoints) {
    spread(terms(rows), zeroPoints);
    const auto offset = static_cast<float>(PanelLayout::signedOffset(form_.dtype));
    std::for_each(terms(rows), terms(2 * rows), [offset](float& zeroPoint) { zeroPoint -= offset; });
  }
  // Floats are packed as their bits.
  const DType bits = widthOf(form_.dtype) == 2 ? DType::Int16 : DType::Int8;
  layout().pack(reinterpret_cast<std::byte*>(terms(termRows())),
                {codes.data(), isInteger(form_.dtype) ? form_.dtype : bits, form_.transposed ? 1 : columns,
                 form_.transposed ? layout().depth : 1});
  for (size_t column = 0; form_.narrowsInput && column < columns; column += kColumns) {
    F32 sums[2] = {};
    forEachBlock(column, [&](const float* block, size_t, size_t depth) {
      for (const float* row = block; row < block + depth * kColumns; row += kColumns) {
        sums[0] += load(row) * load(row);
        sums[1] += load(row + kLanes<float>) * load(row + kLanes<float>);
      }
    });
    std::memcpy(terms(termRows() - 1) + column, sums, sizeof sums);
  }
}

void NarrowWeights::widenPanel(float* out, size_t column, size_t top, size_t pairs) const {
  const PanelLayout::Strip strip = layout().strip(column / PanelLayout::kStripColumns);
  const size_t blockTop = top / layout().blockDepth * layout().blockDepth;
  const size_t pairsBefore = (column - strip.left) / kColumns * layout().pairsAt(blockTop) + (top - blockTop) / 2;
  widenerOf(form_.dtype)({out, panels() + layout().offsetOf(strip, blockTop) + pairsBefore * layout().pairBytes(),
                          pairs, scales(top) + column, form_.hasZeroPoints ? zeroPoints(top) + column : nullptr});
}

void NarrowWeights::multiplyRow(float* totals, const PanelLayout::Strip& strip, const float* row) const {
  const auto multiply =
      form_.dtype == DType::Float16 ? multiplyHalves<DType::Float16> : multiplyHalves<DType::BFloat16>;
  std::fill_n(totals, strip.panels() * kColumns, 0.0F);
  const std::byte* codes = panels() + layout().offsetOf(strip, 0);
  for (size_t top = 0; top < layout().depth; top += layout().blockDepth) {
    for (size_t column = 0; column < strip.columns; column += kColumns) {
      multiply(totals + column, {.codes = codes, .scales = scales(top) + strip.left + column}, row + top,
               std::min(layout().blockDepth, layout().depth - top));
      codes += layout().pairsAt(top) * layout().pairBytes();
    }
  }
}

void NarrowWeights::widen(float* out) const {
  const size_t columns = layout().columns;
  for (size_t column = 0; column < columns; column += kColumns) {
    const size_t count = std::min(kColumns, columns - column);
    forEachBlock(column, [&](const float* block, size_t top, size_t depth) {
      if (form_.transposed) {
        copyMatrix(out + column * layout().depth + top, block, sizeof(float),
                   {count, depth, 1, kColumns, layout().depth});
      } else {
        copyMatrix(out + top * columns + column, block, sizeof(float), {depth, count, kColumns, 1, columns});
      }
    });
  }
}

void NarrowWeights::widenRow(float* out, size_t row) const {
  if (form_.transposed) {
    forEachBlock(row / kColumns * kColumns, [&](const float* block, size_t top, size_t depth) {
      for (size_t k = 0; k < depth; ++k) out[top + k] = block[k * kColumns + row % kColumns];
    });
    return;
  }
  for (size_t column = 0; column < layout().columns; column += kColumns) {
    float pair[2 * kColumns];
    widenPanel(pair, column, row / 2 * 2, 1);
    copyBytes(out + column, pair + row % 2 * kColumns, std::min(kColumns, layout().columns - column) * sizeof(float));
  }
}

}  // namespace tensorcast
