#include "support/harness.h"

namespace tensorcast::test {
namespace {

template <class Result>
Result call(Result (*action)(const OpDef&, const Call&), const char* name, const Tensors& inputs,
            const Settings& settings, DType target, bool building) {
  std::vector<const Tensor*> pointers;
  for (const Tensor& input : inputs) pointers.push_back(&input);
  const std::vector<double> attributes = attributesFor(op(name), settings);
  return action(op(name), {pointers, target, attributes, nullptr, building});
}

}  // namespace

const OpDef& op(const char* name) {
  const OpDef* found = findOp(name);
  if (found == nullptr) throw std::invalid_argument(std::string("there is no op ") + name);
  return *found;
}

std::vector<double> attributesFor(const OpDef& op, const Settings& settings) {
  std::vector<double> words;
  for (const auto& [name, values] : settings) {
    const auto found = std::ranges::find(op.attributes, name, &AttributeDef::name);
    if (found == op.attributes.end()) throw std::invalid_argument("there is no attribute " + name);
    Attributes::set(words, **found, values);
  }
  return words;
}

Tensor integer(int64_t value) { return scalarOf(Int32, static_cast<double>(value)); }

Tensor run(const char* name, const Tensors& inputs, const Settings& settings, DType target) {
  return call(execute, name, inputs, settings, target, false);
}

Tensors runAll(const char* name, const Tensors& inputs, const Settings& settings, DType target) {
  return call(executeAll, name, inputs, settings, target, false);
}

Tensor inferred(const char* name, const Tensors& inputs, const Settings& settings, DType target) {
  return call(infer, name, inputs, settings, target, true);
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
