#include "ops/string_handles.h"

#include <algorithm>

#include "core/key_index.h"
#include "tensorcast/strings.h"

namespace tensorcast {

Results executeOnHandles(const OpDef& op, const Call& call) {
  Results results = inferAll(op, call);
  std::vector<std::string_view> strings(1);
  KeyIndex distinct;
  distinct.add({});
  const auto handleOf = [&](std::string_view string) -> uint64_t {
    const size_t handle = op.elements == Elements::Compared ? distinct.add(string) : strings.size();
    if (handle == strings.size()) strings.push_back(string);
    return handle;
  };
  Results handles(call.inputs.size());
  std::vector<const Tensor*> inputs(call.inputs.begin(), call.inputs.end());
  for (size_t i = op.conditions; i < op.operandCount(call); ++i) {
    handles[i] = Tensor::allocate(DType::UInt64, call[i].shape);
    const std::span each(handles[i].data<uint64_t>(), call[i].size());
    for (size_t at = 0; at < each.size(); ++at) each[at] = handleOf(stringAt(call[i], at));
    inputs[i] = &handles[i];
  }
  const Results moved = executeAll(op, {inputs, call.target, call.attributes});
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].dtype != DType::String) {
      results[i] = moved[i];
      continue;
    }
    std::vector<std::string_view> picked(moved[i].size());
    for (size_t at = 0; at < picked.size(); ++at) picked[at] = strings[moved[i].data<uint64_t>()[at]];
    results[i] = stringTensor(moved[i].shape, picked);
  }
  return results;
}

}  // namespace tensorcast
