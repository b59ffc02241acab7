// A chunk holds its pods, each as a string.

#include "pod_chunks.h"

#include "chunk.h"

namespace bidgate::journal {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{64} << 10;
constexpr std::size_t kMaxChanges = 20'000;

class Chunker {
 public:
  explicit Chunker(bool compress) : compress_(compress) {}

  void add(std::string_view pod) {
    Encoder{plain_}(pod);
    if (plain_.size() >= kChunkBytes) cut();
  }

  std::shared_ptr<const PodChunks> finish() {
    if (!plain_.empty()) cut();
    return std::make_shared<const PodChunks>(std::move(chunks_));
  }

 private:
  void cut() {
    chunks_.push_back(make_chunk(plain_, compress_));
    plain_.clear();
  }

  bool compress_;
  std::string plain_;
  PodChunks chunks_;
};

void for_each_pod(Decoder in, const std::function<void(Decoder)>& visit) {
  std::string plain;
  in = open_chunk(in, plain);
  while (in.goes_on()) visit(in.nested());
}

// Its namespace and name, with which both a pod and its PodGone start.
std::string_view key_of(Decoder pod) {
  Decoder in = pod.nested();
  const std::string_view members = in.rest();
  in.take<std::string_view>();
  in.take<std::string_view>();
  return members.substr(0, members.size() - in.rest().size());
}

}  // namespace

std::shared_ptr<const PodChunks> encode_pods(const cluster::PodTable& table, bool compress) {
  Chunker chunker(compress);
  std::string encoded;
  table.for_each([&](const Pod& pod) {
    encoded.clear();
    Encoder{encoded}(pod);
    chunker.add(encoded);
  });
  return chunker.finish();
}

void decode_pods(Decoder chunk, cluster::PodTable& table) {
  for_each_pod(chunk, [&](Decoder pod) { table.put(pod.record<Pod>()); });
}

void PodMirror::follow(Batch& batch) {
  auto list = batch.pods.begin();
  batch.for_each([&](Kind kind, Time /*time*/, std::string_view body) {
    if (kind == Kind::Pod || kind == Kind::PodGone) {
      const Decoder pod = kind == Kind::Pod ? Decoder(body).nested() : Decoder(body);
      changes_[std::string(key_of(pod))] = kind == Kind::Pod ? pod.rest() : "";
      if (changes_.size() >= kMaxChanges) fold();
    } else if (kind == Kind::Pods || kind == Kind::Checkpoint) {
      if (*list) {
        base_ = *list;
        changes_.clear();
      }
      fold();
      *list++ = base_;
    }
  });
}

void PodMirror::fold() {
  if (changes_.empty()) return;
  Chunker chunker(true);
  for (const std::string& chunk : *base_) {
    for_each_pod(Decoder(chunk), [&](Decoder pod) {
      if (!changes_.contains(key_of(pod))) chunker.add(pod.rest());
    });
  }
  for (const auto& [key, pod] : changes_) {
    if (!pod.empty()) chunker.add(pod);
  }
  base_ = chunker.finish();
  changes_.clear();
}

}  // namespace bidgate::journal
