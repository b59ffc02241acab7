#pragma once

#include <functional>
#include <map>

#include "batch.h"

namespace bidgate::journal {

// Without `compress` it is several times quicker, and about twice the size.
std::shared_ptr<const PodChunks> encode_pods(const cluster::PodTable& table, bool compress);

void decode_pods(Decoder chunk, cluster::PodTable& table);

// The writer's own copy of the pods, from which it makes checkpoints without troubling the state
// thread. It is the last list, compressed, and the changes since.
class PodMirror {
 public:
  // Follows the batch, and fills in the pods of its checkpoint.
  void follow(Batch& batch);

 private:
  void fold();

  std::shared_ptr<const PodChunks> base_ = std::make_shared<const PodChunks>();
  std::map<std::string, std::string, std::less<>>
      changes_;  // By key. Empty for a pod that is gone.
};

}  // namespace bidgate::journal
