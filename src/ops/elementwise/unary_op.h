#pragma once

#include "ops/rules.h"

namespace tensorcast {

inline constexpr DTypeSet kInexact = kFloats | kComplex;

/// The row of an elementwise op of one input.
template <Value (*kFunction)(Pipeline&, Value)>
constexpr OpDef unary(const char* name, DTypeSet accepts, const TypeRule& type = kSameType) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .type = &type,
          .shape = firstInputShape,
          .lower = [](Pipeline& pipeline, const Value* in, DType) { return kFunction(pipeline, in[0]); }};
}

}  // namespace tensorcast
