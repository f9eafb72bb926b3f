#include "core/key_index.h"

#include <functional>

namespace tensorcast {

size_t KeyIndex::bucketOf(std::string_view key) const {
  const size_t mask = buckets_.size() - 1;
  size_t bucket = std::hash<std::string_view>{}(key)&mask;
  while (buckets_[bucket] != 0 && keys_[buckets_[bucket] - 1] != key) bucket = (bucket + 1) & mask;
  return bucket;
}

size_t KeyIndex::find(std::string_view key) const { return size_t{buckets_[bucketOf(key)]} - 1; }

size_t KeyIndex::add(std::string_view key) {
  const size_t bucket = bucketOf(key);
  if (buckets_[bucket] != 0) return buckets_[bucket] - 1;
  keys_.push_back(key);
  buckets_[bucket] = keys_.size();
  if (2 * keys_.size() > buckets_.size()) {
    buckets_ = std::vector<uint32_t>(4 * buckets_.size());
    for (size_t number = 0; number < keys_.size(); ++number) buckets_[bucketOf(keys_[number])] = number + 1;
  }
  return keys_.size() - 1;
}

}  // namespace tensorcast
