#include "kernels/layers/banded_product.h"

#include <vector>

#include "numeric/simd.h"

namespace tensorcast {
namespace {

using namespace simd;

struct Term {
  size_t offset;
  float weight;
};

void sumTerms(float* out, const float* in, size_t count, const Term* first, const Term* last) {
  size_t i = 0;
  const auto band = [&]<size_t kVectors>() __attribute__((always_inline)) {
    for (; i + kVectors * kLanes<float> <= count; i += kVectors * kLanes<float>) {
      F32 sums[kVectors] = {};
      for (const Term* term = first; term < last; ++term) {
        const float* const from = in + term->offset + i;
        TC_UNROLL for (size_t j = 0; j < kVectors; ++j) sums[j] += load(from + j * kLanes<float>) * term->weight;
      }
      TC_UNROLL for (size_t j = 0; j < kVectors; ++j) store(out + i + j * kLanes<float>, sums[j]);
    }
  };
  band.template operator()<4>();
  band.template operator()<1>();
  for (; i < count; ++i) {
    float sum = 0;
    for (const Term* term = first; term < last; ++term) sum += in[term->offset + i] * term->weight;
    out[i] = sum;
  }
}

}  // namespace

void BandedProduct::run(const Context& context, float* out, const float* in) const {
  std::vector<Term> terms;
  std::vector<size_t> starts{0};
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = 0, at = row * span.length; i < span.length; ++i, ++at) {
      if (reads[at]) terms.push_back({i * span.inner, weights[at]});
    }
    starts.push_back(terms.size());
  }
  const size_t grain = grainFor(uint64_t{span.inner} * terms.size() / rows);
  context.parallelFor(span.outer * rows, grain, [&](size_t begin, size_t end, size_t /*thread*/) {
    for (size_t at = begin; at < end; ++at) {
      sumTerms(out + at * span.inner, in + at / rows * span.length * span.inner, span.inner,
               terms.data() + starts[at % rows], terms.data() + starts[at % rows + 1]);
    }
  });
}

}  // namespace tensorcast
