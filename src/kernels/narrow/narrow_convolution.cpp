#include "kernels/narrow/narrow_convolution.h"

#include "kernels/movement/copy.h"
#include "kernels/products/dense_kernels.h"
#include "kernels/products/packed_filter.h"

namespace tensorcast {

NarrowConvolution::NarrowConvolution(const Context& context, const Window& window, const NarrowWeights& weights,
                                     const Epilogue& epilogue)
    : context_(context),
      layer_{weights, denseKernel(DType::Float32, {1, 1, 1, PanelLayout::kPanelColumns}, context.relaxed), epilogue,
             nullptr, window.outputPixels() <= 2},
      patches_(window, weights.layout()),
      isPointwise_(window.isPointwise()),
      noiseBytes_(weights.layout().paddedColumns() * sizeof(float)) {
  const int64_t elements =
      int64_t{std::min(patches_.rowsAtOnce(), window.outputPixels())} * patches_.stride() + PatchRows::kSlack;
  const int64_t floatBytes = isPointwise_ ? 0 : elements * int64_t{sizeof(float)};
  const int64_t threadBytes = floatBytes + elements * int64_t{sizeof(int16_t)};
  scratch_ = Buffer(noiseBytes_ + threadBytes * context.threads());
  floatBytes_ = floatBytes;
  threadBytes_ = threadBytes;

  constexpr float kRoundingVariance = 1.0F / 12;
  auto* const noise = reinterpret_cast<float*>(scratch_.data());
  for (size_t column = 0; column < weights.layout().paddedColumns(); column += simd::kLanes<float>) {
    const simd::F32 scale = epilogue.scale == nullptr ? simd::splat(1.0F) : simd::load(epilogue.scale + column);
    simd::store(noise + column, simd::load(weights.energies() + column) * scale * scale * kRoundingVariance);
  }
  layer_.noise = noise;
}

void NarrowConvolution::runBand(const PatchRows::Piece& band, const Piece& place) const {
  const PanelLayout& layout = layer_.weights.layout();
  std::byte* const own = scratch_.data() + noiseBytes_ + band.thread * threadBytes_;
  const auto* const in = reinterpret_cast<const float*>(place.in);
  auto* const copies = reinterpret_cast<float*>(own);
  if (!isPointwise_) {
    patches_.gather(copies, band, [in](float* to, size_t offset, size_t count) {
      copyBytes(to, in + offset, count * sizeof(float));
    });
  }
  Band rows(layer_, isPointwise_ ? in + band.first * layout.depth : copies,
            isPointwise_ ? layout.depth : patches_.stride(), band.count, reinterpret_cast<int16_t*>(own + floatBytes_));
  const Band::Target target{reinterpret_cast<float*>(place.out), reinterpret_cast<const float*>(place.addend),
                            place.pixelStride};
  for (size_t index = band.firstStrip; index < band.lastStrip; ++index) {
    const PanelLayout::Strip strip = layout.strip(index);
    rows.run(strip, target.at(band.first - place.first, strip.left));
  }
}

void NarrowConvolution::runPiece(const Piece& piece) const {
  const size_t strips = layer_.weights.layout().strips();
  for (size_t first = piece.first; first < piece.last; first += patches_.rowsAtOnce()) {
    runBand({first, std::min(patches_.rowsAtOnce(), piece.last - first), 0, strips, piece.thread}, piece);
  }
}

void NarrowConvolution::run(std::byte* out, const std::byte* in, const std::byte* addend) const {
  const Piece whole{out, addend, layer_.weights.layout().columns, in, 0, 0, 0};
  patches_.share(context_, [&](const PatchRows::Piece& band) { runBand(band, whole); });
}

}  // namespace tensorcast
