#include "kernels/signal/wav.h"

#include <algorithm>
#include <cstring>

#include "numeric/simd.h"
#include "tensorcast/error.h"

namespace tensorcast {
namespace {

constexpr size_t kChunkHeader = 8;
constexpr size_t kFormatBytes = 16;
constexpr uint16_t kPcm = 1;
/// This format names the real one further on.
constexpr uint16_t kExtensible = 0xfffe;
constexpr size_t kSubformatAt = 24;

template <class T>
T fieldAt(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

/// The body of the first chunk with that name.
std::string_view chunk(std::string_view chunks, const char* name) {
  while (chunks.size() >= kChunkHeader) {
    const bool wanted = chunks.starts_with(name);
    const size_t size = fieldAt<uint32_t>(chunks, 4);
    chunks.remove_prefix(kChunkHeader);
    if (size > chunks.size()) {
      fail(ErrorCode::InvalidValue, "the WAV file is cut short: a chunk of {} bytes has only {}", size, chunks.size());
    }
    if (wanted) return chunks.substr(0, size);
    chunks.remove_prefix(std::min(size + size % 2, chunks.size()));
  }
  fail(ErrorCode::InvalidValue, "the WAV file has no '{}' chunk", name);
}

}  // namespace

WavFile WavFile::parse(std::string_view bytes) {
  constexpr size_t kHeader = 12;
  if (bytes.size() < kHeader || !bytes.starts_with("RIFF") || std::memcmp(&bytes[8], "WAVE", 4) != 0) {
    fail(ErrorCode::InvalidValue, "the {} bytes are not a WAV file, which begins with RIFF and WAVE", bytes.size());
  }
  bytes.remove_prefix(kHeader);
  const std::string_view format = chunk(bytes, "fmt ");
  if (format.size() < kFormatBytes) fail(ErrorCode::InvalidValue, "the WAV file's format is cut short");
  auto encoding = fieldAt<uint16_t>(format, 0);
  if (encoding == kExtensible && format.size() >= kSubformatAt + 2) encoding = fieldAt<uint16_t>(format, kSubformatAt);
  const size_t channels = fieldAt<uint16_t>(format, 2);
  const auto sampleRate = fieldAt<int32_t>(format, 4);
  const auto bits = fieldAt<uint16_t>(format, 14);
  if (encoding != kPcm || bits != 16) {
    fail(ErrorCode::InvalidValue, "the WAV file has {}-bit samples in format {}; convert it to 16-bit PCM, format 1",
         bits, encoding);
  }
  if (channels == 0 || sampleRate < 0 || fieldAt<uint16_t>(format, 12) != 2 * channels) {
    fail(ErrorCode::InvalidValue, "the WAV file is damaged: it claims {} channels at {} Hz, in frames of {} bytes",
         channels, sampleRate, fieldAt<uint16_t>(format, 12));
  }
  std::string_view samples = chunk(bytes, "data");
  samples.remove_suffix(samples.size() % (2 * channels));
  return {channels, sampleRate, samples};
}

void WavFile::decode(const Tensor& audio) const {
  constexpr float kScale = 0x1p-15F;
  auto* out = audio.data<float>();
  const size_t width = audio.shape[1];
  const size_t count = std::min<size_t>(audio.shape[0], frames()) * width;
  size_t i = 0;
  for (; width == channels && i + 4 <= count; i += 4) {
    const simd::F32 levels = wasm_f32x4_convert_i32x4(wasm_i32x4_load16x4(&samples[2 * i]));
    simd::store(out + i, levels * kScale);
  }
  for (; i < count; ++i) {
    out[i] = kScale * fieldAt<int16_t>(samples, 2 * (i / width * channels + std::min(i % width, channels - 1)));
  }
  std::fill(out + count, out + audio.size(), 0);
}

}  // namespace tensorcast
