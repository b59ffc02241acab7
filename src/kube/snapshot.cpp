#include "bidgate/kube/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "bidgate/kube/listing.h"
#include "bidgate/kube/object_stream.h"
#include "bidgate/text/field.h"
#include "bidgate/text/file.h"
#include "bidgate/text/strings.h"

namespace bidgate::kube {
namespace {

using cluster::Kind;

constexpr std::array kKinds{Kind::Nodes, Kind::Namespaces, Kind::Pods};
constexpr std::array<std::string_view, 3> kKindNames{"Node", "Namespace", "Pod"};
constexpr std::string_view kHowToMake = "kubectl get nodes,namespaces,pods -A -o json";
constexpr std::size_t kMaxValuesWaiting = 1'000'000;

std::size_t values_in(const text::Value& value) {
  std::size_t count = 1;
  for (const text::Value& item : value.items) count += values_in(item);
  for (const text::Member& member : value.members) count += values_in(member.value);
  return count;
}

std::string kind_in(const text::Value& object) {
  return text::Field(object)["kind"].string_or("");
}

// "Node" for a NodeList, and nothing for a List.
std::string kind_of_items(const text::Value& list) {
  constexpr std::string_view kSuffix = "List";
  const std::string kind = kind_in(list);
  return kind.ends_with(kSuffix) ? kind.substr(0, kind.size() - kSuffix.size()) : "";
}

class SnapshotReader {
 public:
  void item(const text::Value& item, const text::Value& list) {
    ++items_;
    try {
      std::string kind = kind_in(item);
      if (kind.empty()) kind = kind_of_items(list);
      if (kind.empty()) {
        wait_for_kind(item);
      } else {
        add(kind, item);
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("item {}: {}", items_, error.what()));
    }
  }

  void document(const text::Value& document) {
    ++documents_;
    if (document.find("items") == nullptr) {
      const std::string kind = kind_in(document);
      if (std::ranges::find(kKindNames, kind) == kKindNames.end()) not_a_snapshot();
      add(kind, document);
      return;
    }
    text::Field(document)["items"].items();  // Refuses anything but a list.
    const std::string kind = kind_of_items(document);
    if (kind.empty() && !waiting_for_kind_.empty()) throw InputError("an item has no kind");
    for (const text::Value& item : waiting_for_kind_) add(kind, item);
    waiting_for_kind_.clear();
    values_waiting_ = 0;
  }

  Snapshot finish() && {
    if (documents_ == 0) not_a_snapshot();
    for (Listing& listing : listings_) snapshot_.events.push_back(std::move(listing).finish());
    for (const Kind kind : kKinds) snapshot_.events.emplace_back(cluster::Fresh{kind, Time::max()});
    return std::move(snapshot_);
  }

 private:
  [[noreturn]] static void not_a_snapshot() {
    throw InputError(fmt::format("expected the output of `{}`", kHowToMake));
  }

  // With sorted keys, a list's kind comes last.
  void wait_for_kind(const text::Value& item) {
    values_waiting_ += values_in(item);
    if (values_waiting_ > kMaxValuesWaiting) {
      throw InputError(fmt::format(
          "items with no kind have over {} values: put the list's kind first", kMaxValuesWaiting));
    }
    waiting_for_kind_.push_back(item);
  }

  void add(std::string_view kind, const text::Value& object) {
    for (std::size_t i = 0; i < kKinds.size(); ++i) {
      if (kind != kKindNames.at(i)) continue;
      std::string warning = listings_.at(i).add(object);
      if (!warning.empty()) snapshot_.warnings.push_back(std::move(warning));
    }
  }

  std::array<Listing, 3> listings_{Listing(kKinds[0]), Listing(kKinds[1]), Listing(kKinds[2])};
  std::vector<text::Value> waiting_for_kind_;
  std::size_t values_waiting_ = 0;
  std::size_t items_ = 0;
  std::size_t documents_ = 0;
  Snapshot snapshot_;
};

void feed_file(const std::string& path, ObjectStream& stream) {
  std::ptrdiff_t line = 1;
  bool first = true;
  text::read_pieces(path, [&](std::string_view bytes) {
    if (std::exchange(first, false)) bytes = text::without_byte_order_mark(bytes);
    const std::size_t before = stream.offset();
    try {
      stream.feed(bytes);
    } catch (const SyntaxError& error) {
      line += std::ranges::count(bytes.substr(0, stream.offset() - before), '\n');
      throw InputError(fmt::format("line {}: {}. A snapshot is the output of `{}`, in UTF-8", line,
                                   error.what(), kHowToMake));
    }
    line += std::ranges::count(bytes, '\n');
  });
  if (!stream.between_documents()) throw InputError("the file ends in the middle of its JSON");
}

}  // namespace

Snapshot read_snapshot(const std::string& path) {
  SnapshotReader reader;
  ObjectStream stream({[&](const auto& item, const auto& list) { reader.item(item, list); },
                       [&](const auto& document) { reader.document(document); }});
  return text::read_in(path, [&] {
    feed_file(path, stream);
    return std::move(reader).finish();
  });
}

}  // namespace bidgate::kube
