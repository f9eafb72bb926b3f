#pragma once

#include "tensorcast/ops.h"

/// The op table, one family to a file.
namespace tensorcast {

extern const std::span<const OpDef> kBinaryOps;
extern const std::span<const OpDef> kCastOps;
extern const std::span<const OpDef> kCreationOps;
extern const std::span<const OpDef> kIndexingOps;
extern const std::span<const OpDef> kMatmulOps;
extern const std::span<const OpDef> kQuantizationOps;
extern const std::span<const OpDef> kRandomOps;
extern const std::span<const OpDef> kReductionOps;
extern const std::span<const OpDef> kShapeOps;
extern const std::span<const OpDef> kStochasticOps;
extern const std::span<const OpDef> kUnaryOps;

}  // namespace tensorcast
