#pragma once

#include <catch2/catch.hpp>

#include "support/compare.h"
#include "support/samples.h"
#include "tensorcast/ops.h"

/// Runs ops by name, through the op table, and turns differences into Catch2 failures.
namespace tensorcast::test {

using enum DType;
using Tensors = std::vector<Tensor>;
/// An attribute's name, and its number or numbers.
struct Setting {
  Setting(const char* name, double value) : name(name), values{value} {}
  Setting(const char* name, std::initializer_list<double> values) : name(name), values(values) {}
  Setting(const char* name, std::vector<double> values) : name(name), values(std::move(values)) {}

  std::string name;
  std::vector<double> values;
};
using Settings = std::vector<Setting>;

std::vector<double> attributesFor(const OpDef& op, const Settings& settings);
/// An int32 scalar, such as an axis.
Tensor integer(int64_t value);

const OpDef& op(const char* name);
Tensor run(const char* name, const Tensors& inputs, const Settings& settings = {}, DType target = Invalid);
Tensors runAll(const char* name, const Tensors& inputs, const Settings& settings = {}, DType target = Invalid);
Tensor inferred(const char* name, const Tensors& inputs, const Settings& settings = {}, DType target = Invalid);

void requireEqual(const Tensor& actual, const Tensor& expected, Tolerance tolerance = {}, const Tensors& inputs = {});

/// Runs an elementwise op on its vectors of inputs whole, and then on windows of them of every awkward length.
void requireAtEveryLength(const char* name, const Tensors& inputs, const Tensor& expected, Tolerance tolerance = {});

/// Requires that `action` is refused with `code`, by a message that holds `words`.
void requireRefusal(ErrorCode code, const std::string& words, const std::function<void()>& action);

}  // namespace tensorcast::test
