#pragma once

#include "kernels/products/packed_filter.h"

namespace tensorcast {

/// Copies weights of the kernel's input dtype into panels of [tap][depth][column], and back.
void packDense(const PackedFilter& filter, const FilterView& source);
void unpackDense(const PackedFilter& filter, std::byte* out);

}  // namespace tensorcast
