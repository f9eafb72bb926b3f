#include "kernels/layers/patches.h"

#include <cstring>

#include "kernels/layers/tiles.h"
#include "kernels/movement/copy.h"
#include "kernels/pipeline/loop.h"

namespace tensorcast {
namespace {

/// Joining taps that are this long would save less than the copies at the edges cost.
constexpr size_t kLongRun = 32;

}  // namespace

Patches::Patches(const Window& window, const FilterSizes& filter, size_t elementBytes, size_t threads)
    : window_(window),
      pixelBytes_(filter.inputChannels() * elementBytes),
      groupBytes_(filter.depth * elementBytes),
      tapsInRun_(filter.groups == 1 && window.x.dilation == 1 && filter.depth < kLongRun ? window.x.taps : 1),
      runs_(window.taps() / tapsInRun_),
      runLength_(tapsInRun_ * filter.depth),
      runBytes_(runLength_ * elementBytes) {
  constexpr size_t kTableEntries = 1024;
  constexpr int64_t kLeastSpare = 4096;
  mostPixels_ = std::clamp(kTableEntries / runs_ / kTilePixels * kTilePixels, kTilePixels, kMostPixels);
  const int64_t table = int64_t{mostPixels_} * runs_ * sizeof(void*);
  const int64_t spare = tapsInRun_ == 1 ? 0 : int64_t{kTilePixels} * runs_ * runBytes_ + kLeastSpare;
  scratch_ = Buffer(runBytes_ + (table + spare) * threads);
  tableBytes_ = table;
  spareBytes_ = spare;
  std::memset(scratch_.data(), 0, runBytes_);
}

void Patches::locateAtEdge(const std::byte** starts, const std::byte* image, int32_t y, int32_t x,
                           std::byte*& spare) const {
  const TapRange rows = window_.y.inside(y);
  const TapRange columns = window_.x.inside(x);
  const auto step = static_cast<int32_t>(tapsInRun_);
  for (int32_t i = 0; i < window_.y.taps; ++i) {
    for (int32_t j = 0; j < window_.x.taps; j += step, starts += kTilePixels) {
      const TapRange taps{std::max(j, columns.first), std::min(j + step, columns.last)};
      *starts = scratch_.data();
      if (i < rows.first || i >= rows.last || taps.size() <= 0) continue;
      const size_t row = window_.y.origin(y) + i * window_.y.dilation;
      *starts = image + (row * window_.x.input + window_.x.origin(x) + taps.first * window_.x.dilation) * pixelBytes_;
      if (taps.size() == step) continue;
      copyBytes(spare, scratch_.data(), runBytes_);
      copyBytes(spare + taps.first * pixelBytes_, *starts, taps.size() * pixelBytes_);
      *starts = spare;
      spare += runBytes_;
    }
  }
}

Patches::Table Patches::locate(const std::byte* in, size_t group, size_t first, size_t last, size_t thread) const {
  std::byte* const own = scratch_.data() + runBytes_ + thread * (tableBytes_ + spareBytes_);
  auto* const table = reinterpret_cast<const std::byte**>(own);
  const auto slot = [table, runs = runs_](size_t pixel) {
    return table + pixel / kTilePixels * kTilePixels * runs + pixel % kTilePixels;
  };
  size_t count = std::min(last - first, mostPixels_);
  in += group * groupBytes_;
  if (window_.isPointwise()) {
    const size_t step = pixelBytes_;
    for (size_t pixel = 0; pixel < count; ++pixel) table[pixel] = in + (first + pixel) * step;
  } else {
    const WindowAxis down = window_.y;
    const WindowAxis across = window_.x;
    const size_t rowBytes = across.input * pixelBytes_;
    const size_t runsInRow = across.taps / tapsInRun_;
    std::byte* spare = own + tableBytes_;
    const std::byte* const spareEnd = spare + spareBytes_;
    const size_t mostCopied = tapsInRun_ == 1 ? 0 : kTilePixels * runs_ * runBytes_;
    auto x = static_cast<int32_t>(first % across.output);
    auto y = static_cast<int32_t>(first / across.output % down.output);
    const std::byte* image = in + first / across.output / down.output * down.input * rowBytes;
    for (size_t pixel = 0; pixel < count; ++pixel) {
      if (pixel % kTilePixels == 0 && static_cast<size_t>(spareEnd - spare) < mostCopied) {
        count = pixel;
        break;
      }
      const std::byte** starts = slot(pixel);
      const int32_t top = down.origin(y);
      const int32_t left = across.origin(x);
      if ((top | left) < 0 || top > down.input - down.span() || left > across.input - across.span()) {
        locateAtEdge(starts, image, y, x, spare);
      } else {
        const size_t corner = top * rowBytes + left * pixelBytes_;
        for (int32_t i = 0; i < down.taps; ++i) {
          for (size_t j = 0; j < runsInRow; ++j, starts += kTilePixels) {
            *starts = image + corner + i * down.dilation * rowBytes + j * across.dilation * pixelBytes_;
          }
        }
      }
      if (++x < across.output) continue;
      x = 0;
      if (++y < down.output) continue;
      y = 0;
      image += down.input * rowBytes;
    }
  }
  for (size_t pixel = count; pixel % kTilePixels != 0; ++pixel) {
    for (size_t run = 0; run < runs_; ++run) slot(pixel)[run * kTilePixels] = slot(count - 1)[run * kTilePixels];
  }
  return {table, count};
}

}  // namespace tensorcast
