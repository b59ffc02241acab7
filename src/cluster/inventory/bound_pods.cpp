#include "bidgate/cluster/bound_pods.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace bidgate::cluster {
namespace {

// Every look-up reads a part of one block, and every change writes one again.
constexpr std::size_t kMaxBlockBytes = 2500;

// Seven bits to a byte, with the top bit set on all but the last.
void put_number(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

// Past the end there are zeros.
std::uint64_t take_number(std::string_view& in) {
  std::uint64_t number = 0;
  for (int shift = 0; !in.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(in.front());
    in.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

// The part below a mebibyte, and then any mebibytes: most amounts have only one of the two.
void put_amount(std::string& out, std::uint64_t amount) {
  const std::uint64_t mebibytes = amount / kMebibyte;
  put_number(out, amount % kMebibyte * 2 + (mebibytes > 0 ? 1 : 0));
  if (mebibytes > 0) put_number(out, mebibytes);
}

std::uint64_t take_amount(std::string_view& in) {
  const std::uint64_t low = take_number(in);
  return low / 2 + (low % 2 == 1 ? take_number(in) * kMebibyte : 0);
}

void put_text(std::string& out, std::string_view text) {
  put_number(out, text.size());
  out += text;
}

std::string_view take_text(std::string_view& in) {
  const std::size_t size = take_number(in);
  const std::string_view text = in.substr(0, size);
  in.remove_prefix(text.size());
  return text;
}

std::string packed_key(std::string_view namespace_name, std::string_view name) {
  std::string key;
  key.reserve(namespace_name.size() + name.size() + 2);
  put_text(key, namespace_name);
  return key += name;
}

// Those that are usually 0 come last, where they take no room.
void for_each_number(auto& pod, auto visit) {
  for (const Resource resource : kAllResources) visit(pod.request[resource]);
  visit(pod.lease);
  visit(pod.service);
  visit(pod.revision);
  visit(pod.starting);
  visit(pod.unreadable);
  visit(pod.ram_volume_bytes);
  visit(pod.amd_gpus);
  visit(pod.passthrough_gpus);
  for (const Resource resource : kAllResources) visit(pod.unordered[resource]);
}

std::string packed_details(const Pod& pod, std::uint64_t node, std::uint64_t needs) {
  std::string details;
  put_number(details, node);
  put_number(details, needs);
  for_each_number(pod, [&](std::uint64_t number) { put_amount(details, number); });
  put_number(details, pod.stopping() ? 1 : 0);
  put_number(details, pod.grace_seconds.value_or(0));
  put_number(details, pod.interconnect_group);
  for (const auto& [name, amount] : pod.extended) {
    put_text(details, name);
    put_number(details, amount);
  }
  details.erase(details.find_last_not_of('\0') + 1);
  return details;
}

// Each pod is how much of the last key it shares, the rest of its key, and its details.
class BlockReader {
 public:
  explicit BlockReader(std::string_view block) : rest_(block) {}

  bool next() {
    if (rest_.empty()) return false;
    key_.erase(take_number(rest_));
    key_ += take_text(rest_);
    details_ = take_text(rest_);
    return true;
  }

  const std::string& key() const { return key_; }
  std::string_view details() const { return details_; }

 private:
  std::string_view rest_;
  std::string key_;
  std::string_view details_;
};

class BlockWriter {
 public:
  BlockWriter() { block_.reserve(2 * kMaxBlockBytes); }

  void add(std::string_view key, std::string_view details) {
    const std::size_t shared = shared_with(key);
    put_number(block_, shared);
    put_text(block_, key.substr(shared));
    put_text(block_, details);
    last_key_ = key;
  }

  std::size_t shared_with(std::string_view key) const {
    return std::ranges::mismatch(key, last_key_).in1 - key.begin();
  }
  std::size_t size() const { return block_.size(); }
  // A copy has no room to spare.
  void save_as(std::string& block) const { std::string(block_).swap(block); }

 private:
  std::string block_;
  std::string last_key_;
};

auto block_for(auto& blocks, const std::string& key) {
  return std::prev(blocks.upper_bound(key));
}

void split_if_large(std::map<std::string, std::string>& blocks, std::string& block) {
  if (block.size() <= kMaxBlockBytes) return;
  BlockReader pod(block);
  BlockWriter lower;
  while (lower.size() < block.size() / 2 && pod.next()) lower.add(pod.key(), pod.details());
  if (!pod.next()) return;
  std::string& second = blocks[pod.key().substr(0, lower.shared_with(pod.key()) + 1)];
  BlockWriter upper;
  for (bool more = true; more; more = pod.next()) upper.add(pod.key(), pod.details());
  upper.save_as(second);
  lower.save_as(block);
}

}  // namespace

void BoundPods::add(const Pod& pod) {
  const std::string key = packed_key(pod.namespace_name, pod.name);
  std::string& block = block_for(blocks_, key)->second;
  BlockReader old(block);
  BlockWriter longer;
  bool more = old.next();
  for (; more && old.key() < key; more = old.next()) longer.add(old.key(), old.details());
  longer.add(key, packed_details(pod, nodes_.take(pod.node), needs_.take(pod.needs)));
  for (; more; more = old.next()) longer.add(old.key(), old.details());
  longer.save_as(block);
  split_if_large(blocks_, block);
  ++size_;
}

void BoundPods::erase(std::string_view namespace_name, std::string_view name) {
  const std::string key = packed_key(namespace_name, name);
  const auto block = block_for(blocks_, key);
  BlockWriter shorter;
  for (BlockReader pod(block->second); pod.next();) {
    std::string_view details = pod.details();
    if (pod.key() == key) {
      nodes_.give_back(take_number(details));
      needs_.give_back(take_number(details));
      --size_;
    } else {
      shorter.add(pod.key(), details);
    }
  }
  shorter.save_as(block->second);
  if (block->second.empty() && block != blocks_.begin()) blocks_.erase(block);
}

std::optional<Pod> BoundPods::find(std::string_view namespace_name, std::string_view name) const {
  const std::string key = packed_key(namespace_name, name);
  for (BlockReader pod(block_for(blocks_, key)->second); pod.next();) {
    if (pod.key() == key) return unpack(key, pod.details());
  }
  return std::nullopt;
}

void BoundPods::for_each(const std::function<void(const Pod&)>& visit) const {
  for (const auto& [least_key, block] : blocks_) {
    for (BlockReader pod(block); pod.next();) visit(unpack(pod.key(), pod.details()));
  }
}

void BoundPods::for_each_in(std::string_view namespace_name,
                            const std::function<void(const Pod&)>& visit) const {
  const std::string prefix = packed_key(namespace_name, "");
  for (auto block = block_for(blocks_, prefix);
       block != blocks_.end() && (block->first <= prefix || block->first.starts_with(prefix));
       ++block) {
    for (BlockReader pod(block->second); pod.next();) {
      if (pod.key().starts_with(prefix)) visit(unpack(pod.key(), pod.details()));
    }
  }
}

Pod BoundPods::unpack(std::string_view key, std::string_view details) const {
  Pod pod{std::string(take_text(key)), std::string(key), nodes_.key_of(take_number(details))};
  pod.needs = needs_.key_of(take_number(details));
  for_each_number(pod, [&]<typename Number>(Number& number) {
    number = static_cast<Number>(take_amount(details));
  });
  const bool stopping = take_number(details) != 0;
  const std::uint64_t grace_seconds = take_number(details);
  if (stopping) pod.grace_seconds = grace_seconds;
  pod.interconnect_group = static_cast<std::uint32_t>(take_number(details));
  while (!details.empty()) {
    std::int64_t& amount = pod.extended[std::string(take_text(details))];
    amount = static_cast<std::int64_t>(take_number(details));
  }
  return pod;
}

template <typename Map>
std::uint64_t BoundPods::Numbers<Map>::take(const Key& key) {
  if (spare_.empty()) {
    spare_.push_back(uses_.size());
    uses_.emplace_back();
  }
  const auto [entry, is_new] = numbers_.try_emplace(key, spare_.back());
  if (is_new) {
    spare_.pop_back();
    uses_[entry->second].key = &entry->first;
  }
  ++uses_[entry->second].pods;
  return entry->second;
}

template <typename Map>
void BoundPods::Numbers<Map>::give_back(std::uint64_t number) {
  if (--uses_[number].pods > 0) return;
  numbers_.erase(numbers_.find(key_of(number)));
  spare_.push_back(number);
}

}  // namespace bidgate::cluster
