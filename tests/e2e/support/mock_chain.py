"""A chain with Akash's market, behind an RPC node on loopback.

    chain = start_chain()
    daemon = start_daemon({"chain": chain.config}, [node("a")])
    placed = chain.offer(daemon, order(cpu=2))  # The order, the hook's run, and our bid.
    chain.bid(placed, "1.5", RIVAL)
    chain.lease(placed, RIVAL)
    chain.commit()                              # Nothing shows before its block.

    old = chain.old_lease(order(gpus=1), "900", since=400)  # From before any follower's time.
    chain.withdraw(old)                         # Settles it: `old.paid` is what it has paid.
    chain.close(old, funds=5000)                # Its deposit ran out at that much.
"""

import base64
import collections
import contextlib
import copy
import dataclasses
import time
import urllib.parse
from decimal import Decimal

import pytest

from support import chain_shapes as shapes
from support.authority import Authority
from support.builders import OWNER
from support.chain_codec import Codec, is_installed
from support.chain_server import ChainServer
from support.needs import need

US = "akash1t3xpjep5pt99kefe8wlf6vjfeht3hcnxklz8nh"
RIVAL = "akash1rkc5073z4whg5uxfg9fvnmyvhq4a6rxg28dlf3"
AUDITOR = "akash1cknzecl60akcdtcqpyufenvp2fmkj84x8jprfz"
ADVERTISED = {"region": "us-west", "capabilities/gpu/vendor/nvidia/model/a100": "true"}
BLOCK_SECONDS = 6
LONGEST_PAGE = 100

# The only queries that may be sent, with the request and the response of each.
QUERIES = {
    "/akash.market.v1beta5.Query/Order": ("QueryOrderRequest", "QueryOrderResponse"),
    "/akash.market.v1beta5.Query/Bid": ("QueryBidRequest", "QueryBidResponse"),
    "/akash.market.v1beta5.Query/Lease": ("QueryLeaseRequest", "QueryLeaseResponse"),
    "/akash.market.v1beta5.Query/Leases": ("QueryLeasesRequest", "QueryLeasesResponse"),
    "/akash.provider.v1beta4.Query/Provider": ("QueryProviderRequest", "QueryProviderResponse"),
    "/akash.audit.v1.Query/ProviderAttributes": ("QueryProviderAttributesRequest",
                                                 "QueryProvidersResponse"),
}

# `kind` is a route or a query's last word. `about` is a height, or the query's fields.
Request = collections.namedtuple("Request", "kind about")
Bid = collections.namedtuple("Bid", "price model")


@dataclasses.dataclass
class ChainOrder:
    """The truth about an order. `wanted` is what the hook gets, without overcommit."""

    owner: str
    dseq: int
    gseq: int
    oseq: int
    wanted: dict
    models: list
    spec: dict
    created_height: int
    bids: dict = dataclasses.field(default_factory=dict)
    closed_bids: set = dataclasses.field(default_factory=set)
    winner: str = None
    closed: bool = False
    leased_height: int = 0
    closed_height: int = 0
    lease_state: str = None
    paid: Decimal = Decimal(0)  # As of the last settlement.
    withdrawn: int = 0

    @property
    def id(self):
        return {"owner": self.owner, "dseq": str(self.dseq), "gseq": self.gseq, "oseq": self.oseq}

    def bid_id(self, provider):
        return self.id | {"provider": provider}

    def price_of(self, provider):
        return self.wanted["price"] | {"amount": self.bids[provider].price}


class MockChain:
    """Starts with `height` empty blocks, of which the last is `ago` seconds old.

    server         has stop(), hang() and resume().
    requests       each Request so far.
    forbidden      the requests that a follower must never send. Any fails the test.
    attributes     ours, or None if we are not registered.
    audits         {auditor: the attributes of ours that it signed}.

    The faults, beside the server's:

    network        can be changed.
    catching_up    as /status has it.
    earliest       the lowest height that is not pruned.
    keeps_results  False for discard_abci_responses.
    unrun          how many of the last blocks /status counts, though they have no results yet.
    unseen         how many of the last blocks only /status knows of, as behind a load balancer.
    event_version  of the market's events from now on.
    query_code     if not 0, every query fails with it: 6 after an upgrade, 22 for not found.
    failing_kinds  if not empty, only these queries do, such as {"Leases"}.
    """

    def __init__(self, codec, network="akashnet-2", height=1000, ago=0, certificate=None):
        self.network, self.height = network, height
        self.attributes, self.audits = dict(ADVERTISED), {}
        self.requests, self.forbidden, self.orders = [], [], []
        self.catching_up, self.earliest, self.keeps_results, self.unrun = False, 1, True, 0
        self.event_version, self.query_code, self.unseen = "v1", 0, 0
        self.failing_kinds = set()
        self._codec = codec
        self._start = (height, time.time() - ago)
        self._times, self._results = {}, {}
        self._transactions, self._changed, self._state = [], [], {}
        self.servers = []
        self.server = self.add_node(certificate)
        self.url = self.server.url
        self.config = {"rpc_url": self.url, "provider": US}

    def add_node(self, certificate=None):
        """Another server for the same chain."""
        self.servers.append(ChainServer(self.answer, certificate))
        return self.servers[-1]

    def order(self, wanted, owner=OWNER, dseq=None, gseq=1, required=None, all_of=(), any_of=(),
              models=()):
        """`wanted` is from builders.order. `models` are the cards that will do, if several."""
        spec = shapes.group_spec(wanted, models, required or {}, all_of, any_of)
        placed = ChainOrder(owner, dseq or 4200 + len(self.orders), gseq, 1, wanted, models, spec,
                            self.height + 1)
        self.orders.append(placed)
        deployment = {"id": {"owner": owner, "dseq": str(placed.dseq)}, "hash": "q" * 43 + "="}
        self._send(placed, "deployment.v1beta4.MsgCreateDeployment", owner,
                   shapes.typed_event(self._codec, "akash.deployment.v1.EventDeploymentCreated",
                                      deployment),
                   self._event("OrderCreated", id=placed.id))
        return placed

    def ask(self, daemon, placed):
        """Runs the hook as the provider does. Returns its price, or None."""
        hook = daemon.hook(placed.wanted, placed.owner)
        return hook.stdout.strip() if hook.returncode == 0 else None

    def offer(self, daemon, wanted, **options):
        """An order that reaches the hook, with our bid if that gives a price."""
        placed = self.order(wanted, **options)
        if price := self.ask(daemon, placed):
            self.bid(placed, price)
        return placed

    def bid(self, placed, price, provider=US, model=None):
        """It offers `model`, or else the first that the order accepts."""
        assert provider not in placed.bids and not placed.winner and not placed.closed
        placed.bids[provider] = Bid(str(price), model or next(iter(placed.models), None))
        self._send(placed, "market.v1beta5.MsgCreateBid", provider, self._event(
            "BidCreated", id=placed.bid_id(provider), price=placed.price_of(provider)))

    def close_bid(self, placed, provider=US):
        placed.closed_bids.add(provider)
        self._send(placed, "market.v1beta5.MsgCloseBid", provider,
                   self._event("BidClosed", id=placed.bid_id(provider)))

    def lease(self, placed, provider=US):
        assert not placed.winner and not placed.closed
        placed.winner, placed.lease_state = provider, "active"
        placed.leased_height = self.height + 1
        self._send(placed, "market.v1beta5.MsgCreateLease", placed.owner, self._event(
            "LeaseCreated", id=placed.bid_id(provider), price=placed.price_of(provider)))

    def old_lease(self, wanted, price, since, until=0, provider=US, owner=OWNER, dseq=None):
        """A lease between two heights, or still running. No block has its events."""
        placed = ChainOrder(owner, dseq or 4200 + len(self.orders), 1, 1, wanted, (),
                            shapes.group_spec(wanted, (), {}, (), ()), since,
                            {provider: Bid(str(price), None)}, winner=provider,
                            leased_height=since, lease_state="active")
        if until:
            placed.closed, placed.closed_height, placed.lease_state = True, until, "closed"
            self._settle(placed, until)
        self.orders.append(placed)
        self._publish(placed)
        return placed

    def withdraw(self, placed):
        """The provider takes what is due. No event tells of it."""
        self._settle(placed, self.height + 1)
        self._send(placed, "market.v1beta5.MsgWithdrawLease", placed.winner)

    def reclaim(self, placed):
        """The provider gives notice. The lease runs and pays until it is closed."""
        placed.lease_state = "reclaiming"
        self._send(placed, "market.v1beta5.MsgLeaseStartReclaim", placed.winner, shapes.event(
            "akash.market.v1.EventLeaseReclaimStarted",
            id=shapes.compact(placed.bid_id(placed.winner) | {"bseq": 0})))

    def close(self, placed, funds=None):
        """The deployment closes, and with it any lease, which pays at most `funds` in all."""
        self._send(placed, "deployment.v1beta4.MsgCloseDeployment", placed.owner,
                   *self._close(placed, funds))

    def close_lease(self, placed):
        """The tenant closes only the lease. Returns the group's next order."""
        again = ChainOrder(placed.owner, placed.dseq, placed.gseq, placed.oseq + 1, placed.wanted,
                           placed.models, placed.spec, self.height + 1)
        self.orders.append(again)
        self._changed.append(again)
        self._send(placed, "market.v1beta5.MsgCloseLease", placed.owner,
                   *reversed(self._close(placed)), self._event("OrderCreated", id=again.id))
        return again

    def transact(self, *events):
        """A transaction with any events, from chain_shapes.event."""
        self._transactions.append(shapes.transaction("/cosmwasm.wasm.v1.MsgExecuteContract", OWNER,
                                                     events))

    @contextlib.contextmanager
    def failing(self):
        """The transactions within fail. They keep their events, and change nothing."""
        before = [copy.deepcopy(vars(placed)) for placed in self.orders]
        sent, changed = len(self._transactions), len(self._changed)
        yield
        for placed, fields in zip(self.orders, before):
            vars(placed).update(fields)
        del self.orders[len(before):], self._changed[changed:]
        for transaction in self._transactions[sent:]:
            transaction.update(code=11, codespace="sdk", log="out of gas", data=None)

    def commit(self, blocks=1, ago=0):
        """The first block has what was sent since the last. Returns the new height."""
        for placed in self._changed:
            self._publish(placed)
        for height in range(self.height + 1, self.height + 1 + blocks):
            self._times[height] = max(time.time() - ago, self.time_of(height - 1) + 0.001)
            self._results[height] = shapes.block_results(height, self._transactions)
            self._transactions, self._changed = [], []
        self.height += blocks
        return self.height

    def time_of(self, height):
        return self._times.get(height, self._start[1] - BLOCK_SECONDS * (self._start[0] - height))

    def asked(self, kind):
        """What each request of that kind was about."""
        return [request.about for request in self.requests if request.kind == kind]

    def answer(self, method, target):
        route, _, query = target.partition("?")
        arguments = dict(urllib.parse.parse_qsl(query))
        try:
            if method != "GET":
                raise ValueError("it is no GET")
            if route == "/status":
                self.requests.append(Request("status", None))
                return shapes.status(self.network, self.earliest, self.height, self.time_of,
                                     self.catching_up)
            if route in ("/header", "/block_results"):
                return self._block(route[1:], int(arguments["height"]))
            if route != "/abci_query":
                raise ValueError("it is not one of the routes")
            path, data = arguments["path"], arguments["data"]
            if not (path[0] == path[-1] == '"' and data.startswith("0x")):
                raise ValueError("the path needs quotes, and the data 0x")
            return self._query(path[1:-1], bytes.fromhex(data[2:]))
        except (LookupError, ValueError) as fault:
            self.forbidden.append(f"{method} {target}: {fault!r}")
            return shapes.error("the mock does not serve this")

    def _event(self, name, **fields):
        event = shapes.typed_event(self._codec, f"akash.market.v1.Event{name}", fields)
        return event | {"type": f"akash.market.{self.event_version}.Event{name}"}

    def _send(self, placed, message, sender, *events):
        self._changed.append(placed)
        self._transactions.append(shapes.transaction(f"/akash.{message}", sender, events))

    def _publish(self, placed):
        self._state[shapes.compact(placed.id)] = dataclasses.replace(
            placed, bids=dict(placed.bids), closed_bids=set(placed.closed_bids))

    def _settle(self, placed, height, funds=None):
        """Says whether the funds were enough. Only whole coins can be withdrawn."""
        due = Decimal(placed.bids[placed.winner].price) * (height - placed.leased_height)
        placed.paid = due if funds is None else min(due, Decimal(funds))
        placed.withdrawn = int(placed.paid)
        return placed.paid == due

    def _close(self, placed, funds=None):
        placed.closed, placed.closed_height = True, self.height + 1
        events = [self._event("OrderClosed", id=placed.id)]
        if placed.winner:
            in_full = self._settle(placed, placed.closed_height, funds)
            placed.lease_state = "closed" if in_full else "insufficient_funds"
            reason = "owner" if in_full else "reason_insufficient_funds"
            won = placed.bid_id(placed.winner)
            events += [self._event("BidClosed", id=won),
                       self._event("LeaseClosed", id=won, reason=f"lease_closed_{reason}")]
        return events

    def _block(self, kind, height):
        self.requests.append(Request(kind, height))
        if height <= 0:
            raise ValueError("heights start at 1")
        if height > self.height - self.unseen:
            return shapes.error(f"height {height} must be less than or equal to the current "
                                f"blockchain height {self.height - self.unseen}")
        if height < self.earliest:
            return shapes.error(f"height {height} is not available, lowest height is "
                                f"{self.earliest}")
        if kind == "header":
            return shapes.header(self.network, height, self.time_of(height))
        if not self.keeps_results:
            return shapes.error("node is not persisting finalize block responses")
        if height > self.height - self.unrun:
            return shapes.error(f"could not find results for height #{height}")
        return self._results.get(height) or shapes.block_results(height, [])

    def _query(self, path, data):
        package, _, kind = path[1:].partition(".Query/")
        request, response = (f"{package}.{name}" for name in QUERIES[path])
        asked = self._codec.decode(request, data)
        self.requests.append(Request(kind, asked))
        found = {"Order": self._find_order, "Bid": self._find_bid, "Provider": self._find_provider,
                 "ProviderAttributes": self._find_audits, "Lease": self._find_lease,
                 "Leases": self._list_leases}[kind](asked)
        fault = self.query_code if kind in (self.failing_kinds or {kind}) else 0
        if code := fault or (0 if found else 22):
            log = {6: "unknown query path: unknown request",
                   22: "rpc error: code = NotFound desc = not found: key not found"}
            return shapes.query_result(self.height, code=code, log=log.get(code, "invalid request"))
        return shapes.query_result(self.height, self._codec.encode(response, found))

    def _find_order(self, asked):
        if placed := self._state.get(shapes.compact(asked["id"])):
            state = "closed" if placed.closed else "active" if placed.winner else "open"
            return {"order": {"id": placed.id, "state": state, "spec": placed.spec,
                              "created_at": str(placed.created_height)}}

    def _find_bid(self, asked):
        order_id = dict(asked["id"])
        provider = order_id.pop("provider")
        placed = self._state.get(shapes.compact(order_id))
        if not placed or provider not in placed.bids:
            return None
        state = "active" if placed.winner else "open"
        if placed.closed or provider in placed.closed_bids:
            state = "closed"
        if placed.winner not in (None, provider) and provider not in placed.closed_bids:
            state = "lost"
        model = placed.bids[provider].model
        offers = [{"resources": entry, "count": count}
                  for entry, count in shapes.resources(placed.wanted, [model] if model else [])]
        return {"bid": {"id": asked["id"], "state": state, "price": placed.price_of(provider),
                        "created_at": str(placed.created_height), "resources_offer": offers},
                "escrow_account": {"state": {"owner": provider, "state": "open"}}}

    def _find_lease(self, asked):
        order_id = dict(asked["id"])
        provider = order_id.pop("provider")
        placed = self._state.get(shapes.compact(order_id))
        return shapes.lease(placed) if placed and placed.winner == provider else None

    def _list_leases(self, asked):
        """With any other filter, a real node may walk through closed leases to fill a page."""
        page = asked["pagination"]
        if asked["filters"] not in ({"state": "active"}, {"state": "reclaiming"}):
            raise ValueError("only running leases may be listed, and only by state")
        if set(page) - {"key", "limit"} or int(page["limit"]) > LONGEST_PAGE:
            raise ValueError("a page must be short, and found by its key")
        start, limit = base64.b64decode(page.get("key", "")).decode(), int(page["limit"])
        listed = sorted((key, placed) for key, placed in list(self._state.items())
                        if placed.lease_state == asked["filters"]["state"] and key >= start)
        next_key = listed[limit][0] if len(listed) > limit else ""
        return {"leases": [shapes.lease(placed) for _, placed in listed[:limit]],
                "pagination": {"next_key": base64.b64encode(next_key.encode()).decode(),
                               "total": str(len(listed[:limit]))}}

    def _find_provider(self, asked):
        if asked["owner"] == US and self.attributes is not None:
            return {"provider": {"owner": US, "host_uri": "https://provider.invalid:8443",
                                 "attributes": shapes.attributes(self.attributes), "info": {}}}

    def _find_audits(self, asked):
        if asked["owner"] == US and self.audits:
            return {"providers": [
                {"owner": US, "auditor": auditor, "attributes": shapes.attributes(signed)}
                for auditor, signed in self.audits.items()]}


@pytest.fixture(scope="session")
def chain_codec():
    need(is_installed(), "the mock chain needs Node.js and the library that scripts/test installs")
    with contextlib.closing(Codec()) as codec:
        yield codec


@pytest.fixture
def start_chain(chain_codec, tmp_path):
    """With tls=True, a daemon trusts it if it is started with env=chain.env."""
    chains = []

    def start(tls=False, **options):
        authority = Authority(tmp_path) if tls else None
        chain = MockChain(chain_codec, certificate=authority and authority.issue("rpc"), **options)
        chain.env = {"SSL_CERT_FILE": str(authority.certificate)} if tls else {}
        chains.append(chain)
        return chain

    yield start
    for server in (server for chain in chains for server in chain.servers):
        server.stop()
    assert not [request for chain in chains for request in chain.forbidden]
