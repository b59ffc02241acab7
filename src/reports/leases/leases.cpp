#include "bidgate/reports/leases.h"

#include <fmt/core.h>

#include <cmath>

#include "bidgate/advice/drain.h"
#include "bidgate/advice/node_index.h"
#include "bidgate/advice/unstrand.h"
#include "bidgate/model/input_error.h"
#include "bidgate/text/strings.h"
#include "no_node.h"
#include "price_list.h"

namespace bidgate::reports {
namespace {

// Keeps one page of rows, and the totals of all.
class LeasePage {
 public:
  explicit LeasePage(const LeaseQuery& query) : query_(query) {}

  void add(api::LeaseRow row) {
    api::LeaseTotals& totals = report.totals;
    ++totals.leases;
    totals.without_node += row.state == "no_node" ? 1 : 0;
    totals.stranding += row.stranded_gpus.value > 0 ? 1 : 0;
    totals.estimated += row.income.price_from == "estimate" ? 1 : 0;
    totals.gpus += row.gpus;
    if (row.state != "closing") totals.usd_per_month.amount += row.income.usd_per_month.amount;
    if (row.fits_elsewhere == false) ++*totals.nowhere_to_go;

    std::string place = place_of(row);
    if (place <= query_.page) return;
    rows_.emplace(std::move(place), std::move(row));
    if (std::ssize(rows_) <= query_.limit) return;
    rows_.erase(std::prev(rows_.end()));
    more_ = true;
  }

  api::Leases finish() && {
    if (more_) report.next = rows_.rbegin()->first;
    report.leases.reserve(rows_.size());
    while (!rows_.empty())
      report.leases.push_back(std::move(rows_.extract(rows_.begin()).mapped()));
    return std::move(report);
  }

  api::Leases report;

 private:
  // Text that sorts as the rows do, so that the last one also says where the next page starts.
  static std::string place_of(const api::LeaseRow& row) {
    constexpr std::int64_t kLargest = 999'999'999'999;
    const auto falling = [](Int128 amount) {
      return kLargest - static_cast<std::int64_t>(std::min<Int128>(amount, kLargest));
    };
    const api::LeaseName& name = row.name;
    return fmt::format(
        "{}.{:012}.{:012}.{}", row.state == "no_node" || row.fits_elsewhere == false ? 0 : 1,
        falling(std::llround(row.stranded_gpus.value * 100)),
        falling(row.income.usd_per_month.amount.attos() / (Decimal::kOne / 100)),
        name.namespace_name.empty() ? fmt::format("{}.{}.{}", name.owner, name.dseq, name.gseq)
                                    : name.namespace_name);
  }

  const LeaseQuery& query_;
  std::map<std::string, api::LeaseRow> rows_;
  bool more_ = false;
};

class LeaseDescriber {
 public:
  LeaseDescriber(const policy::ClusterView& view, const policy::Settings& settings, Time now)
      : nodes(view), view_(view), rooms_(view, settings.reserve), now_(now) {}

  api::LeaseRow row_of(const RunningLease& running, api::LeaseIncome income) const {
    const Lease& lease = running.lease;
    api::LeaseRow row{.name = lease_name({lease.owner, lease.number}, lease.namespace_name),
                      .since = lease.created,
                      .income = std::move(income)};
    const Order order = order_like(running);
    const Resources total = total_request(order, {});
    row.pods = total.pods;
    row.size = api::size_of(total);
    row.gpus = total.gpus;
    std::set<std::string> models;
    for (const Service& service : order.services) {
      for (const Card& card : service.cards) {
        if (service.gpus > 0 && !card.model.empty()) models.insert(card.model);
      }
    }
    row.gpu_models.assign(models.begin(), models.end());

    std::map<std::string, Resources> by_node;
    for (const Pod& pod : running.pods) {
      if (!pod.node.empty()) by_node[pod.node] += pod.stopping() ? Resources{} : pod.request;
    }
    for (const auto& [name, share] : by_node) {
      row.nodes.push_back(name);
      if (const std::optional<policy::NodeId> id = nodes.find(name)) {
        row.stranded_gpus.value += advice::gpus_stranded_by(share, view_.nodes[*id], view_, rooms_);
      }
    }
    set_state(running, row);
    return row;
  }

  api::LeaseRow row_without_namespace(const LeasePrice& lease) const {
    api::LeaseRow row{.name = lease_name(lease.id, ""),
                      .since = lease.started,
                      .income = known_income(lease.usd_per_month, lease.from_chain),
                      .state = "starting"};
    if (!is_overdue(lease, now_)) return row;
    row.state = "no_node";
    row.trouble = "it is active on the chain, but has no namespace: see the provider's log";
    return row;
  }

  const advice::NodeIndex nodes;

 private:
  void set_state(const RunningLease& running, api::LeaseRow& row) const {
    const NodeTest up = [this](const std::string& name) {
      const std::optional<policy::NodeId> id = nodes.find(name);
      return id && is_up(view_.nodes[*id]);
    };
    if (has_no_node(running, up, now_)) {
      row.state = "no_node";
      row.trouble = trouble_of(pod_without_node(running, up));
    } else if (running.lease.closing) {
      row.state = "closing";
    } else {
      const bool starting = std::ranges::all_of(running.pods, &Pod::stopping) ||
                            std::ranges::any_of(running.pods, &Pod::starting);
      row.state = starting ? "starting" : "running";
    }
  }

  std::string trouble_of(const Pod* pod) const {
    if (pod == nullptr) return "its namespace has no pods: see the events there";
    if (!pod->node.empty()) {
      return fmt::format("its node {} is {}", pod->node,
                         nodes.find(pod->node) ? "not ready" : "gone");
    }
    const std::string why = advice::why_nowhere(service_like(pod->request, pod->needs), view_);
    return why.empty() ? fmt::format("a node has room, so see the events of its pod {}", pod->name)
                       : why;
  }

  const policy::ClusterView& view_;
  policy::Rooms rooms_;
  Time now_;
};

// The leases that pay more get the room first.
void add_drained(std::vector<std::pair<api::LeaseRow, RunningLease>> on_node, policy::NodeId node,
                 const policy::ClusterView& view, const policy::Settings& settings,
                 const std::function<void(api::LeaseRow)>& add, std::vector<std::string>& notes) {
  std::ranges::stable_sort(on_node, std::greater(),
                           [](const auto& each) { return each.first.income.usd_per_month.amount; });
  std::vector<RunningLease> leases;
  leases.reserve(on_node.size());
  for (auto& [row, running] : on_node) leases.push_back(std::move(running));
  advice::Drained drained = advice::drain(node, leases, view, settings);
  for (std::size_t index = 0; index < on_node.size(); ++index) {
    api::LeaseRow& row = on_node[index].first;
    const auto& [fits, note] = drained.leases[index];
    row.fits_elsewhere = fits;
    if (!note.empty()) row.drain_note = note;
    add(std::move(row));
  }
  std::ranges::move(drained.notes, std::back_inserter(notes));
}

}  // namespace

api::Leases report_leases(const LeaseSources& sources, const LeaseQuery& query,
                          const policy::ClusterView& view, const policy::Settings& settings) {
  const LeaseDescriber describer(view, settings, sources.now);
  const std::optional<policy::NodeId> node = describer.nodes.find(query.node);
  if (!query.node.empty() && !node) {
    throw InputError("there is no node " + text::in_quotes(query.node) +
                     (view.doubt.empty() ? "" : ", but " + view.doubt));
  }
  const LeasePriceList prices(sources.prices, settings);
  LeasePage page(query);
  if (!view.doubt.empty()) page.report.stale = view.doubt;
  if (query.drain) page.report.totals.nowhere_to_go = 0;
  const auto wanted = [&](const std::string& owner) {
    return owner.find(query.owner) != std::string::npos;
  };
  const auto add = [&](api::LeaseRow row) {
    if (wanted(row.name.owner)) page.add(std::move(row));
  };

  std::vector<std::pair<api::LeaseRow, RunningLease>> drained;
  const NodeTest is_the_node = [&](const std::string& name) { return name == query.node; };
  sources.running(node ? is_the_node : NodeTest())([&](const RunningLease& running) {
    if (node && std::ranges::none_of(running.pods, is_the_node, &Pod::node)) return;
    // A drain judges every owner's leases together.
    if (!query.drain && !wanted(running.lease.owner)) return;
    api::LeaseRow row = describer.row_of(running, prices.income_of(running));
    if (!query.drain) return add(std::move(row));
    drained.emplace_back(std::move(row), running);
  });
  std::vector<std::string>& notes = page.report.notes;
  if (query.drain) {
    std::int64_t unjudged = view.nodes[*node].leased.pods;
    for (const auto& [row, running] : drained) {
      unjudged -= std::ranges::count(running.pods, query.node, &Pod::node);
    }
    if (unjudged > 0 && !page.report.stale) {
      page.report.stale = fmt::format("no lease's namespace accounts for {} on the node",
                                      counted(unjudged, "tenant pod"));
    }
    add_drained(std::move(drained), *node, view, settings, add, notes);
  }
  for (const auto& [id, lease] : prices.on_chain_alone()) {
    if (!node && sources.lacks_namespace(id)) add(describer.row_without_namespace(lease));
  }

  if (!prices.trouble().empty()) notes.push_back(prices.trouble());
  if (const std::int64_t estimated = page.report.totals.estimated; estimated > 0) {
    notes.push_back(
        fmt::format("For {}, no bid or chain record gives the price, so it is an "
                    "estimate at today's rates, without persistent storage or IPs.",
                    counted(estimated, "lease")));
  }
  return std::move(page).finish();
}

}  // namespace bidgate::reports
