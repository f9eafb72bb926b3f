#include "ops/families.h"

namespace tensorcast {
namespace {

const Family* latest = nullptr;

}  // namespace

Family::Family(std::span<const OpDef> ops) noexcept : ops_(ops), next_(std::exchange(latest, this)) {}

const OpDef* opAt(size_t index) {
  for (const Family* family = latest; family != nullptr; family = family->next_) {
    if (index < family->ops_.size()) return &family->ops_[index];
    index -= family->ops_.size();
  }
  return nullptr;
}

const OpDef* findOp(std::string_view name) {
  for (const Family* family = latest; family != nullptr; family = family->next_) {
    for (const OpDef& op : family->ops_) {
      if (name[0] == op.name[0] && name == op.name) return &op;
    }
  }
  return nullptr;
}

}  // namespace tensorcast
