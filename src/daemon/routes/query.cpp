#include "query.h"

#include "bidgate/config/config.h"
#include "bidgate/net/url.h"
#include "bidgate/text/amounts.h"

namespace bidgate::daemon {

text::Value parameters_in(std::string_view query, std::initializer_list<std::string_view> known) {
  text::Value parameters{.kind = text::Value::Kind::Map};
  for (const auto& [name, value] : net::parse_query(query)) {
    parameters.members.push_back({name, {}, {.kind = text::Value::Kind::String, .text = value}});
  }
  text::Field(parameters).only(known);
  return parameters;
}

Duration period_in(const text::Value& parameters, Duration usual) {
  const text::Field since = text::Field(parameters)["since"];
  return since ? since.parse(text::parse_duration) : usual;
}

Time start_of(Duration period, Time now) {
  return period == Duration::max() ? Time::min() : now - period;
}

net::Response no_chain(const Context& context) {
  if (!context.config().chain) {
    return net::problem(404, "the chain is not followed: set chain.rpc_url and chain.provider");
  }
  const std::string lag = context.chain().lag;
  return net::retry_later(503,
                          "nothing of the chain can be read yet" + (lag.empty() ? "" : ": " + lag));
}

}  // namespace bidgate::daemon
