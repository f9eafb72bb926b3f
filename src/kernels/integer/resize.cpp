#include "kernels/integer/resize.h"

namespace tensorcast {
namespace {

using namespace simd;

TC_INLINE F32 interpolate(F32 a, F32 b, F32 fraction) { return a + (b - a) * fraction; }

/// Blends two lines of the input into floats, which run on to a whole vector of codes.
template <class Code>
void blendLines(float* out, const Codes& codes, const Code* image, const Code* end, size_t length, const Blend& blend) {
  const CodeReader<Code> read(codes);
  const F32 fraction = splat(blend.weights[1]);
  const Code* const above = image + blend.sources[0] * length;
  const Code* const below = image + blend.sources[1] * length;
  for (size_t i = 0; i < length; i += kCodeLanes) {
    const I16 a = read(above + i, end);
    const I16 b = read(below + i, end);
    store(out + i, interpolate(toFloats(extended<0>(a)), toFloats(extended<0>(b)), fraction));
    store(out + i + kLanes<float>, interpolate(toFloats(extended<1>(a)), toFloats(extended<1>(b)), fraction));
  }
}

template <class Code>
void blendPixels(Code* out, const Codes& codes, const float* line, const Blends& across, size_t pixels,
                 size_t channels) {
  const CodeWriter<Code> writer(CodeRange::whole(codes));
  const Code* const end = out + pixels * channels;
  for (size_t x = 0; x < pixels; ++x, out += channels) {
    const F32 fraction = splat(across[x].weights[1]);
    const float* const left = line + across[x].sources[0] * channels;
    const float* const right = line + across[x].sources[1] * channels;
    const auto four = [&](size_t i) __attribute__((always_inline)) {
      return interpolate(load(left + i), load(right + i), fraction);
    };
    // What spills into the next pixel is written over.
    for (size_t i = 0; i < channels; i += kCodeLanes) {
      writer.writeSome(out + i, writer.round(four(i), four(i + kLanes<float>)), end - (out + i));
    }
  }
}

}  // namespace

void resizeCodes(const Context& context, const Resizing& resizing, DType dtype, std::byte* out, const std::byte* in) {
  const Blends down(resizing, resizing.inHeight, resizing.outHeight);
  const Blends across(resizing, resizing.inWidth, resizing.outWidth);
  const size_t inLine = resizing.inWidth * resizing.channels;
  const size_t outLine = resizing.outWidth * resizing.channels;
  const Buffer lines((int64_t{inLine} + kCodeLanes) * sizeof(float) * context.threads());
  std::memset(lines.data(), 0, lines.size());
  const Codes codes{dtype};
  context.parallelFor(resizing.batch * resizing.outHeight, grainFor(outLine),
                      [&](size_t begin, size_t end, size_t thread) {
                        float* const line = reinterpret_cast<float*>(lines.data()) + thread * (inLine + kCodeLanes);
                        withCodeType(codes, [&]<class Code>(Code) {
                          const auto* const images = reinterpret_cast<const Code*>(in);
                          const size_t imageSize = resizing.inHeight * inLine;
                          for (size_t row = begin; row < end; ++row) {
                            blendLines(line, codes, images + row / resizing.outHeight * imageSize,
                                       images + resizing.batch * imageSize, inLine, down[row % resizing.outHeight]);
                            blendPixels(reinterpret_cast<Code*>(out) + row * outLine, codes, line, across,
                                        resizing.outWidth, resizing.channels);
                          }
                        });
                      });
}

}  // namespace tensorcast
