#include "kernels/layers/patches.h"

#include <cstring>
#include <utility>

#include "kernels/movement/copy.h"
#include "kernels/pipeline/loop.h"
#include "kernels/products/product_kernel.h"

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

void Patches::locatePixel(const std::byte** starts, const std::byte* image, int32_t y, int32_t x,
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

void Patches::locateClearTile(const std::byte** starts, const std::byte* corner) const {
  static_assert(sizeof(void*) * kTilePixels == sizeof(simd::U32));
  const size_t rowBytes = window_.y.dilation * pixelBytes_ * window_.x.input;
  const size_t runStep = window_.x.dilation * pixelBytes_;
  const size_t runsInRow = tapsInRun_ == 1 ? window_.x.taps : 1;
  simd::U32 row = simd::U32{0, 1, 2, 3} * static_cast<uint32_t>(window_.x.stride * pixelBytes_) +
                  static_cast<uint32_t>(reinterpret_cast<uintptr_t>(corner));
  for (int32_t i = window_.y.taps; i > 0; --i, row += static_cast<uint32_t>(rowBytes)) {
    for (size_t j = 0; j < runsInRow; ++j, starts += kTilePixels)
      simd::store(static_cast<void*>(starts), row + static_cast<uint32_t>(j * runStep));
  }
}

size_t Patches::locateWindows(const std::byte** table, const std::byte* in, size_t first, size_t count,
                              std::byte* spare) const {
  const WindowAxis down = window_.y;
  const WindowAxis across = window_.x;
  const size_t rowBytes = across.input * pixelBytes_;
  const std::byte* const spareEnd = spare + spareBytes_;
  const size_t mostCopied = tapsInRun_ == 1 ? 0 : kTilePixels * runs_ * runBytes_;
  auto x = static_cast<int32_t>(first % across.output);
  auto y = static_cast<int32_t>(first / across.output % down.output);
  const std::byte* image = in + first / across.output / down.output * down.input * rowBytes;
  const auto moveOn = [&](int32_t pixels) {
    x += pixels;
    if (x < across.output) return;
    x = 0;
    if (++y < down.output) return;
    y = 0;
    image += down.input * rowBytes;
  };
  constexpr auto kTile = static_cast<int32_t>(kTilePixels);
  for (size_t pixel = 0; pixel < count; pixel += kTilePixels, table += kTilePixels * runs_) {
    const int32_t top = down.origin(y);
    const int32_t left = across.origin(x);
    if ((top | left) >= 0 && top <= down.input - down.span() && x <= across.output - kTile &&
        across.origin(x + kTile - 1) <= across.input - across.span()) {
      locateClearTile(table, image + top * rowBytes + left * pixelBytes_);
      moveOn(kTile);
      continue;
    }
    if (std::cmp_less(spareEnd - spare, mostCopied)) return pixel;
    for (size_t i = 0; i < std::min(kTilePixels, count - pixel); ++i, moveOn(1)) {
      locatePixel(table + i, image, y, x, spare);
    }
  }
  return count;
}

Patches::Table Patches::locate(const std::byte* in, size_t group, size_t first, size_t last, size_t thread) const {
  std::byte* const own = scratch_.data() + runBytes_ + thread * (tableBytes_ + spareBytes_);
  auto* const table = reinterpret_cast<const std::byte**>(own);
  size_t count = std::min(last - first, mostPixels_);
  in += group * groupBytes_;
  if (window_.isPointwise()) {
    const size_t step = pixelBytes_;
    for (size_t pixel = 0; pixel < count; ++pixel) table[pixel] = in + (first + pixel) * step;
  } else {
    count = locateWindows(table, in, first, count, own + tableBytes_);
  }
  const std::byte** const lastTile = table + count / kTilePixels * kTilePixels * runs_;
  for (size_t i = count % kTilePixels; i % kTilePixels != 0; ++i) {
    for (size_t run = 0; run < runs_; ++run) lastTile[run * kTilePixels + i] = lastTile[run * kTilePixels];
  }
  return {table, count};
}

}  // namespace tensorcast
