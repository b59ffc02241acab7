#include "rpc_node.h"

#include "bidgate/config/url.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/base64.h"

namespace bidgate::daemon {
namespace {

constexpr Duration kMaxSilence = std::chrono::seconds(10);
// For a large block on a slow line.
constexpr Duration kMaxBlockTime = std::chrono::minutes(10);

// The node's own errors come with 500, and anything else is from a proxy in front of it.
bool is_from_the_node(int status) {
  return status == 200 || status == 500;
}

}  // namespace

RpcNode::RpcNode(net::Loop& loop, const std::string& url) : loop_(loop), url_(url), client_(loop) {}

net::ClientRequest RpcNode::get(const chain::Request& request) const {
  const auto [url, login] = config::split_login(url_);
  const net::Url base = net::parse_url(url);
  net::ClientRequest get{.url = base.under(request.target), .timeout = kMaxSilence};
  get.keep_alive = true;
  // A hosted node can have its key there.
  if (const std::size_t query = base.target.find('?'); query != std::string::npos) {
    get.url.target += request.target.find('?') == std::string::npos ? '?' : '&';
    get.url.target += base.target.substr(query + 1);
  }
  if (!login.empty()) get.headers.add("Authorization", "Basic " + text::base64_encode(login));
  return get;
}

void RpcNode::send(chain::Request request, Done done) {
  const Duration allowed =
      request.kind == chain::Request::Kind::Block ? kMaxBlockTime : kMaxSilence;
  const auto sent = sent_.emplace(sent_.end(), std::move(request), std::move(done), loop_);
  sent->deadline.after(allowed, [this, sent] { finish(sent, "it did not answer in time"); });
  try {
    sent->call = client_.stream(get(sent->reply.request()),
                                {.on_head =
                                     [this, sent](const net::Response& head) {
                                       if (!is_from_the_node(head.status))
                                         finish(sent, net::Fetched{{}, head}.error());
                                     },
                                 .on_data =
                                     [this, sent](std::string_view bytes) {
                                       if (!sent->reply.read(bytes)) finish(sent);
                                     },
                                 .on_end =
                                     [this, sent](const std::optional<net::Failure>& failure) {
                                       finish(sent, failure ? failure->message : "");
                                     }});
  } catch (const InputError&) {
    sent->deadline.after({}, [this, sent] { finish(sent, "chain.rpc_url cannot be used"); });
  }
}

void RpcNode::finish(std::list<Sent>::iterator sent, const std::string& failure) {
  if (!failure.empty()) sent->reply.fail(failure);
  chain::Reply reply = std::move(sent->reply);
  const Done done = std::move(sent->done);
  sent_.erase(sent);
  done(reply);
}

}  // namespace bidgate::daemon
