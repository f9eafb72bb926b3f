#pragma once

#include <cstdint>
#include <span>
#include <string_view>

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

/// The arguments of one use of an op. Each op's entry in src/ops says what its inputs and attributes are.
struct Call {
  std::span<const Tensor* const> inputs;
  /// The dtype asked for, for ops that take one.
  DType target = DType::Invalid;
  std::span<const int64_t> attributes = {};
  RandomState* random = nullptr;

  const Tensor& operator[](size_t index) const { return *inputs[index]; }
  DType dtype() const { return inputs[0]->dtype; }
};

/// How an op's result dtype follows from its operands', and why.
struct TypeRule {
  /// Either argument is Invalid where the op has none or none was given.
  DType (*result)(DType operands, DType target);
  void (*reason)(Message&, DType operands, DType target);
};

/// Every operand of a variadic op.
inline constexpr uint8_t kAllInputs = UINT8_MAX;

/// One op. With neither `kernel` nor `lower`, the result is a view that shares the first input's buffer.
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
  const TypeRule* type;
  Shape (*shape)(const Call&);
  /// Fills a result that is allocated already and is not empty.
  void (*kernel)(const Call&, const Tensor& result) = nullptr;
  /// For elementwise ops: adds the op's loops to a pipeline, given one value per input.
  Value (*lower)(Pipeline&, const Value* inputs, DType result) = nullptr;
};

/// The op at `index` in the table, or null past its end.
const OpDef* opAt(size_t index);
/// The op called `name`, or null.
const OpDef* findOp(std::string_view name);

/// The result's dtype. Only the operands' dtypes are read.
DType inferDType(const OpDef& op, const Call& call);
/// Says why the op gives the dtype that it does, or else what it accepts.
void explain(Message& reason, const OpDef& op, const Call& call, bool refused);
/// The result's dtype and as much of its shape as the inputs tell, with no buffer.
Tensor infer(const OpDef& op, const Call& call);
/// Infers, allocates and runs.
Tensor execute(const OpDef& op, const Call& call);

/// Marks an entry of a shape or index tensor whose value is not known while a graph is built.
inline constexpr int32_t kUnknownEntry = INT32_MIN;

}  // namespace tensorcast
