#pragma once

#include <optional>
#include <string>

#include "support/number.h"

namespace tensorcast::test {

/// How far a float may be from the expected one, in units of its last place. Without one, the bits must be equal,
/// though any NaN matches any other. A tolerance of 0 differs from that in ignoring the sign of zero.
using Tolerance = std::optional<double>;

/// Describes the first difference, with the elements of `inputs` at its position. Empty if there is none.
std::string difference(const Tensor& actual, const Tensor& expected, Tolerance tolerance = {},
                       const std::vector<Tensor>& inputs = {});

std::string text(DType dtype);
std::string text(const Shape& shape);

}  // namespace tensorcast::test
