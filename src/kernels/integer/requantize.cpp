#include "kernels/integer/requantize.h"

#include "kernels/elementwise/cast.h"
#include "kernels/movement/copy.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Writes eight columns, two rows at a time. `Sum` is int32_t or float.
template <class Code, class Sum>
[[gnu::noinline]] void writeColumns(const CodeRange& range, Code* out, size_t outStride, const Sum* sums,
                                    size_t sumStride, size_t rows, const float* multipliers) {
  const CodeWriter<Code> writer(range);
  const F32 left = load(multipliers);
  const F32 right = load(multipliers + kLanes<float>);
  const auto codesAt = [&](const Sum* row) __attribute__((always_inline)) {
    return writer.round(loadAs<float>(row) * left, loadAs<float>(row + kLanes<float>) * right);
  };
  for (; rows >= 2; rows -= 2) {
    writer.write(out, codesAt(sums), out + outStride, codesAt(sums + sumStride));
    advance(out, 2 * outStride);
    advance(sums, 2 * sumStride);
  }
  if (rows == 0) return;
  const I16 codes = codesAt(sums);
  writer.write(out, codes, out, codes);
}

template <class Code, class Sum>
void writeBlock(const CodeRange& range, const Sum* sums, const Requantizer::Block& block, const float* multipliers) {
  Code* const out = reinterpret_cast<Code*>(block.out);
  size_t left = 0;
  for (; left + kCodeLanes <= block.columns; left += kCodeLanes) {
    writeColumns(range, out + left, block.outStride, sums + left, block.sumStride, block.rows, multipliers + left);
  }
  constexpr size_t kSpareRows = 64;
  Code spare[kSpareRows * kCodeLanes];
  for (size_t top = 0; left < block.columns && top < block.rows; top += kSpareRows) {
    const size_t rows = std::min(kSpareRows, block.rows - top);
    writeColumns(range, spare, kCodeLanes, sums + top * block.sumStride + left, block.sumStride, rows,
                 multipliers + left);
    copyMatrix(out + top * block.outStride + left, spare, sizeof(Code),
               {rows, block.columns - left, kCodeLanes, 1, block.outStride});
  }
}

/// Writes a tensor's entries as `dtype`, or its only one `count` times.
void spread(void* out, DType dtype, const Tensor& terms, size_t count) {
  if (terms.dtype == dtype && terms.size() == count) return copyBytes(out, terms.data(), count * widthOf(dtype));
  convert(out, dtype, terms.data(), terms.dtype, terms.size());
  if (terms.size() < count) fillElements(static_cast<std::byte*>(out) + widthOf(dtype), out, widthOf(dtype), count - 1);
}

}  // namespace

Requantizer::Requantizer(const CodeRange& output, const Tensor& multipliers, const Tensor& bias, size_t channels)
    : output_(output),
      hasWideBias_(bias.dtype == DType::Int64),
      padded_((channels / kCodeLanes + 2) * kCodeLanes),
      terms_(int64_t{padded_} * (sizeof(float) + sizeof(int32_t) + sizeof(double))) {
  std::memset(terms_.data(), 0, terms_.size());
  spread(terms<float>(0), DType::Float32, multipliers, channels);
  if (hasWideBias_) {
    spread(terms<double>(2), DType::Float64, bias, channels);
    return;
  }
  spread(terms<int32_t>(1), DType::Int32, bias, channels);
  for (size_t i = 0; i < channels; i += kLanes<double>) store(terms<double>(2) + i, loadAs<double>(this->bias(i)));
}

void Requantizer::finish(const int32_t* sums, const Block& block) const {
  withCodeType(output_,
               [&]<class Code>(Code) { writeBlock<Code>(output_, sums, block, terms<float>(0) + block.channel); });
}

void Requantizer::finish(const double* sums, int32_t* spare, const Block& block) const {
  const double* const bias = wideBias(block.channel);
  const size_t columns = (block.columns + kCodeLanes - 1) / kCodeLanes * kCodeLanes;
  for (size_t row = 0; row < block.rows * block.sumStride; row += block.sumStride) {
    for (size_t j = 0; j < columns; j += kLanes<float>) {
      store(spare + row + j,
            narrowed(load(sums + row + j) + load(bias + j), load(sums + row + j + 2) + load(bias + j + 2)));
    }
  }
  withCodeType(output_, [&]<class Code>(Code) {
    writeBlock<Code>(output_, reinterpret_cast<const float*>(spare), block, terms<float>(0) + block.channel);
  });
}

void accumulate(double* totals, const int32_t* sums, const Requantizer::Block& block, double weight, bool isFirst) {
  const size_t columns = (block.columns + kCodeLanes - 1) / kCodeLanes * kCodeLanes;
  for (size_t row = 0; row < block.rows * block.sumStride; row += block.sumStride) {
    for (size_t at = row; at < row + columns; at += kLanes<double>) {
      const F64 term = loadAs<double>(sums + at) * weight;
      store(totals + at, isFirst ? term : load(totals + at) + term);
    }
  }
}

}  // namespace tensorcast
