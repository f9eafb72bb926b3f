#pragma once

#include "tensorcast/ops.h"

namespace tensorcast {

/// Adds the rows of one file to the op table, as in `const Family kFamily(kOps)`. A build has the ops of the files that
/// it links.
class Family {
 public:
  explicit Family(std::span<const OpDef> ops) noexcept;

 private:
  friend const OpDef* opAt(size_t index);
  friend const OpDef* findOp(std::string_view name);

  std::span<const OpDef> ops_;
  const Family* next_;
};

}  // namespace tensorcast
