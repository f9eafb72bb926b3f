#include "kernels/layers/block.h"

#include <cstring>

#include "kernels/pipeline/loop.h"
#include "kernels/products/product_kernel.h"

namespace tensorcast {
namespace {

/// What the two bands take together.
constexpr size_t kBandBytes = size_t{96} * 1024;
/// Each band reads the filters again, which takes this many pixels to pay for.
constexpr size_t kLeastPixels = 128;

/// The rows [top, bottom) of one image that the expansion has made for the depthwise step.
class ExpandedRows {
 public:
  ExpandedRows(const Block& block, std::byte* rows, const std::byte* in, size_t thread)
      : block_(block), rows_(rows), in_(in), thread_(thread) {}

  /// Keeps the rows that it has already, and computes the rest.
  const std::byte* hold(size_t image, int32_t top, int32_t bottom) {
    const Window& window = block_.depthwise.window;
    const size_t length = window.x.input;
    const size_t rowBytes = length * block_.depthwise.channels * sizeof(float);
    const size_t first = image * window.y.input + top;
    const size_t last = first + (bottom - top);
    const size_t kept = first < last_ ? last_ - first : 0;
    if (kept > 0) std::memmove(rows_, rows_ + (first - first_) * rowBytes, kept * rowBytes);
    block_.expansion->runPiece({rows_ + kept * rowBytes, nullptr, block_.depthwise.channels, in_,
                                (first + kept) * length, last * length, thread_});
    first_ = first;
    last_ = last;
    return rows_;
  }

 private:
  const Block& block_;
  std::byte* rows_;
  const std::byte* in_;
  size_t thread_;
  /// Counted through all images.
  size_t first_ = 0, last_ = 0;
};

}  // namespace

void Block::run(const Context& context, std::byte* out, const std::byte* in, const std::byte* addend) const {
  const WindowAxis& y = depthwise.window.y;
  const size_t length = depthwise.window.x.output;
  const size_t pixelBytes = depthwise.channels * sizeof(float);
  const int64_t inRow = int64_t{depthwise.window.x.input} * pixelBytes;
  const int64_t middleRow = projection == nullptr ? 0 : int64_t{length} * pixelBytes;
  const int64_t perRow = middleRow + (expansion == nullptr ? 0 : inRow * std::min(y.stride, y.input));
  size_t rows = std::max<size_t>(kBandBytes / perRow, (kLeastPixels + length - 1) / length);
  if (length % kTilePixels != 0) rows = roundUp(rows, kTilePixels);
  const auto band = static_cast<int32_t>(std::min<size_t>(rows, y.output));
  const int64_t expandedBytes = expansion == nullptr ? 0 : inRow * std::min(y.input, (band - 1) * y.stride + y.span());
  const Buffer scratch((expandedBytes + band * middleRow) * context.threads());
  const size_t outRow = length * outputChannels * sizeof(float);

  // Each range expands the rows around it again, so there is only one for each thread.
  const size_t grain = (depthwise.window.outputRows() + context.threads() - 1) / context.threads();
  context.parallelFor(depthwise.window.outputRows(), grain, [&](size_t begin, size_t end, size_t thread) {
    std::byte* const middle = scratch.data() + thread * (scratch.size() / context.threads());
    ExpandedRows expanded(*this, middle + band * middleRow, in, thread);
    while (begin < end) {
      const size_t image = begin / y.output;
      const auto first = static_cast<int32_t>(begin % y.output);
      const int32_t count = std::min(band, static_cast<int32_t>(std::min<size_t>(end - begin, y.output - first)));
      const int32_t top = expansion == nullptr ? 0 : std::clamp(y.origin(first), 0, y.input);
      const int32_t bottom = std::clamp(y.origin(first + count - 1) + y.span(), top, y.input);
      const std::byte* const source =
          expansion == nullptr ? in + image * y.input * inRow : expanded.hold(image, top, bottom);
      const auto addendAt = [&](size_t row) { return addend == nullptr ? nullptr : addend + row * outRow; };
      for (int32_t i = 0; i < count; ++i) {
        depthwise.runRow({projection == nullptr ? out + (begin + i) * outRow : middle + i * middleRow,
                          projection == nullptr ? addendAt(begin + i) : nullptr, depthwise.channels, source, top,
                          first + i});
      }
      if (projection != nullptr) {
        projection->runPiece(
            {out + begin * outRow, addendAt(begin), outputChannels, middle, 0, count * length, thread});
      }
      begin += count;
    }
  });
}

}  // namespace tensorcast
