// Ops that pass their first input on, or refuse it.

#include <algorithm>

#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/rules.h"
#include "tensorcast/strings.h"

namespace tensorcast {
namespace {

constexpr Attribute<std::string> kMessage{"message"};
/// With -1 for any size.
constexpr Attribute<Integers> kShape{"shape"};

/// Inputs: the condition, and tensors to show if it is false.
Shape assertShape(const Call& call) {
  constexpr size_t kMostShown = 3;
  if (call.building || std::ranges::count(std::span(call[0].data<bool>(), call[0].size()), false) == 0)
    return call[0].shape;
  Message message;
  message.append("an assertion failed:");
  for (const Tensor* shown : call.inputs.subspan(1)) {
    if (shown->dtype == DType::String && shown->size() == 1) {
      message.append(" {}", {std::string(stringAt(*shown, 0).substr(0, Message::kCapacity)).c_str()});
    } else if (kIntegers.has(shown->dtype)) {
      const Integers values = integersOf(*shown);
      message.append(" {}", {std::span(values).first(std::min(values.size(), kMostShown))});
    } else {
      message.append(" ({} {})", {shown->dtype, shown->shape});
    }
  }
  fail(ErrorCode::InvalidValue, message);
}

Shape finiteShape(const Call& call) {
  if (call.building) return call[0].shape;
  const Tensor finite = compose("isFinite", {&call[0]});
  if (*compose("reduceAll", {&finite}).data<bool>()) return call[0].shape;
  fail(ErrorCode::InvalidValue, "{}: the tensor holds a NaN or an infinity", call.get(kMessage).c_str());
}

Shape ensuredShape(const Call& call) {
  if (!call.attributes.has(kShape)) return call[0].shape;
  Shape shape;
  for (const int64_t size : call.get(kShape)) shape.append(std::max<int64_t>(size, kUnknown));
  return mergeShapes(call[0].shape, shape);
}

constexpr OpDef kOps[] = {
    {.name = "assert", .operands = 1, .accepts = kBool, .type = &kSameType, .shape = assertShape},
    {.name = "checkNumerics",
     .operands = 1,
     .accepts = kFloats,
     .attributes = kAttributes<kMessage>,
     .type = &kSameType,
     .shape = finiteShape},
    {.name = "ensureShape",
     .operands = 1,
     .accepts = kNumericOrString | DTypeSet{DType::Variant},
     .attributes = kAttributes<kShape>,
     .type = &kSameType,
     .shape = ensuredShape},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
