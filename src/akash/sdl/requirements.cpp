#include "requirements.h"

#include <fmt/core.h>

#include "bidgate/text/strings.h"

namespace bidgate::akash::sdl {

using text::Field;

Requirements::Requirements(Field placement, Notes& notes) : placement_(std::move(placement)) {
  if (const Field verification = placement_["verification"]) {
    notes.add(verification, "not checked: whether the provider is verified as this asks");
  }
}

void Requirements::add(const Field& service, const Service& replica, Notes& notes) {
  if (!replica.interconnect_group.empty()) {
    add_interconnect(service.key(), replica.interconnect_group, notes);
  }
  if (const Field tee = service["params"]["tee"]) add_tee(tee, replica, notes);
}

void Requirements::add_interconnect(std::string_view service, const std::string& group,
                                    Notes& notes) {
  const Field attribute = placement_["attributes"][kInterconnectAttribute];
  if (text::lower(attribute.string_or("")) != "true") {
    placement_.fail(
        fmt::format("needs `{}: \"true\"` under `attributes`, since {} has `interconnect`",
                    kInterconnectAttribute, text::in_quotes(service)));
  }
  (group == kUnnamedGroup ? with_unnamed_group_ : with_named_group_) = text::in_quotes(service);
  if (!with_unnamed_group_.empty() && !with_named_group_.empty()) {
    placement_.fail(fmt::format(
        "mixes `interconnect: []` in {} with a named group in {}: use one form in a placement",
        with_unnamed_group_, with_named_group_));
  }
  notes.add("not checked: whether the nodes' interconnect is InfiniBand or RoCE");
}

void Requirements::add_tee(const Field& tee, const Service& replica, Notes& notes) {
  const bool with_gpus = tee.one_of({"cpu", "cpu-gpu"}) == 1;
  const std::string type = with_gpus ? "cpu-gpu" : "cpu";
  if (with_gpus && replica.gpus == 0) tee.fail("`cpu-gpu` needs a profile with a GPU");
  if (!tee_.empty() && tee_ != type) {
    tee.fail(fmt::format("the services of a placement need one type, and another has `{}`", tee_));
  }
  tee_ = type;
  notes.add(
      "not checked: `tee`. The provider must have confidential nodes, with a further 0.1 CPU and "
      "up to 128Mi of memory for each replica's sidecar");
}

}  // namespace bidgate::akash::sdl
