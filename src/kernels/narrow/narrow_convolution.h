#pragma once

#include "kernels/integer/patch_rows.h"
#include "kernels/layers/convolution.h"
#include "kernels/narrow/narrow_weights.h"

namespace tensorcast {

/// A float32 convolution of one group, whose filter stays narrow. With integer weights, each pixel's patch is narrowed
/// to 16 bits for an integer product. Where that would come within 70 dB of its results, and with float weights, a few
/// panels at a time are widened for the float32 kernel instead. The output is not empty, and is not the addend.
class NarrowConvolution final : public PixelLayer {
 public:
  NarrowConvolution(const Context& context, const Window& window, const NarrowWeights& weights,
                    const Epilogue& epilogue);

  void run(std::byte* out, const std::byte* in, const std::byte* addend) const;
  void runPiece(const Piece& piece) const override;

 private:
  class Band;

  void runBand(const PatchRows::Piece& band, const Piece& place) const;

  const Context& context_;
  const NarrowWeights& weights_;
  const ProductKernel& kernel_;
  Epilogue epilogue_;
  PatchRows patches_;
  bool isPointwise_;
  size_t floatBytes_, threadBytes_;
  /// The noise that rounding a patch to whole steps puts in each strip's results, and then each thread's rows.
  Buffer scratch_;
};

}  // namespace tensorcast
