#pragma once

#include "kernels/integer/panels.h"
#include "kernels/integer/products.h"
#include "kernels/layers/window.h"
#include "numeric/simd.h"
#include "tensorcast/context.h"

namespace tensorcast {

/// A convolution as a matrix product: each output pixel has a row, which is a copy of the input under its window.
class PatchRows {
 public:
  /// Copies may run this many elements past what they were asked for.
  static constexpr size_t kSlack = 8;
  static constexpr size_t kMostRows = 64;

  PatchRows(const Window& window, const PanelLayout& layout)
      : window_(window), layout_(layout), depth_(layout.depth / window.taps()), channels_(depth_ * layout.groups) {
    constexpr size_t kMostElements = size_t{64} * 1024;
    rowsAtOnce_ = std::clamp(kMostElements / stride() / kTileRows * kTileRows, kTileRows, kMostRows);
  }

  /// How far apart rows are. An odd row has one more element, which may hold anything.
  size_t stride() const { return layout_.evenDepth(); }
  size_t rowsAtOnce() const { return rowsAtOnce_; }
  size_t inputElements() const { return window_.inputPixels() * channels_; }

  /// Some rows, and the strips [firstStrip, lastStrip), which are all of one group.
  struct Piece {
    size_t first, count;
    size_t firstStrip, lastStrip;
    size_t thread;
  };

  /// Calls visit(piece) for pieces that cover the product, on all threads.
  template <class Visit>
  void share(const Context& context, const Visit& visit) const {
    const size_t pixels = window_.outputPixels();
    const size_t strips = layout_.strips();
    const size_t inGroup = layout_.stripsInGroup();
    const uint64_t work = uint64_t{std::min(pixels, rowsAtOnce_)} * layout_.depth * layout_.strip(0).columns;
    const size_t bands = (pixels + rowsAtOnce_ - 1) / rowsAtOnce_;
    // Threads that share a band each copy its rows, so bands stay whole where there are enough of them.
    constexpr size_t kEnoughBands = 4;
    const size_t unit = bands >= kEnoughBands * context.threads() ? strips : 1;
    context.parallelFor(bands * strips / unit, grainFor(work * unit), [&](size_t begin, size_t end, size_t thread) {
      for (size_t at = begin * unit; at < end * unit;) {
        const size_t first = at / strips * rowsAtOnce_;
        const size_t count = std::min(end * unit - at, inGroup - at % inGroup);
        visit(Piece{first, std::min(rowsAtOnce_, pixels - first), at % strips, at % strips + count, thread});
        at += count;
      }
    });
  }

  /// Fills the rows of a piece, by copy(to, offset in the input, count) and with `zero` for the padding.
  template <class Element, class Copy>
  TC_INLINE void gather(Element* rows, const Piece& piece, const Copy& copy, Element zero = 0) const {
    const size_t groupOffset = piece.firstStrip / layout_.stripsInGroup() * depth_;
    if (window_.isPointwise()) {
      const size_t together = layout_.groups == 1 && depth_ == stride() ? piece.count : 1;
      for (size_t i = 0; i < piece.count; i += together) {
        copy(rows + i * stride(), (piece.first + i) * channels_ + groupOffset, together * depth_);
      }
      return;
    }
    const WindowAxis across = window_.x;
    for (size_t pixel = piece.first, last = pixel + piece.count; pixel < last;) {
      const size_t line = pixel / across.output;
      const size_t count = std::min(last, (line + 1) * across.output) - pixel;
      const size_t image = line / window_.y.output * window_.y.input * across.input * channels_;
      gatherLine(rows + (pixel - piece.first) * stride(), image + groupOffset,
                 static_cast<int32_t>(line % window_.y.output), static_cast<int32_t>(pixel % across.output),
                 static_cast<int32_t>(count), copy, simd::splat(zero));
      pixel += count;
    }
  }

 private:
  template <class Element>
  static TC_INLINE void clear(Element* to, size_t count, simd::Vec<Element> zeros) {
    for (size_t i = 0; i < count; i += simd::kLanes<Element>) simd::store(to + i, zeros);
  }

  /// The rows of `count` output pixels from (x, y) on, which are in one line.
  template <class Element, class Copy>
  TC_INLINE void gatherLine(Element* row, size_t image, int32_t y, int32_t x, int32_t count, const Copy& copy,
                            simd::Vec<Element> zeros) const {
    const WindowAxis down = window_.y;
    const WindowAxis across = window_.x;
    const size_t depth = depth_;
    const size_t tapRow = across.taps * depth;
    const TapRange lines = down.inside(y);
    const size_t lineStep = down.dilation * across.input * channels_;
    const size_t tapStep = across.dilation * channels_;
    const size_t top = image + down.origin(y) * across.input * channels_ + lines.first * lineStep;
    for (const int32_t end = x + count; x < end; ++x, row += stride()) {
      const int32_t left = across.origin(x);
      const bool isClear = left >= 0 && left <= across.input - across.span();
      const TapRange taps = isClear ? TapRange{0, across.taps} : across.inside(x);
      const size_t inside = taps.size() * depth;
      const size_t run = tapStep == depth ? inside : depth;
      size_t from = top + left * channels_ + taps.first * tapStep;
      Element* filled = row;
      for (int32_t line = lines.first; line < lines.last; ++line, from += lineStep) {
        Element* const to = row + line * tapRow + taps.first * depth;
        clear(filled, to - filled, zeros);
        for (size_t done = 0, at = from; done < inside; done += run, at += tapStep) copy(to + done, at, run);
        filled = to + inside;
      }
      clear(filled, row + layout_.depth - filled, zeros);
    }
  }

  Window window_;
  PanelLayout layout_;
  /// The input channels of one group, and of all.
  size_t depth_, channels_;
  size_t rowsAtOnce_;
};

}  // namespace tensorcast
