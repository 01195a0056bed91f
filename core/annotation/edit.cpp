#include "core/annotation/edit.h"

namespace whittle {

Edits find_pending_scribbles(const Edits& edits) {
  Edits pending_scribbles;
  for (const std::shared_ptr<const EditRecord>& edit : edits) {
    const auto* scribble = std::get_if<Scribble>(&edit->change);
    if (scribble != nullptr && scribble->waits) {
      pending_scribbles.push_back(edit);
    } else if (scribble != nullptr || std::holds_alternative<Predict>(edit->change)) {
      pending_scribbles.clear();
    }
  }
  return pending_scribbles;
}

bool is_same_mirror(const std::optional<Plane>& a, const std::optional<Plane>& b) {
  return a && b ? a->isApprox(*b) : !a && !b;
}

}  // namespace whittle
