// The Reflector's list, a page at a time.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bidgate/kube/objects.h"
#include "bidgate/kube/reflector.h"
#include "bidgate/text/field.h"

namespace bidgate::kube {
namespace {

using namespace std::chrono_literals;
using text::Field;

constexpr int kPageSize = 1000;

}  // namespace

Reflector::Request Reflector::begin_page(Time now) {
  std::string target = fmt::format("/api/v1/{}?limit={}", plural_of(kind_), kPageSize);
  if (page_token_.empty()) {
    listing_.emplace(kind_);
    list_began_ = now;
  } else {
    target += "&continue=" + net::percent_encode(page_token_);
  }
  stream_.emplace(ObjectStream::Handlers{
      [this](const text::Value& item, const text::Value& /*list*/) { read_item(item); },
      [this](const text::Value& page) { read_page(page); }});
  return {std::move(target), std::clamp<Duration>(max_staleness_ / 2, 10s, 60s)};
}

void Reflector::read_item(const text::Value& item) {
  warn(listing_->add(item));
}

void Reflector::read_page(const text::Value& page) {
  const Field root(page);
  if (page.find("items") == nullptr) root["items"].fail("is missing");
  root["items"].items();  // Refuses anything but a list or null.
  version_ = root["metadata"]["resourceVersion"].string();
  exchange_.next_page = root["metadata"]["continue"].string_or("");
  ++exchange_.pages;
}

void Reflector::end_page(Time now) {
  if (exchange_.pages != 1) return fail("the API server's answer is not a list");
  if (!page_token_.empty() && exchange_.next_page == page_token_) {
    return fail("the API server's list does not move on");
  }
  status_.problem.clear();
  action_.next_in = Duration{};
  page_token_ = exchange_.next_page;
  if (!page_token_.empty()) return;

  action_.events.push_back(std::move(*listing_).finish());
  listing_.reset();
  status_.listing = false;
  ++status_.lists;
  // Every page shows the cluster as it was at the first.
  announce_fresh(list_began_);
  catch_up_.fall_behind();
  if (now - list_began_ < CatchUp::kPause) catch_up_.finish();
}

}  // namespace bidgate::kube
