// The allow list and the deny list, from the config's URLs.

#include "bidgate/config/fetched.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "polled.h"

namespace bidgate::daemon {
namespace {

using OwnerList = Polled<std::shared_ptr<const policy::Addresses>>;

template <std::string config::OwnerLists::* Url>
PollRequest list_request(const config::Config& config) {
  const config::OwnerLists& lists = config.owner_lists;
  return web_request({{lists.*Url}}, lists.freshness, std::chrono::seconds(20),
                     config::kMaxListBytes);
}

std::shared_ptr<const policy::Addresses> parse_list(const OwnerList::Answer& answer) {
  policy::Addresses addresses = config::parse_address_list(answer.body);
  auto last = answer.last ? *answer.last : nullptr;
  // A broken server often answers with nothing. That must not shut everyone out, or let them in.
  if (last && !last->empty() && text::trim(text::without_byte_order_mark(answer.body)).empty()) {
    throw InputError("the answer is empty. To empty the list, leave a # comment in it");
  }
  // An unchanged list keeps its pointer, so that nothing downstream sees a change.
  if (last && *last == addresses) return last;
  return std::make_shared<const policy::Addresses>(std::move(addresses));
}

Finding check_list(const OwnerList& list) {
  return list.freshness(Finding::Level::Fail, "every order is declined");
}

Finding check_allow_list(const OwnerList& list, const policy::Settings& settings) {
  if (!settings.owners.allow.empty()) {
    return list.freshness(Finding::Level::Warn, "only owners.allow get bids");
  }
  if (list.stale() || !(*list.value())->empty()) return check_list(list);
  return Finding::fail("every order is declined: the list has no address");
}

}  // namespace

std::unique_ptr<Feature> start_allow_list(Context& context) {
  OwnerList::Source source{
      .name = "allow_list",
      .request = list_request<&config::OwnerLists::allow_url>,
      .parse = parse_list,
      .health =
          [&context](const OwnerList& list) {
            return check_allow_list(list, *context.config().settings);
          },
      .on_change =
          [](const OwnerList& list) { list.show(&policy::Sources::allow_list, list.value()); }};
  return std::make_unique<OwnerList>(context, std::move(source));
}

std::unique_ptr<Feature> start_deny_list(Context& context) {
  OwnerList::Source source{.name = "deny_list",
                           .request = list_request<&config::OwnerLists::deny_url>,
                           .parse = parse_list,
                           .health = check_list,
                           .on_change = [](const OwnerList& list) {
                             list.show(&policy::Sources::deny_list, list.value());
                           }};
  return std::make_unique<OwnerList>(context, std::move(source));
}

}  // namespace bidgate::daemon
