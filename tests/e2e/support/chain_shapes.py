"""What a CometBFT 0.38 node with Akash's modules says, as plain values."""

import base64
import datetime
import hashlib
import json
from decimal import Decimal
from fractions import Fraction

FEE_COLLECTOR = "akash1" + "feecollect0r".ljust(38, "q")
ESCROW = "akash1" + "escr0w".ljust(38, "q")


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def result(value):
    return 200, compact({"jsonrpc": "2.0", "id": -1, "result": value}).encode()


def error(text):
    fault = {"code": -32603, "message": "Internal error", "data": text}
    return 500, compact({"jsonrpc": "2.0", "id": -1, "error": fault}).encode()


def query_result(height, value=b"", code=0, log=""):
    return result({"response": {
        "code": code, "log": log, "info": "", "index": "0", "key": None,
        "value": base64.b64encode(value).decode() or None, "proofOps": None,
        "height": str(height), "codespace": "sdk" if code else ""}})


def _digest(*parts):
    return hashlib.sha256(repr(parts).encode()).digest()


def _hash(*parts):
    return _digest(*parts).hex().upper()


def _base64(data):
    return base64.b64encode(data).decode()


def _time(seconds):
    """With up to nine decimals, as Go writes it."""
    moment = datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc)
    return f"{moment:%Y-%m-%dT%H:%M:%S.%f}123Z"


def status(network, earliest, latest, time_of, catching_up):
    sync = {}
    for end, height in (("latest", latest), ("earliest", earliest)):
        sync |= {f"{end}_block_hash": _hash(height), f"{end}_app_hash": _hash("app", height),
                 f"{end}_block_height": str(height), f"{end}_block_time": _time(time_of(height))}
    return result({
        "node_info": {
            "protocol_version": {"p2p": "8", "block": "11", "app": "0"},
            "id": _hash("node")[:40].lower(), "listen_addr": "tcp://0.0.0.0:26656",
            "network": network, "version": "0.38.21", "channels": "40202122233038606100",
            "moniker": "mock", "other": {"tx_index": "on", "rpc_address": "tcp://0.0.0.0:26657"}},
        "sync_info": sync | {"catching_up": catching_up},
        "validator_info": {
            "address": _hash("validator")[:40], "voting_power": "0",
            "pub_key": {"type": "tendermint/PubKeyEd25519", "value": _base64(_digest("key"))}}})


def header(network, height, seconds):
    hashes = "last_commit data validators next_validators consensus app last_results evidence"
    return result({"header": {
        "version": {"block": "11"}, "chain_id": network, "height": str(height),
        "time": _time(seconds),
        "last_block_id": {"hash": _hash(height - 1), "parts": {"total": 1, "hash": _hash("part")}},
        **{f"{name}_hash": _hash(name, height) for name in hashes.split()},
        "proposer_address": _hash("validator")[:40]}})


def event(kind, **attributes):
    return {"type": kind, "attributes": [{"key": key, "value": value, "index": True}
                                         for key, value in attributes.items()]}


def typed_event(codec, name, fields):
    """What the codec makes of the fields, with the zeros that Go writes and it leaves out."""
    fields = codec.decode(name, codec.encode(name, fields))
    if "provider" in fields["id"]:
        fields["id"]["bseq"] = 0
    if "price" in fields:
        fields["price"]["amount"] = f"{Decimal(fields['price']['amount']):.18f}"
    return event(name, **{key: compact(fields[key]) for key in sorted(fields)})


def _payment(sender, recipient, amount):
    return [event("coin_spent", spender=sender, amount=amount),
            event("coin_received", receiver=recipient, amount=amount),
            event("transfer", recipient=recipient, sender=sender, amount=amount),
            event("message", sender=sender)]


def _tagged(events, key, value):
    tag = {"key": key, "value": value, "index": True}
    return [each | {"attributes": [*each["attributes"], tag]} for each in events]


def transaction(action, sender, events):
    """One message with these events, after those of its fee, signature and deposit."""
    signature = _base64(_digest(sender, events) * 2)
    return {
        "code": 0, "data": _base64(b"\x12\x2a\x0a\x28" + action.encode() + b"Response"), "log": "",
        "info": "", "gas_wanted": "312540", "gas_used": "204817", "events": [
            *_payment(sender, FEE_COLLECTOR, "7814uakt"),
            event("tx", fee="7814uakt", fee_payer=sender), event("tx", acc_seq=f"{sender}/4211"),
            event("tx", signature=signature),
            *_tagged([event("message", action=action, sender=sender, module=action.split(".")[1]),
                      *_payment(sender, ESCROW, "500000uact"), *events], "msg_index", "0")],
        "codespace": ""}


def block_results(height, transactions):
    rewards = [*_payment(FEE_COLLECTOR, ESCROW, "3120455uakt"),
               event("mint", bonded_ratio="0.41", inflation="0.08", amount="3120455"),
               event("rewards", amount="31204.55uakt", validator="akashvaloper1" + "q" * 38)]
    return result({
        "height": str(height), "txs_results": transactions or None,
        "finalize_block_events": _tagged(rewards, "mode", "BeginBlock"), "validator_updates": None,
        "consensus_param_updates": {
            "block": {"max_bytes": "22020096", "max_gas": "-1"},
            "evidence": {"max_age_num_blocks": "100000", "max_age_duration": "172800000000000"},
            "validator": {"pub_key_types": ["ed25519"]}},
        "app_hash": _base64(_digest("app", height))})


def attributes(pairs):
    return [{"key": key, "value": value} for key, value in sorted(pairs.items())]


def _volume(number, volume):
    wanted = {"class": volume["class"], "persistent": str(volume["class"] != "ram").lower()}
    return {"name": f"volume{number}" if number else "default",
            "quantity": {"val": str(volume["size"])},
            "attributes": [] if volume["class"] == "ephemeral" else attributes(wanted)}


def _gpu_keys(service, models):
    if not service["gpu"]["units"]:
        return []
    if models:
        return [f"vendor/nvidia/model/{model}" for model in models]
    return [f"vendor/{vendor}/model/{card['model']}"
            + "".join(f"/{key}/{card[key]}" for key in ("ram", "interface") if key in card)
            for vendor, card in service["gpu"]["attributes"]["vendor"].items()]


def resources(order, models):
    """Each service of a hook's order. `models` replaces its card with these of Nvidia's."""
    entries = []
    for number, service in enumerate(order["resources"], 1):
        ips = service["ip_lease_quantity"]
        entries.append({
            "id": number, "cpu": {"units": {"val": str(service["cpu"])}},
            "memory": {"quantity": {"val": str(service["memory"])}},
            "storage": [_volume(*each) for each in enumerate(service["storage"])],
            "gpu": {"units": {"val": str(service["gpu"]["units"])},
                    "attributes": attributes(dict.fromkeys(_gpu_keys(service, models), "true"))},
            "endpoints": [{"kind": "SHARED_HTTP"}] * (service["endpoint_quantity"] - ips)
            + [{"kind": "LEASED_IP", "sequence_number": ip + 1} for ip in range(ips)]})
    return [(entry, service["count"]) for entry, service in zip(entries, order["resources"])]


def group_spec(order, models, required, all_of, any_of):
    entries = resources(order, models)
    replicas = sum(count for _, count in entries)
    share = Fraction(order["price"]["amount"]) / replicas * 10**18
    assert share.denominator == 1, f"give the order an amount that {replicas} replicas can share"
    whole, decimals = divmod(share.numerator, 10**18)
    price = order["price"] | {"amount": f"{whole}.{decimals:018}"}
    return {
        "name": "dcloud",
        "requirements": {"signed_by": {"all_of": all_of, "any_of": any_of},
                         "attributes": attributes(required)},
        "resources": [{"resource": entry, "count": count, "price": price}
                      for entry, count in entries]}


def lease(placed):
    """A won order's lease, with its payment."""
    price = placed.price_of(placed.winner)
    state = {"closed": "closed", "insufficient_funds": "overdrawn"}.get(placed.lease_state, "open")
    return {
        "lease": {"id": placed.bid_id(placed.winner), "state": placed.lease_state, "price": price,
                  "created_at": str(placed.leased_height), "closed_on": str(placed.closed_height)},
        "escrow_payment": {
            "id": {"aid": {"scope": "deployment", "xid": f"{placed.owner}/{placed.dseq}"},
                   "xid": f"{placed.gseq}/{placed.oseq}/{placed.winner}"},
            "state": {"owner": placed.winner, "state": state, "rate": price,
                      "balance": price | {"amount": f"{placed.paid - placed.withdrawn:f}"},
                      "withdrawn": price | {"amount": str(placed.withdrawn)}}}}
