#pragma once

#include <string_view>

#include "tensorcast/tensor.h"

namespace tensorcast {

/// A WAV file of 16-bit PCM, which is the kind that TensorFlow reads.
struct WavFile {
  size_t channels;
  int32_t sampleRate;
  /// Interleaved, and a whole number of frames.
  std::string_view samples;

  /// Refuses any other file, saying what it is.
  static WavFile parse(std::string_view bytes);

  size_t frames() const { return samples.size() / (2 * channels); }

  /// Fills float32 [frames, channels]. Frames past the end are silent, and channels past the last repeat it.
  void decode(const Tensor& audio) const;
};

}  // namespace tensorcast
