#pragma once

#include <span>
#include <string_view>

#include "tensorcast/ops.h"

namespace tensorcast {

/// Runs the JavaScript function that `request` names, and gives each of `results` its shape and its values. The
/// bindings set it.
inline void (*callHost)(std::string_view request, std::span<const Tensor* const> inputs, Results& results) = nullptr;

}  // namespace tensorcast
