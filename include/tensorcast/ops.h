#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tensorcast/attributes.h"
#include "tensorcast/context.h"
#include "tensorcast/error.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

class Pipeline;
struct Value;

/// Where a stateful random op is in its Philox stream.
struct RandomState {
  uint64_t key = 0;
  uint64_t stream = 0;
  uint64_t blocksUsed = 0;
};

/// The attributes of a stateful random op in a graph. Without a key, it takes the session's.
inline constexpr Attribute<int64_t> kRandomKey{"key"};
inline constexpr Attribute<int64_t> kRandomStream{"stream"};

/// The arguments of one use of an op. Each op's entry in src/ops says what its inputs and attributes are.
struct Call {
  std::span<const Tensor* const> inputs;
  /// The dtype asked for, for ops that take one.
  DType target = DType::Invalid;
  Attributes attributes = {};
  RandomState* random = nullptr;
  /// Whether a graph is being built, when shapes and values may be unknown in whole or in part.
  bool building = false;
  const Context& context = mainContext();

  template <class T>
  T get(const Attribute<T>& attribute) const {
    return attributes.get(attribute);
  }
  bool hasInput(size_t index) const { return index < inputs.size(); }
  const Tensor& operator[](size_t index) const { return *inputs[index]; }
  DType dtype() const { return inputs[0]->dtype; }
};

/// How an op's result dtype follows from its operands', and why.
struct TypeRule {
  /// Either argument is Invalid where the op has none or none was given.
  DType (*result)(DType operands, DType target);
  void (*reason)(Message&, DType operands, DType target);
};

/// The operands of a variadic op: every input, or all but a last one such as an axis.
inline constexpr uint8_t kAllInputs = UINT8_MAX;
inline constexpr uint8_t kAllButLastInput = UINT8_MAX - 1;

/// What an op does with its operands' elements. One that only moves or compares them serves strings with the kernel
/// that it has for uint64, and one that moves them passes on the known entries of a shape.
enum class Elements : uint8_t { Computed, Moved, Compared };

using Results = std::vector<Tensor>;

/// One op. It has `shape` or `outputs`, and one of `kernel`, `compute` and `lower`. With none of those three, the
/// result is a view that shares the first input's buffer.
struct OpDef {
  const char* name;
  /// How many leading inputs are operands, whose dtypes decide the result's. Shapes, seeds and indices follow them.
  uint8_t operands;
  /// How many of those are conditions, which are bool. They come first; the rest share one dtype.
  uint8_t conditions = 0;
  /// The dtypes that operands may have.
  DTypeSet accepts;
  /// The dtypes that may be asked for; empty if the op takes none.
  DTypeSet targets = {};
  std::span<const AttributeDef* const> attributes = {};
  const TypeRule* type;
  /// The shape of the only result. It runs before the kernel too, so it is the place for checks.
  Shape (*shape)(const Call&) = nullptr;
  /// The dtypes and shapes of several results. The list arrives holding a scalar of the dtype that `type` gave.
  void (*outputs)(const Call&, Results& types) = nullptr;
  /// Fills the only result, which is allocated already and is not empty.
  void (*kernel)(const Call&, const Tensor& result) = nullptr;
  /// Fills any number of results, which may be empty. It allocates those whose shapes the rule left unknown.
  void (*compute)(const Call&, Results& results) = nullptr;
  /// For elementwise ops: adds the op's loops to a pipeline, given one value per input.
  Value (*lower)(Pipeline&, const Value* inputs, DType result) = nullptr;
  /// For ops that describe their input: the int64 entry at `index` that its type tells, or kUnknownEntry.
  int64_t (*describe)(const Tensor& input, int index) = nullptr;
  Elements elements = Elements::Computed;
  /// Draws from `call.random`, so it gives another result each time.
  bool stateful = false;
  /// Stands for a stored constant. As a constant is, it is outside any loop, and a plan works it out at once.
  bool stored = false;

  size_t operandCount(const Call& call) const {
    return operands >= kAllButLastInput ? call.inputs.size() - (kAllInputs - operands) : operands;
  }
};

/// The op at `index` in the table, or null past its end.
const OpDef* opAt(size_t index);
/// The op called `name`, or null.
const OpDef* findOp(std::string_view name);

/// The result's dtype. Only the operands' dtypes are read.
DType inferDType(const OpDef& op, const Call& call);
/// Says why the op gives the dtype that it does, or else what it accepts.
void explain(Message& reason, const OpDef& op, const Call& call, bool refused);
/// Each result's dtype and as much of its shape as the inputs tell, with no buffer.
Results inferAll(const OpDef& op, const Call& call);
/// Infers, allocates and runs.
Results executeAll(const OpDef& op, const Call& call);
/// The same two, for the first result alone.
Tensor infer(const OpDef& op, const Call& call);
Tensor execute(const OpDef& op, const Call& call);

/// Marks an entry of a shape or index tensor whose value is not known while a graph is built.
inline constexpr int32_t kUnknownEntry = INT32_MIN;

}  // namespace tensorcast
