#include "bidgate/cluster/bound_pods.h"

#include <bit>
#include <cstdint>
#include <utility>

namespace bidgate::cluster {
namespace {

constexpr std::size_t kPodsPerBucket = 4;

// Seven bits to a byte, with the top bit set on all but the last.
void put_number(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

void put_text(std::string& out, std::string_view text) {
  put_number(out, text.size());
  out += text;
}

std::uint64_t take_number(std::string_view& in) {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(in.front());
    in.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

std::string_view take_text(std::string_view& in) {
  const std::size_t size = take_number(in);
  const std::string_view text = in.substr(0, size);
  in.remove_prefix(size);
  return text;
}

std::string pack(const Pod& pod) {
  std::string details;
  put_text(details, pod.node);
  for (const Resource resource : kAllResources) put_number(details, pod.request[resource]);
  put_number(details, pod.ram_volume_bytes);
  put_number(details, (pod.lease ? 1 : 0) | (pod.starting ? 2 : 0) | (pod.unreadable ? 4 : 0));
  put_number(details, pod.passthrough_gpus);
  if (pod.lease) {
    put_number(details, pod.service);
    put_number(details, pod.revision);
    put_number(details, pod.unordered.cpu_millis);
    put_number(details, pod.unordered.memory_bytes);
    put_number(details, pod.unordered.ephemeral_storage_bytes);
    if (pod.grace_seconds) put_number(details, *pod.grace_seconds);
  }

  std::string packed;
  put_text(packed, pod.namespace_name);
  put_text(packed, pod.name);
  put_text(packed, details);
  return packed;
}

// A pod as it lies in its bucket.
struct Packed {
  std::string_view namespace_name;
  std::string_view name;
  std::string_view details;
  std::string_view whole;

  Pod unpack() const {
    std::string_view in = details;
    Pod pod{std::string(namespace_name), std::string(name), std::string(take_text(in))};
    for (const Resource resource : kAllResources) {
      pod.request[resource] = static_cast<std::int64_t>(take_number(in));
    }
    pod.ram_volume_bytes = static_cast<std::int64_t>(take_number(in));
    const std::uint64_t flags = take_number(in);
    pod.lease = (flags & 1) != 0;
    pod.starting = (flags & 2) != 0;
    pod.unreadable = (flags & 4) != 0;
    pod.passthrough_gpus = static_cast<std::int64_t>(take_number(in));
    if (!pod.lease) return pod;
    pod.service = static_cast<std::uint32_t>(take_number(in));
    pod.revision = static_cast<std::uint32_t>(take_number(in));
    pod.unordered.cpu_millis = static_cast<std::int64_t>(take_number(in));
    pod.unordered.memory_bytes = static_cast<std::int64_t>(take_number(in));
    pod.unordered.ephemeral_storage_bytes = static_cast<std::int64_t>(take_number(in));
    if (!in.empty()) pod.grace_seconds = static_cast<std::int64_t>(take_number(in));
    return pod;
  }
};

Packed take_pod(std::string_view& in) {
  const std::string_view before = in;
  Packed pod{take_text(in), take_text(in), take_text(in)};
  pod.whole = before.substr(0, before.size() - in.size());
  return pod;
}

std::optional<Packed> find_in(std::string_view bucket, std::string_view namespace_name,
                              std::string_view name) {
  while (!bucket.empty()) {
    const Packed pod = take_pod(bucket);
    if (pod.name == name && pod.namespace_name == namespace_name) return pod;
  }
  return std::nullopt;
}

// Appending in place would leave a bucket with up to twice the memory that it needs.
void append_exactly(std::string& bucket, std::string_view packed) {
  std::string longer;
  longer.reserve(bucket.size() + packed.size());
  longer.append(bucket).append(packed);
  bucket.swap(longer);
}

}  // namespace

void BoundPods::add(const Pod& pod) {
  append_exactly(buckets_[bucket_of(pod.namespace_name, pod.name)], pack(pod));
  if (++size_ > buckets_.size() * kPodsPerBucket) split_a_bucket();
}

void BoundPods::erase(std::string_view namespace_name, std::string_view name) {
  std::string& bucket = buckets_[bucket_of(namespace_name, name)];
  const std::optional<Packed> pod = find_in(bucket, namespace_name, name);
  if (!pod) return;
  bucket.erase(pod->whole.data() - bucket.data(), pod->whole.size());
  bucket.shrink_to_fit();
  --size_;
}

std::optional<Pod> BoundPods::find(std::string_view namespace_name, std::string_view name) const {
  const auto pod = find_in(buckets_[bucket_of(namespace_name, name)], namespace_name, name);
  if (!pod) return std::nullopt;
  return pod->unpack();
}

void BoundPods::for_each(const std::function<void(const Pod&)>& visit) const {
  for (std::string_view bucket : buckets_) {
    while (!bucket.empty()) visit(take_pod(bucket).unpack());
  }
}

// Linear hashing: the table grows by one bucket at a time, so no event waits for a whole rehash.
std::size_t BoundPods::bucket_of(std::string_view namespace_name, std::string_view name) const {
  const std::hash<std::string_view> hash;
  const std::size_t span = std::bit_ceil(buckets_.size());
  const std::size_t index = (hash(namespace_name) * 31 + hash(name)) & (span - 1);
  return index < buckets_.size() ? index : index - span / 2;
}

void BoundPods::split_a_bucket() {
  std::string old;
  old.swap(buckets_[buckets_.size() - std::bit_floor(buckets_.size())]);
  buckets_.emplace_back();
  for (std::string_view rest = old; !rest.empty();) {
    const Packed pod = take_pod(rest);
    append_exactly(buckets_[bucket_of(pod.namespace_name, pod.name)], pod.whole);
  }
}

}  // namespace bidgate::cluster
