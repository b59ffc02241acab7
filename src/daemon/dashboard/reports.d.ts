// What the pages of reports read of the daemon's answers. docs/openapi.yaml describes them in full.
// Amounts of money are decimals in strings, and times are in RFC 3339.

interface Report {
  from: string;
  to: string;
  notes: string[];
}

interface NamedLease {
  owner: string;
  dseq: string;
  gseq: number;
  oseq: number;
  namespace_name: string;
  usd_per_month: string;
  price_from: "chain" | "bid" | "estimate";
}

interface Lease extends NamedLease, Amounts {
  nodes: string[];
  since: string;
  pods: number;
  gpu_models: string[];
  stranded_gpus: number;
  state: "running" | "starting" | "closing" | "no_node";
  trouble?: string;
  fits_elsewhere?: boolean;
  drain_note?: string;
}

interface Leases {
  stale?: string;
  totals: Record<"leases" | "without_node" | "stranding" | "estimated" | "gpus", number> &
    {usd_per_month: string; nowhere_to_go?: number};
  leases: Lease[];
  next?: string;
  notes: string[];
}

interface UnstrandStep extends NamedLease {
  action: "move" | "close";
  pods: string[];
  from: string[];
  to: string[];
  commands: string[];
  warning?: string;
}

interface Stranding {
  stranded_gpus: number;
  freed_gpus: number;
  gained_usd_per_month: string;
}

interface Unstrand extends Stranding {
  stale?: string;
  lost_usd_per_month: string;
  steps: UnstrandStep[];
  nodes: (Stranding & {node: string; gpu_model: string; per_gpu: Amounts; why_not?: string})[];
  notes: string[];
}

interface Earned {
  usd: string;
  estimated_usd: string;
  estimated: boolean;
  leases: number;
}

interface GpuTime {
  installed_gpu_hours: number;
  leased_gpu_hours: number;
  own_gpu_hours: number;
  idle_gpu_hours: number;
  out_of_service_gpu_hours: number;
  idle_percent: number;
}

interface ModelEarnings extends Earned {
  gpu_model: string;
  gpu_time?: GpuTime;
}

interface Earnings extends Report {
  total: Earned;
  gpu_time?: GpuTime;
  months: (Earned & {month: string; gpu_time?: GpuTime; models: ModelEarnings[]})[];
  models: ModelEarnings[];
  owner_count: number;
  owners: (Earned & {owner: string})[];
  other_owners?: Earned;
}

interface Takings {
  orders: number;
  won: number;
  running: number;
  paid_usd: string;
  usd_per_month: string;
}

interface FlaggedLease {
  owner: string;
  dseq?: string;
  asked_for: string;
  why: string;
  started: string;
  ended?: string;
  usd_per_month: string;
  paid_usd: string;
  estimated: boolean;
}

interface Observed extends Report {
  verdict: "safe" | "worth_it" | "costly" | "too_early" | "not_observed";
  summary: string;
  mode: string;
  observed_hours: number;
  orders: number;
  bids: Takings;
  flagged: Takings;
  reasons: (Takings & {code: string})[];
  leases: FlaggedLease[];
  leases_omitted: number;
  protects: {
    stranding_leases: number;
    most_gpus_stranded: number;
    gpu_hours: number;
    gpu_worth_usd: string;
    gpus_leased_percent: number;
    likely_worth_usd: string;
    gpu_orders_blocked: number;
    unfit_leases: number;
    unfit_paid_usd: string;
    leases_without_node: number;
  };
  estimated: boolean;
}

interface ChainOrder {
  owner: string;
  dseq: string;
  gseq: number;
  oseq: number;
  outcome: string;
  story: string[];
}

interface ChainOrders {
  orders: ChainOrder[];
  lag?: string;
  notes: string[];
}

interface ProductMarket {
  per: "gpu" | "cpu";
  gpu_model?: string;
  supply: number;
  leases: number;
  owners: number;
  lower_quartile?: string;
  median?: string;
  upper_quartile?: string;
  our_price?: string;
  paid_ours_or_more_percent?: number;
  bids: {won: number; lost: number; nobody_leased: number};
  win_rate_percent?: number;
  best?: {price: string};
  advice: string;
}

interface Market extends Report {
  orders: number;
  markets: ProductMarket[];
}

type DemandCounts = Record<"asked" | "leased" | "declined_checks", number>;

type MeanAmounts = Record<"cpu_millis" | "memory_bytes" | "gpus", number>;

interface Missed extends Report {
  network_orders: number;
  orders: number;
  not_running: number;
  not_checked: number;
  groups: {remedy: string; orders: number; leased: number; owners: number; usd_per_month: string}[];
}

interface Demand extends Report {
  orders: number;
  bids: number;
  leases: number;
  declined_checks: number;
  histograms: {title: string; buckets: (DemandCounts & {label: string})[]}[];
  declines: (DemandCounts & {code: string})[];
  win_rates: {
    gpu_model?: string;
    prices: {up_to_usd_per_month: string; bids: number; won: number}[];
  }[];
  node_sizes: {
    name: string;
    points: {time: string; nodes: number; allocatable: MeanAmounts; requested: MeanAmounts}[];
  }[];
  missed?: Missed;
}
