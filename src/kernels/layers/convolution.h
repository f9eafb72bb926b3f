#pragma once

#include "kernels/layers/patches.h"
#include "kernels/products/epilogue.h"
#include "tensorcast/context.h"

namespace tensorcast {

/// A layer that can be computed a few pixels at a time.
class PixelLayer {
 public:
  /// The output pixels [first, last), counted through all images. `out` and `addend` point at the first of them.
  struct Piece {
    std::byte* out;
    const std::byte* addend;
    size_t pixelStride;
    const std::byte* in;
    size_t first, last;
    size_t thread;
  };
  /// Computes a piece on the calling thread.
  virtual void runPiece(const Piece& piece) const = 0;

 protected:
  ~PixelLayer() = default;
};

/// A convolution with a packed filter. The output and the filter are not empty.
class Convolution final : public PixelLayer {
 public:
  Convolution(const Context& context, const Window& window, const PackedFilter& filter, const Epilogue& epilogue = {});

  /// Computes the whole output, to which `addend` is added unless it is null.
  void run(std::byte* out, const std::byte* in, const std::byte* addend = nullptr) const;
  /// Likewise, into pixels that are spread out.
  void scatter(std::byte* out, const PixelStrides& strides, const std::byte* in) const;

  void runPiece(const Piece& piece) const override;

 private:
  size_t blocks() const { return filter_.sizes().groups * blocksInGroup_; }
  void runBlock(const Piece& piece, size_t block) const;

  const Context& context_;
  Window window_;
  const PackedFilter& filter_;
  Epilogue epilogue_;
  Patches patches_;
  /// A block of the filter's columns stays in the level-2 cache while the pixels go by.
  size_t blockColumns_, blocksInGroup_;
};

}  // namespace tensorcast
