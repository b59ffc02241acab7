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
  closed_to_cpu_orders: boolean;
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
  totals: Room & {nodes: number; eligible_nodes: number};
  nodes: NodeRoom[];
}

interface Reason {
  code: string;
  message: string;
}

interface Replica {
  cpu_millis: number;
  memory_bytes: number;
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
    max_per_replica: number;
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
  time: string;
  owner: string;
  request: Amounts & {replicas: number; card: string};
}

interface Check extends Decision {
  name?: string;
  price_range?: {min: {usd_per_month: string}; max: {usd_per_month: string}};
  suggestions?: {message: string; usd_per_month: string}[];
  notes: string[];
}

interface SdlCheck {
  groups: Check[];
  notes: string[];
}

interface Health {
  status: "ok" | "warn" | "fail";
  mode: string;
  checks: {name: string; status: Health["status"]; message: string}[];
}
