#include "bidgate/policy/trial.h"

namespace bidgate::policy {

NodeView& Trial::change(NodeId id) {
  Changes& changes = own_changes();
  std::uint32_t& slot = changes.slots[id];
  if (slot == 0) {
    changes.nodes.push_back(view_->nodes[id]);
    slot = static_cast<std::uint32_t>(changes.nodes.size());
  }
  return changes.nodes[slot - 1];
}

Trial Trial::without_holds() const {
  Trial unheld = *this;
  // The provider's free storage has this taken off, so it must still be added back.
  unheld.own_changes().held = Held{.storage_bytes = held().storage_bytes};
  for (NodeId id = 0; id < node_count(); ++id) {
    if (node(id).held.pods > 0) unheld.change(id).forget_holds();
  }
  return unheld;
}

const NodeView& Trial::maybe_changed(NodeId id) const {
  const std::uint32_t slot = changes_->slots[id];
  return slot == 0 ? view_->nodes[id] : changes_->nodes[slot - 1];
}

Trial::Changes& Trial::own_changes() {
  if (!changes_) {
    changes_ = std::make_shared<Changes>();
    changes_->slots.resize(node_count());
  } else if (changes_.use_count() > 1) {
    changes_ = std::make_shared<Changes>(*changes_);
  }
  return *changes_;
}

}  // namespace bidgate::policy
