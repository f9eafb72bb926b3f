#pragma once

#include "kernels/layers/convolution.h"
#include "kernels/narrow/band.h"

namespace tensorcast {

/// A float32 convolution of one group, whose filter stays narrow. With integer weights, each pixel's patch is narrowed
/// to 16 bits for an integer product. Where the noise of that would come within 70 dB of the pixel's results, and with
/// float weights, a few panels at a time are widened instead. The output is not empty, and is not the addend.
class NarrowConvolution final : public PixelLayer {
 public:
  NarrowConvolution(const Context& context, const Window& window, const NarrowWeights& weights,
                    const Epilogue& epilogue);

  void run(std::byte* out, const std::byte* in, const std::byte* addend) const;
  void runPiece(const Piece& piece) const override;

 private:
  void runBand(const PatchRows::Piece& band, const Piece& place) const;

  const Context& context_;
  Band::Layer layer_;
  PatchRows patches_;
  bool isPointwise_;
  size_t noiseBytes_, floatBytes_, threadBytes_;
  /// The layer's noise, and then for each thread its patches and their codes.
  Buffer scratch_;
};

}  // namespace tensorcast
