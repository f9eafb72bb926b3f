#pragma once

#include <cstring>
#include <initializer_list>
#include <optional>

#include "kernels/movement/strided_view.h"
#include "kernels/pipeline/loop.h"

namespace tensorcast {

/// A stream of elements inside a pipeline.
struct Value {
  uint8_t step;
  DType dtype;

  /// The same bits, read as another dtype of the same width.
  Value as(DType other) const { return {step, other}; }
};

/// A pipeline that comes down to one loop over its first two inputs.
struct SingleLoop {
  Loop loop;
  const void* context;
  uint8_t inputs[2];
  bool mayRefuse;

  void run(std::byte* out, size_t outWidth, std::byte* const (&in)[2], size_t inWidth, size_t count) const;
};

/// A chain of flat loops, run tile by tile so that intermediate values stay in the cache. It broadcasts the inputs
/// and pads the last group, so no loop has to. One eager op and a fused chain of them run through the same code.
class Pipeline {
 public:
  static constexpr size_t kMaxSteps = 256;

  Pipeline() {}  // NOLINT(modernize-use-equals-default): the steps must not be zeroed.

  /// Contiguous elements, as many as the output has.
  Value input(DType dtype, const void* data);
  /// A tensor broadcast to the output's shape.
  Value input(const Tensor& tensor, const Shape& outputShape);
  /// A view with as many elements as the output has.
  Value input(DType dtype, const StridedView& view);
  /// One element, repeated.
  Value repeated(DType dtype, const void* element);
  template <class T>
  Value constant(DType dtype, T element) {
    std::byte padded[16] = {};
    std::memcpy(padded, &element, sizeof element);
    return repeated(dtype, padded);
  }
  Value zero(DType dtype) { return constant(dtype, 0); }

  /// Adds a loop. `context` must outlive the run.
  Value apply(Loop loop, DType result, std::initializer_list<Value> inputs, const void* context = nullptr);

  /// Notes that a loop may throw, which it can do only on the calling thread.
  void noteRefusals() { mayRefuse_ = true; }

  /// The data of a value that is an unchanged contiguous input, or null.
  const void* unchangedInput(Value value) const;

  /// For a pipeline that began with two contiguous inputs.
  std::optional<SingleLoop> singleLoop(Value result) const;

  /// Computes `count` elements of `result`. With a null `out`, the last loop is run for its effect alone.
  void run(Value result, void* out, size_t count);

 private:
  enum class Source : uint8_t { Contiguous, Repeated, Periodic, Strided, Computed };

  struct Step {
    Source source;
    uint8_t width;
    uint8_t inputs[3];
    Loop loop;
    /// The input's data, or the loop's context.
    const void* data;
    size_t period;
    std::byte* scratch;
    const std::byte* current;
    std::byte element[16];
    StridedView view;
  };

  Value add(Source source, DType dtype, const void* data);
  /// Such a step gives one value throughout, so it is run once.
  bool hasRepeatedInputs(const Step& step) const;
  void runLoop(const Step& step, std::byte* out, size_t start, size_t count) const;
  void prepare(std::byte* arena, size_t tileSize, size_t count);
  void runTile(std::byte* out, size_t start, size_t count);
  /// The elements [begin, end) of `count`. `begin` is a multiple of the group.
  void runRange(std::byte* out, size_t begin, size_t end, size_t count);

  bool mayRefuse_ = false;
  size_t size_ = 0;
  Step steps_[kMaxSteps];
};

}  // namespace tensorcast
