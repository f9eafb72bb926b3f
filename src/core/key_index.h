#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tensorcast {

/// Numbers distinct runs of bytes in the order that they are first seen. The bytes must outlive it.
class KeyIndex {
 public:
  static constexpr size_t kAbsent = SIZE_MAX;

  /// The key's number, which is the former `size()` if it is new.
  size_t add(std::string_view key);
  size_t find(std::string_view key) const;
  size_t size() const { return keys_.size(); }

 private:
  /// The bucket that holds the key, or the empty one where it would go.
  size_t bucketOf(std::string_view key) const;

  std::vector<std::string_view> keys_;
  /// One more than a key's number, or 0. At most half are in use.
  std::vector<uint32_t> buckets_ = std::vector<uint32_t>(16);
};

}  // namespace tensorcast
