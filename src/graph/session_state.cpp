#include "graph/session_state.h"

namespace tensorcast {

SessionState::Cell& SessionState::stage(NodeId node) {
  if (node >= cellNumbers.size()) cellNumbers.resize(node + 1);
  if (cellNumbers[node] == 0) {
    cells.emplace_back();
    cellNumbers[node] = cells.size();
  }
  StagedCell& cell = cells[cellNumbers[node] - 1];
  if (!cell.touched) {
    touched.push_back(cellNumbers[node] - 1);
    cell.touched = true;
    cell.staged = cell.current;
  }
  return cell.staged;
}

void SessionState::finishRun(bool keep) noexcept {
  for (const uint32_t index : touched) {
    StagedCell& cell = cells[index];
    if (keep) cell.current = cell.staged;
    cell.staged.value.buffer = {};
    cell.touched = false;
  }
  touched.clear();
}

}  // namespace tensorcast
