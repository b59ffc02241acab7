// What the page reads of the daemon's answers. docs/openapi.yaml describes them in full.

interface Amounts {
  cpu_millis: number;
  memory_bytes: number;
  ephemeral_storage_bytes: number;
  gpus: number;
}

interface Room {
  allocatable: Amounts;
  used: Amounts;
  pending: Amounts;
  held: Amounts;
  reserved: Amounts;
  headroom: Amounts;
  free: Amounts;
  idle_gpus: number;
  stranded_gpus: number;
}

interface NodeRoom extends Room {
  name: string;
  eligible: boolean;
  excluded?: string;
  cards: {model: string; ram: string; interface: string; count: number}[];
  unlabelled_gpus?: number;
  storage_classes: string[];
  closed_to_cpu_orders: boolean;
  troubles: Reason[];
}

type Parts = Record<"used" | "held" | "reserved" | "open", Amounts>;

interface StorageClass {
  name: string;
  nodes: number;
  free_bytes?: number;
  trouble?: string;
}

interface Reserve {
  model: string;
  idle_gpus: number;
  per_gpu: Amounts;
  some_keep_less: boolean;
  why: string;
}

interface Contract {
  owner: string;
  model: string;
  gpus: number;
  running: number;
  kept: number;
}

interface Inventory {
  reserves: Reserve[];
  contracts: Contract[];
  forgets_at_restart: boolean;
  stale?: string;
  storage_classes: StorageClass[];
  persistent_storage?: {held_bytes: number};
  ips?: {free: number; held: number; stale: boolean};
  totals: Room & {parts: Parts} &
    Record<"nodes" | "eligible_nodes" | "nodes_taking_leases" | "troubled_nodes", number>;
  nodes: NodeRoom[];
}

interface Reason {
  code: string;
  message: string;
}

interface Replica {
  usd_per_month?: string;
  sdl?: Record<"cpu" | "memory" | "storage" | "amount" | "resources", string> & {
    gpu?: {units: number};
  };
}

interface Offer extends Replica {
  most_memory?: Replica;
  reasons: Reason[];
}

interface Capacity {
  cpu_only: Offer;
  gpus: (Offer & {
    vendor: string;
    model: string;
    idle: number;
    available: number;
  })[];
}

interface Decision {
  bid: boolean;
  price?: string;
  denom?: string;
  usd_per_month?: string;
  reasons: Reason[];
  placement?: {node: string}[];
}

interface PastDecision extends Decision {
  id: string;
  time: string;
  owner: string;
  dseq?: string;
  leased?: string;
  request: Amounts & {
    services: number;
    replicas: number;
    cards?: string;
    max_price: string;
    denom: string;
  };
}

interface Decisions {
  decisions: PastDecision[];
  next?: string;
  counts: Record<"orders" | "bids" | "declined" | "would_decline", number> & {
    reasons: {code: string; orders: number}[];
  };
  source: "journal" | "memory";
  oldest?: string;
  notes: string[];
}

interface Suggestion {
  message: string;
  usd_per_month: string;
  paste?: string;
}

interface Advice {
  suggestions?: Suggestion[];
  why_no_change?: string;
  last_resort?: Suggestion;
}

interface Check extends Decision, Advice {
  name?: string;
  price_range?: {min: {usd_per_month: string}; max: {usd_per_month: string}};
  if_enforced?: Decision & Advice;
  notes: string[];
}

interface SdlCheck {
  groups: Check[];
  notes: string[];
}

interface Health {
  status: "ok" | "warn" | "fail";
  mode: string;
  bidding: boolean;
  why_not_bidding?: string;
  checks: {name: string; status: Health["status"]; message: string}[];
}
