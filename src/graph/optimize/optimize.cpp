#include "graph/optimize/optimize.h"

namespace tensorcast {

void optimize(Plan& /*plan*/, ConstantCache& /*constants*/, bool /*reassociates*/) {}

}  // namespace tensorcast
