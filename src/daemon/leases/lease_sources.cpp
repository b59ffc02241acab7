#include "lease_sources.h"

#include "bidgate/cluster/lease_table.h"

namespace bidgate::daemon {

reports::LeaseSources lease_sources(Context& context, const ReportWorker& worker) {
  const auto lacks_namespace = [&context, &worker](const OrderId& id) {
    const auto may_be_it = [&](const Lease* lease) {
      return lease->number == id.number || !lease->number.known();
    };
    bool lacks = false;
    worker.on_state_thread([&] {
      // While the chain is behind, the lease may have closed.
      const ChainView chain = context.chain();
      lacks = chain.stories && chain.lag.empty() &&
              std::ranges::none_of(context.live_cluster().cluster().leases().of_owner(id.owner),
                                   may_be_it);
    });
    return lacks;
  };
  return {std::bind_front(&ReportWorker::running_leases, &worker), context.lease_prices,
          lacks_namespace, context.clock().now()};
}

}  // namespace bidgate::daemon
