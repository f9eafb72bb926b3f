#pragma once

#include <cstdint>
#include <string_view>

namespace tensorcast {

/// FarmHash's Fingerprint64, by Geoff Pike, which TensorFlow hashes strings into buckets with.
uint64_t fingerprint(std::string_view bytes);

}  // namespace tensorcast
