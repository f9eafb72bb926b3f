#include "kernels/layers/convolution.h"

#include <cstring>
#include <numeric>

#include "kernels/movement/copy.h"
#include "kernels/pipeline/loop.h"

namespace tensorcast {
namespace {

constexpr size_t kBlockBytes = size_t{192} * 1024;
/// The columns of the widest float32 tile.
constexpr size_t kBlockUnit = 24;

/// For columns that do not fill the kernel's unit: computes whole units elsewhere, and keeps the columns that exist.
void multiplyNarrow(const ProductKernel& kernel, TileProduct product) {
  const size_t width = widthOf(kernel.output);
  const size_t paddedColumns = roundUp(product.columns, kernel.columnUnit);
  alignas(16) std::byte padded[Patches::kMostPixels * kMostPanelResultBytes];
  std::byte* const out = product.out;
  const MatrixCopy gather{product.pixels, product.columns, product.outStride, 1, paddedColumns};
  if (product.addend != nullptr) {
    std::memset(padded, 0, product.pixels * paddedColumns * width);
    copyMatrix(padded, product.addend, width, gather);
    product.addend = padded;
  }
  product.out = padded;
  product.columns = product.outStride = paddedColumns;
  kernel.multiply(product);
  copyMatrix(out, padded, width, {gather.rows, gather.columns, paddedColumns, 1, gather.rowStride});
}

}  // namespace

Convolution::Convolution(const Context& context, const Window& window, const PackedFilter& filter,
                         const Epilogue& epilogue)
    : context_(context),
      window_(window),
      filter_(filter),
      epilogue_(epilogue),
      patches_(window, filter.sizes(), widthOf(filter.kernel().input), context.threads()) {
  const size_t panel = filter.kernel().panelColumns;
  const size_t unit = std::lcm(kBlockUnit, panel);
  blockColumns_ = std::max<size_t>(kBlockBytes / filter.panelBytes() * panel / unit, 1) * unit;
  blocksInGroup_ = (filter.sizes().columns + blockColumns_ - 1) / blockColumns_;
}

void Convolution::runBlock(const Piece& piece, size_t block) const {
  const ProductKernel& kernel = filter_.kernel();
  const size_t width = widthOf(kernel.output);
  const size_t group = block / blocksInGroup_;
  const size_t left = block % blocksInGroup_ * blockColumns_;
  const size_t right = std::min(left + blockColumns_, filter_.sizes().columns);
  // The columns that are written in place, and then the panel that has the rest.
  const size_t direct = right % kernel.columnUnit == 0 ? right : right - right % kernel.panelColumns;
  for (size_t first = piece.first; first < piece.last;) {
    const Patches::Table table = patches_.locate(piece.in, group, first, piece.last, piece.thread);
    const auto productOf = [&](size_t from, size_t to) {
      const size_t channel = group * filter_.sizes().columns + from;
      const size_t offset = ((first - piece.first) * piece.pixelStride + channel) * width;
      return TileProduct{.table = table.starts,
                         .pixels = table.pixels,
                         .runs = patches_.runs(),
                         .runLength = patches_.runLength(),
                         .panels = filter_.panel(group, from),
                         .columns = to - from,
                         .out = piece.out + offset,
                         .addend = piece.addend == nullptr ? nullptr : piece.addend + offset,
                         .outStride = piece.pixelStride,
                         .epilogue = &epilogue_,
                         .channel = channel};
    };
    if (left < direct) kernel.multiply(productOf(left, direct));
    if (direct < right) multiplyNarrow(kernel, productOf(direct, right));
    for (size_t i = 0; epilogue_.curve != nullptr && i < table.pixels; ++i) {
      float* const row = reinterpret_cast<float*>(productOf(left, right).out) + i * piece.pixelStride;
      epilogue_.curve(row, row, right - left);
    }
    first += table.pixels;
  }
}

void Convolution::runPiece(const Piece& piece) const {
  for (size_t block = 0; block < blocks(); ++block) runBlock(piece, block);
}

void Convolution::run(std::byte* out, const std::byte* in, const std::byte* addend) const {
  const FilterSizes& sizes = filter_.sizes();
  const size_t pixels = window_.outputPixels();
  const size_t tiles = (pixels + kTilePixels - 1) / kTilePixels;
  const size_t grain = grainFor(uint64_t{kTilePixels} * sizes.products() * std::min(blockColumns_, sizes.columns));
  // With so few pixels, reading the filter is all the work.
  const bool backward = tiles == 1 && filter_.turnAround();
  context_.parallelFor(blocks() * tiles, grain, [&](size_t begin, size_t end, size_t thread) {
    const size_t mirror = begin + end - 1;
    while (begin < end) {
      const size_t count = std::min(end - begin, tiles - begin % tiles);
      const size_t first = begin % tiles * kTilePixels;
      const size_t offset = first * sizes.outputChannels() * widthOf(filter_.kernel().output);
      runBlock({out + offset, addend == nullptr ? nullptr : addend + offset, sizes.outputChannels(), in, first,
                std::min(pixels, first + count * kTilePixels), thread},
               backward ? mirror - begin : begin / tiles);
      begin += count;
    }
  });
}

void Convolution::scatter(std::byte* out, const PixelStrides& strides, const std::byte* in) const {
  if (strides.image == PixelStrides::dense(window_, filter_.sizes().outputChannels()).image) return run(out, in);
  const size_t length = window_.x.output;
  const size_t rows = window_.outputRows();
  const size_t grain = grainFor(uint64_t{length} * filter_.sizes().products() * filter_.sizes().columns);
  context_.parallelFor(blocks() * rows, grain, [&](size_t begin, size_t end, size_t thread) {
    for (; begin < end; ++begin) {
      const size_t row = begin % rows;
      std::byte* to = out + strides.rowOffset(row, window_.y.output) * widthOf(filter_.kernel().output);
      runBlock({to, nullptr, strides.pixel, in, row * length, (row + 1) * length, thread}, begin / rows);
    }
  });
}

}  // namespace tensorcast
