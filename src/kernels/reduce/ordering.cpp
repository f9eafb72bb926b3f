#include "kernels/reduce/ordering.h"

#include <algorithm>

#include "kernels/elementwise/cast.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr uint64_t kSign = uint64_t{1} << 63;

struct FloatKey {
  TC_INLINE U64 operator()(U64 bits) const {
    // Adding 0 turns -0 into 0.
    const F64 x = as<double>(bits) + 0;
    const U64 negative = as<uint64_t>(x < 0);
    return (bitsOf(x) ^ (negative | kSign)) | as<uint64_t>(x != x);  // NOLINT(misc-redundant-expression)
  }
};

struct SignedKey {
  TC_INLINE U64 operator()(U64 bits) const { return bits ^ kSign; }
};

}  // namespace

Tensor orderKeys(const Tensor& x) {
  if (x.dtype == DType::UInt64) return x;
  const bool isFloat = info(x.dtype).kind == Kind::Float;
  Tensor keys = Tensor::allocate(DType::UInt64, x.shape);
  Pipeline pipeline;
  const Value wide = cast(pipeline, pipeline.input(x.dtype, x.data()), isFloat ? DType::Float64 : DType::Int64);
  const Loop loop = isFloat ? unaryLoop<uint64_t, FloatKey> : unaryLoop<uint64_t, SignedKey>;
  pipeline.run(pipeline.apply(loop, DType::UInt64, {wide}), keys.data(), keys.size());
  return keys;
}

void Ranker::sort(size_t count) {
  for (size_t run = 1; run < count; run *= 2) {
    for (size_t start = 0; start < count; start += 2 * run) {
      const Item* left = &items_[start];
      const Item* const middle = items_.data() + std::min(start + run, count);
      const Item* const end = items_.data() + std::min(start + 2 * run, count);
      Item* out = &spare_[start];
      for (const Item* right = middle; left < middle || right < end;) {
        *out++ = right == end || (left < middle && left->key >= right->key) ? *left++ : *right++;
      }
    }
    items_.swap(spare_);
  }
}

void Ranker::rank(int64_t* positions, size_t count, std::span<const uint64_t> keys, uint64_t flip) {
  // Candidates gather until there is no room. Then only the best stay, and set the bar for later ones.
  const size_t room = std::min(keys.size(), 2 * std::min(count, keys.size() / 2 + 1) + 16);
  if (items_.size() != room) items_ = spare_ = std::vector<Item>(room);
  size_t held = 0;
  bool hasBar = false;
  uint64_t bar = 0;
  for (uint32_t position = 0; position < keys.size(); ++position) {
    const uint64_t key = keys[position] ^ flip;
    if (hasBar && key <= bar) continue;
    if (held == room) {
      sort(held);
      held = count;
      bar = items_[count - 1].key;
      hasBar = true;
    }
    items_[held++] = {key, position};
  }
  sort(held);
  for (size_t i = 0; i < count; ++i) positions[i] = items_[i].position;
}

}  // namespace tensorcast
