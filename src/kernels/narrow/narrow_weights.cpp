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
  const F32 scales[] = {load(span.scales), load(span.scales + kLanes<float>)};
  const std::byte* codes = span.codes;
  for (float *out = span.out, *end = out + span.pairs * 2 * kColumns; out < end; out += 2 * kColumns) {
    const CodePair pair = loadPair(codes, kBits);
    codes += 2 * kColumns * kBits / 8;
    TC_UNROLL for (size_t half = 0; half < 2; ++half) {
      TC_UNROLL for (size_t step = 0; step < 2; ++step) {
        const F32 numbers = decode(as<int32_t>(half == 0 ? pair.left : pair.right), step, half);
        store(out + step * kColumns + half * kLanes<float>, numbers * scales[half]);
      }
    }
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
  constexpr size_t kBits = 8 * sizeof(typename NarrowFloat<kFormat>::Code);
  widenPairs<kBits>(span, [](I32 pairs, size_t step, size_t) __attribute__((always_inline)) {
    return NarrowFloat<kFormat>::decode((bitsOf(pairs) >> (16 * step)) & ((1U << kBits) - 1));
  });
}

void (*widenerOf(DType dtype))(const PanelSpan&) {
  switch (dtype) {
    case DType::Float16:
      return widenFloats<kFloat16Format>;
    case DType::BFloat16:
      return widenFloats<kBFloat16Format>;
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
