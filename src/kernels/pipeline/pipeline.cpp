#include "kernels/pipeline/pipeline.h"

#include "kernels/movement/copy.h"
#include "tensorcast/context.h"
#include "tensorcast/error.h"

namespace tensorcast {
namespace {

/// What the tiles of all steps take together: most of a level-1 cache.
constexpr size_t kWorkingSetBytes = size_t{24} * 1024;
constexpr size_t kSmallestTile = 32;
constexpr size_t kWidestElement = 16;
/// A periodic input takes up to two tiles.
constexpr size_t kArenaBytes = 2 * Pipeline::kMaxSteps * kSmallestTile * kWidestElement;

/// Fewer elements are not worth another thread's time.
constexpr size_t kThreadGrain = 16384;

void copyLoop(const Tile& tile) { copyBytes(tile.out, tile.in[0], tile.count * tile.with<uint8_t>()); }

}  // namespace

void SingleLoop::run(std::byte* out, size_t outWidth, std::byte* const (&in)[2], size_t inWidth, size_t count) const {
  const std::byte* a = in[inputs[0]];
  const std::byte* b = in[inputs[1]];
  const size_t whole = count / kGroup * kGroup;
  const auto runGroups = [&](size_t begin, size_t end, size_t /*thread*/) {
    loop({out + begin * outWidth, {a + begin * inWidth, b + begin * inWidth}, end - begin, begin, context});
  };
  if (whole > kThreadGrain && !mayRefuse) {
    mainContext().parallelFor(whole, kThreadGrain, runGroups);
  } else if (whole > 0) {
    runGroups(0, whole, 0);
  }
  if (whole == count) return;
  const size_t rest = count - whole;
  alignas(16) std::byte padded[3][kGroup * kWidestElement];
  copyBytes(padded[0], a + whole * inWidth, rest * inWidth);
  copyBytes(padded[1], b + whole * inWidth, rest * inWidth);
  loop({padded[2], {padded[0], padded[1]}, rest, whole, context});
  copyBytes(out + whole * outWidth, padded[2], rest * outWidth);
}

Value Pipeline::add(Source source, DType dtype, const void* data) {
  if (size_ == kMaxSteps) fail(ErrorCode::LimitExceeded, "a fused chain has too many steps");
  Step& step = steps_[size_];
  step.source = source;
  step.width = static_cast<uint8_t>(widthOf(dtype));
  step.data = data;
  return {static_cast<uint8_t>(size_++), dtype};
}

Value Pipeline::input(DType dtype, const void* data) { return add(Source::Contiguous, dtype, data); }

Value Pipeline::input(const Tensor& tensor, const Shape& outputShape) {
  const int64_t elements = tensor.shape.elements();
  if (elements == outputShape.elements()) return input(tensor.dtype, tensor.data());
  if (elements == 1) return repeated(tensor.dtype, tensor.data());
  return input(tensor.dtype, StridedView::broadcast(tensor, outputShape));
}

Value Pipeline::input(DType dtype, const StridedView& view) {
  const Value value = add(Source::Strided, dtype, nullptr);
  steps_[value.step].view = view;
  return value;
}

Value Pipeline::repeated(DType dtype, const void* element) {
  const Value value = add(Source::Repeated, dtype, nullptr);
  Step& step = steps_[value.step];
  copyBytes(step.element, element, step.width);
  return value;
}

Value Pipeline::apply(Loop loop, DType result, std::initializer_list<Value> inputs, const void* context) {
  const Value value = add(Source::Computed, result, context);
  Step& step = steps_[value.step];
  step.loop = loop;
  // Inputs that the loop lacks point at its own scratch, so that they are never null.
  for (size_t i = 0; i < 3; ++i) step.inputs[i] = i < inputs.size() ? inputs.begin()[i].step : value.step;
  return value;
}

const void* Pipeline::unchangedInput(Value value) const {
  return steps_[value.step].source == Source::Contiguous ? steps_[value.step].data : nullptr;
}

std::optional<SingleLoop> Pipeline::singleLoop(Value result) const {
  const Step& step = steps_[2];
  if (size_ != 3 || result.step != 2 || step.source != Source::Computed) return std::nullopt;
  // An input that the loop lacks is numbered 2, and is not read.
  const auto input = [&](size_t index) { return static_cast<uint8_t>(step.inputs[index] % 2); };
  return SingleLoop{step.loop, step.data, {input(0), input(1)}, mayRefuse_};
}

bool Pipeline::hasRepeatedInputs(const Step& step) const {
  const auto isRepeated = [&](uint8_t input) { return steps_[input].source == Source::Repeated; };
  return isRepeated(step.inputs[0]) &&
         std::ranges::all_of(step.inputs, [&](uint8_t input) { return isRepeated(input) || &steps_[input] == &step; });
}

void Pipeline::runLoop(const Step& step, std::byte* out, size_t start, size_t count) const {
  const auto in = [&](size_t index) { return steps_[step.inputs[index]].current; };
  step.loop({out, {in(0), in(1), in(2)}, count, start, step.data});
}

void Pipeline::prepare(std::byte* arena, size_t tileSize, size_t count) {
  for (Step* step = steps_; step < steps_ + size_; ++step) {
    step->current = step->scratch = arena;
    arena += tileSize * step->width;
    if (step->source == Source::Repeated) fillElements(step->scratch, step->element, step->width, tileSize);
    if (step->source == Source::Computed && step != steps_ + size_ - 1 && hasRepeatedInputs(*step)) {
      runLoop(*step, step->scratch, 0, tileSize);
      step->source = Source::Repeated;
    }
    if (step->source != Source::Strided) continue;
    step->period = step->view.period();
    if (step->period <= tileSize && tileSize + step->period <= count) {
      // A short pattern is written out once; each tile then starts somewhere in its first repetition.
      step->source = Source::Periodic;
      step->view.read(step->scratch, 0, tileSize + step->period);
      arena += tileSize * step->width;
    }
  }
}

void Pipeline::runTile(std::byte* out, size_t start, size_t count) {
  const bool partialGroup = count < kGroup;
  const Step* const last = steps_ + size_ - 1;
  for (Step* step = steps_; step <= last; ++step) {
    switch (step->source) {
      case Source::Contiguous:
        step->current = static_cast<const std::byte*>(step->data) + start * step->width;
        if (partialGroup) {
          copyBytes(step->scratch, step->current, step->width * count);
          step->current = step->scratch;
        }
        break;
      case Source::Repeated:
        break;
      case Source::Periodic:
        step->current = step->scratch + start % step->period * step->width;
        break;
      case Source::Strided:
        step->current = partialGroup ? nullptr : step->view.contiguous(start, count);
        if (step->current == nullptr) {
          step->view.read(step->scratch, start, count);
          step->current = step->scratch;
        }
        break;
      case Source::Computed: {
        std::byte* destination = step == last && out != nullptr ? out + start * step->width : nullptr;
        const bool direct = destination != nullptr && !partialGroup;
        runLoop(*step, direct ? destination : step->scratch, start, count);
        if (destination != nullptr && partialGroup) copyBytes(destination, step->scratch, step->width * count);
        break;
      }
    }
  }
}

void Pipeline::run(Value result, void* out, size_t count) {
  if (count == 0) return;
  const Step& resultStep = steps_[result.step];
  if (result.step + 1U != size_ || resultStep.source != Source::Computed) {
    apply(copyLoop, result.dtype, {result}, &resultStep.width);
  }
  auto* const bytes = static_cast<std::byte*>(out);
  if (count <= kThreadGrain || mainContext().threads() == 1 || out == nullptr || mayRefuse_) {
    return runRange(bytes, 0, count, count);
  }
  mainContext().parallelFor(count, kThreadGrain, [&](size_t begin, size_t end, size_t /*thread*/) {
    // Steps note where their tiles are, so each range needs its own.
    Pipeline own;
    own.size_ = size_;
    std::copy_n(steps_, size_, own.steps_);
    own.runRange(bytes, begin, end, count);
  });
}

void Pipeline::runRange(std::byte* out, size_t begin, size_t end, size_t count) {
  size_t bytesPerElement = 0;
  size_t scratchSteps = out == nullptr ? 1 : 0;
  for (size_t i = 0; i < size_; ++i) {
    bytesPerElement += steps_[i].width;
    if (steps_[i].source != Source::Contiguous) ++scratchSteps;
  }
  // One loop over contiguous inputs needs scratch for its partial group only.
  const bool tiled = scratchSteps > 1;
  const size_t cacheTile = std::max(kSmallestTile, kWorkingSetBytes / std::max<size_t>(bytesPerElement, 1) / 32 * 32);
  const size_t tileSize = tiled ? std::min(cacheTile, roundUp(count, kGroup)) : kGroup;
  alignas(64) std::byte arena[kArenaBytes];
  prepare(arena, tileSize, count);

  const size_t whole = end / kGroup * kGroup;
  const size_t stride = tiled ? tileSize : whole;
  for (size_t start = begin; start < whole; start += stride) runTile(out, start, std::min(stride, whole - start));
  if (whole < end) runTile(out, whole, end - whole);
}

}  // namespace tensorcast
