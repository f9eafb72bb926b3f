#include "support/harness.h"

namespace tensorcast::test {
namespace {

Tensor call(decltype(execute) action, const char* name, const Tensors& inputs, const Attributes& attributes,
            DType target) {
  std::vector<const Tensor*> pointers;
  for (const Tensor& input : inputs) pointers.push_back(&input);
  return action(op(name), {pointers, target, attributes});
}

}  // namespace

const OpDef& op(const char* name) {
  const OpDef* found = findOp(name);
  if (found == nullptr) throw std::invalid_argument(std::string("there is no op ") + name);
  return *found;
}

Tensor run(const char* name, const Tensors& inputs, const Attributes& attributes, DType target) {
  return call(execute, name, inputs, attributes, target);
}

Tensor inferred(const char* name, const Tensors& inputs, const Attributes& attributes, DType target) {
  return call(infer, name, inputs, attributes, target);
}

void requireEqual(const Tensor& actual, const Tensor& expected, Tolerance tolerance, const Tensors& inputs) {
  const std::string mismatch = difference(actual, expected, tolerance, inputs);
  if (!mismatch.empty()) FAIL(mismatch);
  SUCCEED();
}

void requireAtEveryLength(const char* name, const Tensors& inputs, const Tensor& expected, Tolerance tolerance) {
  INFO(name);
  const DType target = op(name).targets.mask() == 0 ? Invalid : expected.dtype;
  const Tensor all = run(name, inputs, {}, target);
  requireEqual(all, expected, tolerance, inputs);
  for (const int64_t length : awkwardLengths()) {
    // Each window starts elsewhere, so that reused memory does not hold the right answer already.
    const size_t start = noise(0, length) % expected.size();
    Tensors windows;
    for (const Tensor& input : inputs) windows.push_back(window(input, start, length));
    // Whatever the tolerance, an element's result must not depend on its position.
    requireEqual(run(name, windows, {}, target), window(all, start, length), {}, windows);
  }
}

void requireRefusal(ErrorCode code, const std::string& words, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    REQUIRE_THAT(error.what(), Catch::Contains(words));
    REQUIRE(error.code() == code);
    return;
  }
  FAIL("expected a refusal that says: " << words);
}

}  // namespace tensorcast::test
