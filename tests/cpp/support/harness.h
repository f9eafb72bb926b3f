#pragma once

#include <catch2/catch.hpp>

#include "support/compare.h"
#include "support/samples.h"
#include "tensorcast/ops.h"

/// Runs ops by name, through the op table, and turns differences into Catch2 failures.
namespace tensorcast::test {

using enum DType;
using Tensors = std::vector<Tensor>;
using Attributes = std::vector<int64_t>;

const OpDef& op(const char* name);
Tensor run(const char* name, const Tensors& inputs, const Attributes& attributes = {}, DType target = Invalid);
Tensor inferred(const char* name, const Tensors& inputs, const Attributes& attributes = {}, DType target = Invalid);

void requireEqual(const Tensor& actual, const Tensor& expected, Tolerance tolerance = {}, const Tensors& inputs = {});

/// Runs an elementwise op on its vectors of inputs whole, and then on windows of them of every awkward length.
void requireAtEveryLength(const char* name, const Tensors& inputs, const Tensor& expected, Tolerance tolerance = {});

/// Requires that `action` is refused with `code`, by a message that holds `words`.
void requireRefusal(ErrorCode code, const std::string& words, const std::function<void()>& action);

}  // namespace tensorcast::test
