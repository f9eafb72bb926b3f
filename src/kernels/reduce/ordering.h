#pragma once

#include <span>
#include <vector>

#include "tensorcast/tensor.h"

namespace tensorcast {

/// A uint64 for each real number, in the same order. The two zeros are equal, and NaN is kNanKey.
Tensor orderKeys(const Tensor& x);
inline constexpr uint64_t kNanKey = UINT64_MAX;

/// Finds the greatest keys of a row. Of equal ones, the earlier comes first.
class Ranker {
 public:
  /// Writes the positions of the `count` greatest, in order. `flip` is XORed with each key; all ones gives the least.
  void rank(int64_t* positions, size_t count, std::span<const uint64_t> keys, uint64_t flip);

 private:
  struct Item {
    uint64_t key;
    uint32_t position;
  };

  /// Sorts the first `count` items, and keeps the order of equal ones.
  void sort(size_t count);

  std::vector<Item> items_, spare_;
};

}  // namespace tensorcast
