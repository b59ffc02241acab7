openapi: 3.1.0
info:
  title: bidgate
  version: 0.1.0
  description: >-
    The daemon's HTTP interface. A decline is a 200. A request that cannot be answered gets an
    RFC 9457 problem. The public listener serves only /v1/check and /v1/capacity, with no token.
    The webhook has a listener of its own, and speaks Kubernetes' AdmissionReview v1.
servers:
  - {url: "http://127.0.0.1:8480", description: The main listener}
security: [{token: []}, {}]

paths:
  /v1/bid:
    post:
      operationId: bid
      summary: Decide on an order, and hold its room
      parameters:
        - $ref: "#/components/parameters/Owner"
        - name: X-Hook-Timeout
          in: header
          description: Seconds that the client waits. After a start, an order waits nearly as long, and then gets a 503.
          schema: {type: number, exclusiveMinimum: 0, default: 4}
      requestBody:
        required: true
        content:
          "*/*": {schema: {$ref: "#/components/schemas/Order"}}
      responses:
        "200":
          description: A bid or a decline. One line of text, if Accept asks for text/plain.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Decision", unevaluatedProperties: false}
            text/plain:
              schema: {type: string, pattern: "^(bid [0-9]+(\\.[0-9]+)?|decline .+)\n?$"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/check:
    post:
      operationId: check
      summary: Decide on an order or an SDL, suggest changes, and hold nothing
      parameters:
        - $ref: "#/components/parameters/Owner"
        - name: owner
          in: query
          description: Applies this tenant's rules and prices, as X-Akash-Owner does. The public listener applies neither.
          schema: {type: string}
        - name: suggest
          in: query
          description: With false, a decline comes without suggestions, and sooner.
          schema: {type: boolean, default: true}
      requestBody:
        required: true
        content:
          "*/*":
            schema:
              anyOf:
                - $ref: "#/components/schemas/Order"
                - {type: [string, object], description: "An SDL of version 2.0 or 2.1, as YAML or JSON"}
      responses:
        "200":
          description: One answer for an order, or one for each group of an SDL.
          content:
            application/json:
              schema:
                oneOf:
                  - {$ref: "#/components/schemas/Check", unevaluatedProperties: false}
                  - $ref: "#/components/schemas/SdlCheck"
        default: {$ref: "#/components/responses/Problem"}

  /v1/capacity:
    get:
      operationId: capacity
      summary: The largest replicas that would get a bid now
      responses:
        "200":
          description: For an order without GPUs, and for each GPU model.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Capacity"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/inventory:
    get:
      operationId: inventory
      summary: The room on each node, and in total
      responses:
        "200":
          description: The nodes, in name order.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Inventory"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/decisions:
    get:
      operationId: decisions
      summary: The answers of /v1/bid, from the journal
      parameters:
        - name: q
          in: query
          description: Each word is a dseq, or part of the owner, a GPU model, a node or a reason.
          schema: {type: string, maxLength: 200}
        - {name: bid, in: query, schema: {type: boolean}}
        - {name: would_decline, in: query, schema: {type: boolean}}
        - {name: gpu, in: query, schema: {type: boolean}}
        - {name: owner, in: query, schema: {type: string}}
        - {name: code, in: query, schema: {$ref: "#/components/schemas/ReasonCode"}}
        - {name: reason, in: query, description: Another name for code, schema: {type: string}}
        - {name: since, in: query, schema: {type: string, examples: [15m]}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, default: 100}}
        - {name: page, in: query, description: The last answer's next, schema: {type: string}}
      responses:
        "200":
          description: Newest first.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Decisions"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/observe:
    get:
      operationId: observe
      summary: What enforcing would have cost and protected, from the journal
      parameters:
        - name: since
          in: query
          description: Without it, the whole journal.
          schema: {type: string, examples: [7d]}
      responses:
        "200":
          description: The report. With no journal, the answer is a 404.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Observed"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/demand:
    get:
      operationId: demand
      summary: What was asked for and what was leased, from the journal and the chain
      parameters:
        - name: since
          in: query
          description: Without it, the whole journal.
          schema: {type: string, examples: [7d]}
      responses:
        "200":
          description: The report. With no journal and no chain, the answer is a 404.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Demand"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/orders:
    get:
      operationId: orders
      summary: What became of a deployment's orders, for `bidgate why`
      parameters:
        - {name: dseq, in: query, required: true, schema: {type: string, pattern: "^[0-9]+$"}}
        - name: owner
          in: query
          description: With it, a deployment that bidgate has no record of is asked of the RPC node.
          schema: {type: string}
        - {name: gseq, in: query, schema: {type: integer, minimum: 0}}
        - {name: oseq, in: query, schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: Oldest first, and empty if none is known. With no chain, the answer is a 404.
          content:
            application/json:
              schema:
                type: object
                required: [orders, notes]
                additionalProperties: false
                properties:
                  orders: {type: array, items: {$ref: "#/components/schemas/ChainOrder"}}
                  lag: {type: string, description: Why the latest blocks may be missing}
                  notes: {$ref: "#/components/schemas/Notes"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/missed:
    get:
      operationId: missed
      summary: A page of the orders that never reached the hook, for `bidgate replay --orders`
      parameters:
        - {name: since, in: query, schema: {type: string, examples: [7d]}}
        - {name: page, in: query, description: The last page's `next`, schema: {type: string}}
      responses:
        "200":
          description: The page. With no chain, the answer is a 404.
          content:
            application/json:
              schema:
                type: object
                required: [lines]
                additionalProperties: false
                properties:
                  next: {type: string, description: The last page has none}
                  lines:
                    type: array
                    items:
                      type: object
                      required: [at]
                      additionalProperties: false
                      properties:
                        at: {$ref: "#/components/schemas/Amount"}
                        owner: {type: string}
                        order: {$ref: "#/components/schemas/Order"}
                        lasts: {$ref: "#/components/schemas/Amount"}
        default: {$ref: "#/components/responses/Problem"}

  /v1/market:
    get:
      operationId: market
      summary: What winning bids paid, and the price that would have earned most
      parameters:
        - name: since
          in: query
          schema: {type: string, default: 30d}
      responses:
        "200":
          description: The report. While the chain is not followed, the answer is a 404.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Market"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/leases:
    get:
      operationId: leases
      summary: Who runs what, and what a drain would leave with nowhere to go
      parameters:
        - {name: owner, in: query, description: An address or a part of one, schema: {type: string}}
        - {name: node, in: query, schema: {type: string}}
        - {name: drain, in: query, description: A node, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 5000, default: 5000}}
        - {name: page, in: query, description: The last answer's next, schema: {type: string}}
      responses:
        "200":
          description: First those with no node or nowhere to go, then by GPUs stranded, then by price.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Leases"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/unstrand:
    get:
      operationId: unstrand
      summary: The moves or closures that would free stranded GPUs
      responses:
        "200":
          description: The plan. Nothing is changed.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Unstrand"}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/earnings:
    get:
      operationId: earnings
      summary: What leases earned, by month, GPU model and owner, and the idle GPU time
      parameters:
        - name: from
          in: query
          description: The first month, in UTC. By default, the report has twelve.
          schema: {$ref: "#/components/schemas/Month"}
        - name: to
          in: query
          description: The last month. By default, this one.
          schema: {$ref: "#/components/schemas/Month"}
        - name: owner
          in: query
          description: Only this owner's leases, and no GPU time.
          schema: {type: string}
        - name: limit
          in: query
          description: How many owners the JSON lists.
          schema: {type: integer, minimum: 0, maximum: 1000, default: 50}
        - name: format
          in: query
          schema: {enum: [json, csv], default: json}
        - name: after
          in: query
          description: >-
            Asks for the CSV in pages: empty for the first, and then the last page's X-Next-After.
            Without it, the owners past the first 2 MiB are summed as "(other owners)".
          schema: {type: string}
      responses:
        "200":
          description: The report.
          headers:
            X-Warning: {description: Why the CSV may lack leases., schema: {type: string}}
            X-Next-After: {description: Only if another page follows., schema: {type: string}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Earnings"}}
            text/csv: {schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/journal:
    get:
      operationId: journal
      summary: A page of the journal, for `bidgate replay --url`
      parameters:
        - name: page
          in: query
          description: As the page before gave it. Without it, the first.
          schema: {type: string}
      responses:
        "200":
          description: The page. With no journal, the answer is a 404.
          content:
            application/octet-stream: {schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}

  /health:
    get:
      operationId: health
      summary: Whether the daemon is able to bid, with named checks
      security: []
      responses:
        "200":
          description: Able to bid.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Health"}}
        "503":
          description: No order can get a bid.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Health"}}
        default: {$ref: "#/components/responses/Problem"}

  /livez:
    get:
      operationId: livez
      summary: Whether the bidding thread runs
      security: []
      responses:
        "200":
          description: It does.
          content:
            text/plain: {schema: {const: "ok\n"}}
        default: {$ref: "#/components/responses/Problem"}

  /readyz:
    get:
      operationId: readyz
      summary: Whether this copy has stopped waiting for its turn to bid
      security: []
      responses:
        "200":
          description: It has.
          content:
            text/plain: {schema: {const: "ok\n"}}
        default: {$ref: "#/components/responses/Problem"}

  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      security: []
      responses:
        "200":
          description: In the text format.
          content:
            text/plain: {schema: {type: string, pattern: "# TYPE bidgate_"}}
        default: {$ref: "#/components/responses/Problem"}

  /:
    get:
      operationId: dashboard
      summary: The dashboard, whose scripts and styles are under /dashboard/
      security: []
      responses:
        "200":
          description: The page.
          content:
            text/html: {schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed under /v1/ once server.token_file is set.}

  parameters:
    Owner:
      name: X-Akash-Owner
      in: header
      description: The tenant's address. The public listener ignores it.
      schema: {type: string}

  responses:
    Problem:
      description: Why the request was not answered.
      content:
        application/problem+json:
          schema:
            type: object
            required: [title, status, detail]
            additionalProperties: false
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer, minimum: 400, maximum: 599}
              detail: {type: string}

  schemas:
    Amount: {type: integer, minimum: 0}
    Decimal: {type: string, pattern: "^[0-9]+(\\.[0-9]{1,18})?$"}
    Time: {type: string, format: date-time}
    Mode: {enum: [enforce, observe, paused]}
    Notes: {type: array, items: {type: string}}

    Resources:
      type: object
      required: [cpu_millis, memory_bytes, ephemeral_storage_bytes, gpus, pods]
      additionalProperties: false
      properties:
        cpu_millis: {$ref: "#/components/schemas/Amount"}
        memory_bytes: {$ref: "#/components/schemas/Amount"}
        ephemeral_storage_bytes: {$ref: "#/components/schemas/Amount"}
        gpus: {$ref: "#/components/schemas/Amount"}
        pods: {$ref: "#/components/schemas/Amount"}

    Order:
      description: What the provider writes to the hook. Amounts are per replica, after overcommit.
      type: object
      required: [resources, price]
      properties:
        resources:
          type: array
          minItems: 1
          items:
            type: object
            required: [cpu, memory, count]
            properties:
              cpu: {$ref: "#/components/schemas/Amount", description: Millicores}
              cpu_arch:
                description: Only nodes of this architecture. No provider sends it, but a check may.
                enum: [amd64, arm64]
              memory: {$ref: "#/components/schemas/Amount", description: Bytes}
              gpu:
                type: object
                properties:
                  units: {$ref: "#/components/schemas/Amount"}
                  attributes:
                    type: object
                    examples: [{vendor: {nvidia: {model: a100, ram: 80Gi, interface: sxm}}}]
                    properties:
                      interconnect:
                        description: >-
                          A group's replicas take distinct nodes, with an RDMA unit for each GPU.
                          No provider sends it, but a check may.
                        type: object
                        required: [group]
                        properties:
                          group: {type: string, maxLength: 63}
              storage:
                type: array
                items:
                  type: object
                  required: [class, size]
                  properties:
                    class: {type: string, examples: [ephemeral, ram, beta3]}
                    size: {$ref: "#/components/schemas/Amount", description: Bytes}
              count: {type: integer, minimum: 1}
              endpoint_quantity: {$ref: "#/components/schemas/Amount"}
              ip_lease_quantity: {$ref: "#/components/schemas/Amount"}
        price:
          description: The tenant's maximum for the whole order, per block.
          type: object
          required: [denom, amount]
          properties:
            denom: {type: string}
            amount: {$ref: "#/components/schemas/Decimal"}
        price_precision: {type: integer, minimum: 0, maximum: 18, default: 6}

    ReasonCode:
      enum: [no_capacity, provider_refuses, gpu_reserve, strands_gpus, hides_gpus, kept_for_contract,
             update_headroom, storage_reserve, ip_reserve, ratio, max_leased, owner_limit,
             replica_limit, owner_denied, price_too_low, denom, inventory_stale, source_stale,
             search_limit, paused]

    Reasons:
      type: array
      items:
        type: object
        required: [code, message]
        additionalProperties: false
        properties:
          code: {$ref: "#/components/schemas/ReasonCode"}
          message: {type: string}

    Price:
      type: object
      required: [price, usd_per_month]
      properties:
        price: {$ref: "#/components/schemas/Decimal", description: Per block}
        usd_per_month: {$ref: "#/components/schemas/Decimal"}

    Decision:
      type: object
      required: [bid, reasons]
      properties:
        bid: {type: boolean}
        price: {$ref: "#/components/schemas/Decimal", description: Per block}
        denom: {type: string}
        usd_per_month: {$ref: "#/components/schemas/Decimal"}
        reasons:
          $ref: "#/components/schemas/Reasons"
          description: Every rule that failed. In observe mode a bid can have some.
        placement:
          description: Left out on the public listener.
          type: array
          items:
            type: object
            required: [service, node, replicas]
            additionalProperties: false
            properties:
              service: {type: integer, minimum: 0, description: An index into the order's resources}
              node: {type: string}
              replicas: {type: integer, minimum: 1}
      if: {properties: {bid: {const: true}}}
      then: {required: [price, denom, usd_per_month]}
      else: {properties: {reasons: {minItems: 1}}}

    Decisions:
      type: object
      required: [decisions, counts, source, notes]
      additionalProperties: false
      properties:
        decisions: {type: array, items: {$ref: "#/components/schemas/PastDecision"}}
        next: {type: string, description: Only if older ones match}
        counts:
          description: Of all that match, on every page. would_decline is a part of bids.
          type: object
          required: [orders, bids, declined, would_decline, reasons]
          additionalProperties: false
          properties:
            orders: {$ref: "#/components/schemas/Amount"}
            bids: {$ref: "#/components/schemas/Amount"}
            declined: {$ref: "#/components/schemas/Amount"}
            would_decline: {$ref: "#/components/schemas/Amount"}
            reasons:
              type: array
              items:
                type: object
                required: [code, orders]
                additionalProperties: false
                properties:
                  code: {$ref: "#/components/schemas/ReasonCode"}
                  orders: {$ref: "#/components/schemas/Amount"}
        source: {enum: [journal, memory]}
        oldest: {$ref: "#/components/schemas/Time"}
        notes: {type: array, items: {type: string}}

    PastDecision:
      $ref: "#/components/schemas/Decision"
      required: [id, time, owner, would_decline, held, placement, placement_omitted, request]
      unevaluatedProperties: false
      properties:
        id: {type: string, description: "The same in every answer, and after a restart"}
        time: {$ref: "#/components/schemas/Time"}
        owner: {type: string}
        would_decline: {type: boolean, description: A bid in observe mode that a rule would refuse}
        held: {type: boolean}
        placement_omitted: {$ref: "#/components/schemas/Amount"}
        took_ms: {type: number, minimum: 0, description: Left out if an older release recorded it}
        dseq: {type: string, description: "If its lease gives one, or it was searched for"}
        leased: {$ref: "#/components/schemas/Time"}
        request: {$ref: "#/components/schemas/OrderTotals"}

    OrderTotals:
      description: The order's totals.
      type: object
      required: [services, replicas, cpu_millis, memory_bytes, ephemeral_storage_bytes, gpus,
                 card, max_price, denom]
      additionalProperties: false
      properties:
        services: {$ref: "#/components/schemas/Amount"}
        replicas: {$ref: "#/components/schemas/Amount"}
        cpu_millis: {$ref: "#/components/schemas/Amount"}
        memory_bytes: {$ref: "#/components/schemas/Amount"}
        ephemeral_storage_bytes: {$ref: "#/components/schemas/Amount"}
        gpus: {$ref: "#/components/schemas/Amount"}
        card: {type: string, description: The first that it names}
        cards: {type: string, examples: [a100 and h100]}
        max_price: {$ref: "#/components/schemas/Decimal"}
        denom: {type: string}

    Takings:
      description: Some bids, and the leases that they won.
      type: object
      required: [orders, won, running, paid_usd, usd_per_month]
      properties:
        orders: {$ref: "#/components/schemas/Amount"}
        won: {$ref: "#/components/schemas/Amount"}
        running: {$ref: "#/components/schemas/Amount"}
        paid_usd: {$ref: "#/components/schemas/Decimal"}
        usd_per_month: {$ref: "#/components/schemas/Decimal"}

    Observed:
      description: Flagged bids are those that enforcing would have declined.
      type: object
      required: [verdict, summary, mode, from, to, observed_hours, orders, other_modes_orders, bids,
                 flagged, reasons, leases, leases_omitted, protects, estimated, notes]
      additionalProperties: false
      properties:
        verdict: {enum: [safe, worth_it, costly, too_early, not_observed]}
        summary: {type: string}
        mode: {$ref: "#/components/schemas/Mode"}
        from: {$ref: "#/components/schemas/Time"}
        to: {$ref: "#/components/schemas/Time"}
        observed_hours: {type: number, minimum: 0}
        orders: {$ref: "#/components/schemas/Amount"}
        other_modes_orders: {$ref: "#/components/schemas/Amount"}
        bids: {$ref: "#/components/schemas/Takings", unevaluatedProperties: false}
        flagged: {$ref: "#/components/schemas/Takings", unevaluatedProperties: false}
        reasons:
          type: array
          items:
            $ref: "#/components/schemas/Takings"
            required: [code]
            unevaluatedProperties: false
            properties:
              code: {$ref: "#/components/schemas/ReasonCode"}
        leases:
          description: The flagged leases that paid most.
          type: array
          maxItems: 50
          items:
            type: object
            required: [owner, asked_for, codes, why, started, usd_per_month, paid_usd, estimated]
            additionalProperties: false
            properties:
              owner: {type: string}
              dseq: {type: string}
              asked_for: {type: string}
              codes: {type: array, items: {$ref: "#/components/schemas/ReasonCode"}}
              why: {type: string}
              started: {$ref: "#/components/schemas/Time"}
              ended: {$ref: "#/components/schemas/Time"}
              usd_per_month: {$ref: "#/components/schemas/Decimal"}
              paid_usd: {$ref: "#/components/schemas/Decimal"}
              estimated: {type: boolean}
        leases_omitted: {$ref: "#/components/schemas/Amount"}
        protects:
          type: object
          required: [stranding_leases, most_gpus_stranded, gpu_hours, gpu_worth_usd,
                     gpus_leased_percent, likely_worth_usd, gpu_orders_blocked, unfit_leases,
                     unfit_paid_usd, leases_without_node]
          additionalProperties: false
          properties:
            stranding_leases: {$ref: "#/components/schemas/Amount"}
            most_gpus_stranded: {$ref: "#/components/schemas/Amount"}
            gpu_hours: {type: number, minimum: 0}
            gpu_worth_usd: {$ref: "#/components/schemas/Decimal"}
            gpus_leased_percent: {$ref: "#/components/schemas/Amount"}
            likely_worth_usd: {$ref: "#/components/schemas/Decimal"}
            gpu_orders_blocked: {$ref: "#/components/schemas/Amount"}
            unfit_leases: {$ref: "#/components/schemas/Amount"}
            unfit_paid_usd: {$ref: "#/components/schemas/Decimal"}
            leases_without_node: {$ref: "#/components/schemas/Amount"}
        estimated: {type: boolean}
        notes: {$ref: "#/components/schemas/Notes"}

    ChainOrder:
      description: Prices are for the whole order, per block. Whatever is not known is left out.
      type: object
      required: [owner, dseq, gseq, oseq, outcome, winning_price, reasons, our_bid_placed, story]
      additionalProperties: false
      properties:
        owner: {type: string}
        dseq: {type: string}
        gseq: {$ref: "#/components/schemas/Amount"}
        oseq: {$ref: "#/components/schemas/Amount"}
        outcome: {enum: [not_asked, declined, open, won, lost, closed]}
        winning_price: {oneOf: [{$ref: "#/components/schemas/Decimal"}, {type: "null"}]}
        reasons:
          type: array
          items:
            type: object
            required: [code, message]
            additionalProperties: false
            properties:
              code:
                oneOf:
                  - {$ref: "#/components/schemas/ReasonCode"}
                  - {$ref: "#/components/schemas/CauseCode"}
              message: {type: string}
        denom: {type: string}
        winner: {type: string}
        winning_usd_per_month: {$ref: "#/components/schemas/Decimal"}
        our_price: {$ref: "#/components/schemas/Decimal"}
        our_usd_per_month: {$ref: "#/components/schemas/Decimal"}
        our_bid_placed: {type: boolean, description: Whether our bid was seen on the chain}
        rival_bids: {$ref: "#/components/schemas/Amount"}
        lowest_rival_price: {$ref: "#/components/schemas/Decimal"}
        created: {$ref: "#/components/schemas/Time"}
        asked: {$ref: "#/components/schemas/Time", description: When the hook ran}
        leased: {$ref: "#/components/schemas/Time"}
        closed: {$ref: "#/components/schemas/Time"}
        request: {$ref: "#/components/schemas/OrderTotals"}
        story: {$ref: "#/components/schemas/Notes"}

    CauseCode:
      enum: [attribute, auditor, capability, invalid_order, no_room, unexplained, not_running,
             not_checked]

    Missed:
      type: object
      required: [from, to, network_orders, orders, not_running, not_checked, groups, notes]
      additionalProperties: false
      properties:
        from: {$ref: "#/components/schemas/Time"}
        to: {$ref: "#/components/schemas/Time"}
        network_orders: {$ref: "#/components/schemas/Amount"}
        orders: {$ref: "#/components/schemas/Amount", description: Those in the groups}
        not_running: {$ref: "#/components/schemas/Amount", description: Those in no group}
        not_checked: {$ref: "#/components/schemas/Amount", description: Those in no group}
        groups:
          description: The most income first. A last one with no causes is all the rest.
          type: array
          items:
            type: object
            required: [remedy, causes, orders, leased, owners, usd_per_month]
            additionalProperties: false
            properties:
              remedy: {type: string, description: Names are between backticks}
              causes:
                type: array
                items:
                  type: object
                  required: [code, subject]
                  additionalProperties: false
                  properties:
                    code: {$ref: "#/components/schemas/CauseCode"}
                    subject: {type: string}
              orders: {$ref: "#/components/schemas/Amount"}
              leased: {$ref: "#/components/schemas/Amount"}
              owners: {$ref: "#/components/schemas/Amount"}
              usd_per_month: {$ref: "#/components/schemas/Decimal"}
        notes: {$ref: "#/components/schemas/Notes"}

    Series:
      type: object
      required: [asked, leased, declined_checks]
      properties:
        asked: {$ref: "#/components/schemas/Amount"}
        leased: {$ref: "#/components/schemas/Amount"}
        declined_checks: {$ref: "#/components/schemas/Amount"}

    MeanAmounts:
      type: object
      required: [cpu_millis, memory_bytes, gpus]
      additionalProperties: false
      properties:
        cpu_millis: {$ref: "#/components/schemas/Amount"}
        memory_bytes: {$ref: "#/components/schemas/Amount"}
        gpus: {type: number, minimum: 0}

    Demand:
      type: object
      required: [from, to, orders, bids, declined, leases, declined_checks, orders_not_recorded,
                 histograms, declines, win_rates, node_sizes, notes]
      additionalProperties: false
      properties:
        from: {$ref: "#/components/schemas/Time"}
        to: {$ref: "#/components/schemas/Time"}
        orders: {$ref: "#/components/schemas/Amount"}
        bids: {$ref: "#/components/schemas/Amount"}
        declined: {$ref: "#/components/schemas/Amount"}
        leases: {$ref: "#/components/schemas/Amount"}
        declined_checks: {$ref: "#/components/schemas/Amount"}
        orders_not_recorded: {$ref: "#/components/schemas/Amount"}
        histograms:
          type: array
          items:
            type: object
            required: [name, title, buckets]
            additionalProperties: false
            properties:
              name: {type: string}
              title: {type: string}
              buckets:
                type: array
                items:
                  $ref: "#/components/schemas/Series"
                  required: [label, up_to]
                  unevaluatedProperties: false
                  properties:
                    label: {type: string}
                    up_to: {type: [integer, "null"], description: Null for the last bucket}
        declines:
          type: array
          items:
            $ref: "#/components/schemas/Series"
            required: [code]
            unevaluatedProperties: false
            properties:
              code: {$ref: "#/components/schemas/ReasonCode"}
        win_rates:
          type: array
          items:
            type: object
            required: [per, prices]
            additionalProperties: false
            properties:
              per: {enum: [cpu, gpu], description: What the prices are for one of}
              gpu_model: {type: string}
              prices:
                type: array
                items:
                  type: object
                  required: [up_to_usd_per_month, bids, won]
                  additionalProperties: false
                  properties:
                    up_to_usd_per_month: {$ref: "#/components/schemas/Decimal"}
                    bids: {$ref: "#/components/schemas/Amount"}
                    won: {$ref: "#/components/schemas/Amount"}
        node_sizes:
          type: array
          items:
            type: object
            required: [name, points]
            additionalProperties: false
            properties:
              name: {type: string}
              points:
                type: array
                items:
                  type: object
                  required: [time, nodes, allocatable, requested]
                  additionalProperties: false
                  properties:
                    time: {$ref: "#/components/schemas/Time"}
                    nodes: {$ref: "#/components/schemas/Amount"}
                    allocatable: {$ref: "#/components/schemas/MeanAmounts"}
                    requested: {$ref: "#/components/schemas/MeanAmounts"}
        missed: {$ref: "#/components/schemas/Missed", description: If the chain is followed}
        notes: {$ref: "#/components/schemas/Notes"}

    Month: {type: string, pattern: '^\d{4}-\d{2}$'}
    Hours: {type: number, minimum: 0}

    Size:
      type: object
      required: [cpu_millis, memory_bytes, ephemeral_storage_bytes]
      properties:
        cpu_millis: {$ref: "#/components/schemas/Amount"}
        memory_bytes: {$ref: "#/components/schemas/Amount"}
        ephemeral_storage_bytes: {$ref: "#/components/schemas/Amount"}

    PricedLease:
      type: object
      required: [owner, dseq, gseq, oseq, namespace_name, usd_per_month, price_from]
      properties:
        owner: {type: string}
        dseq: {type: string, description: Empty if the namespace's labels give none}
        gseq: {$ref: "#/components/schemas/Amount"}
        oseq: {$ref: "#/components/schemas/Amount"}
        namespace_name: {type: string, description: Empty if only the chain has shown the lease}
        usd_per_month: {$ref: "#/components/schemas/Decimal"}
        price_from: {enum: [chain, bid, estimate]}

    Leases:
      type: object
      required: [totals, notes, leases]
      additionalProperties: false
      properties:
        stale: {type: string, description: Why the figures cannot be trusted}
        totals:
          type: object
          required: [leases, without_node, stranding, estimated, gpus, usd_per_month]
          additionalProperties: false
          properties:
            leases: {$ref: "#/components/schemas/Amount"}
            without_node: {$ref: "#/components/schemas/Amount"}
            stranding: {$ref: "#/components/schemas/Amount", description: Leases that strand GPUs}
            estimated: {$ref: "#/components/schemas/Amount"}
            gpus: {$ref: "#/components/schemas/Amount"}
            usd_per_month: {$ref: "#/components/schemas/Decimal", description: Without those that are closing}
            nowhere_to_go: {$ref: "#/components/schemas/Amount", description: Only for a drain}
        notes: {$ref: "#/components/schemas/Notes"}
        leases:
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/PricedLease"}, {$ref: "#/components/schemas/Size"}]
            required: [nodes, since, pods, gpus, gpu_models, stranded_gpus, state]
            unevaluatedProperties: false
            properties:
              nodes: {type: array, items: {type: string}}
              since: {$ref: "#/components/schemas/Time"}
              pods: {$ref: "#/components/schemas/Amount"}
              gpus: {$ref: "#/components/schemas/Amount"}
              gpu_models: {type: array, items: {type: string}}
              stranded_gpus: {type: number, minimum: 0}
              state: {enum: [running, starting, closing, no_node]}
              trouble: {type: string, description: Why it has no node}
              fits_elsewhere: {type: boolean, description: Only for a drain}
              drain_note: {type: string, description: "Why it does not fit, or what that depends on"}
        next: {type: string}

    Unstrand:
      type: object
      required: [stranded_gpus, freed_gpus, gained_usd_per_month, lost_usd_per_month, steps, nodes, notes]
      additionalProperties: false
      properties:
        stale: {type: string, description: Why the figures cannot be trusted. There are then no steps.}
        stranded_gpus: {$ref: "#/components/schemas/Amount"}
        freed_gpus: {$ref: "#/components/schemas/Amount"}
        gained_usd_per_month: {$ref: "#/components/schemas/Decimal", description: Once the freed GPUs are leased}
        lost_usd_per_month: {$ref: "#/components/schemas/Decimal"}
        steps:
          description: To be followed in order.
          type: array
          items:
            $ref: "#/components/schemas/PricedLease"
            required: [action, pods, from, to, commands]
            unevaluatedProperties: false
            properties:
              action: {enum: [move, close]}
              pods: {type: array, items: {type: string}, description: Those that move}
              from: {type: array, items: {type: string}}
              to: {type: array, items: {type: string}}
              commands: {type: array, items: {type: string}, description: For a shell}
              warning: {type: string}
        nodes:
          type: array
          items:
            type: object
            required: [node, gpu_model, stranded_gpus, freed_gpus, per_gpu, gained_usd_per_month]
            additionalProperties: false
            properties:
              node: {type: string}
              gpu_model: {type: string}
              stranded_gpus: {$ref: "#/components/schemas/Amount"}
              freed_gpus: {$ref: "#/components/schemas/Amount"}
              per_gpu: {$ref: "#/components/schemas/Size", description: What each freed GPU has room for}
              gained_usd_per_month: {$ref: "#/components/schemas/Decimal"}
              why_not: {type: string, description: Why the rest stay stranded}
        notes: {$ref: "#/components/schemas/Notes"}

    Earned:
      description: A sum of the CSV's rows, so all totals agree to the cent.
      type: object
      required:
        [usd, usd_from_chain, usd_from_bids, usd_from_rates, estimated_usd, estimated, leases]
      properties:
        usd: {$ref: "#/components/schemas/Decimal", description: The sum of the next three}
        usd_from_chain: {$ref: "#/components/schemas/Decimal"}
        usd_from_bids: {$ref: "#/components/schemas/Decimal"}
        usd_from_rates: {$ref: "#/components/schemas/Decimal"}
        estimated_usd: {$ref: "#/components/schemas/Decimal", description: The last two and AKT}
        estimated: {type: boolean}
        leases: {$ref: "#/components/schemas/Amount"}

    GpuTime:
      description: Over the time that was observed. Installed is leased, own and idle together.
      type: object
      required: [installed_gpu_hours, leased_gpu_hours, own_gpu_hours, idle_gpu_hours,
                 out_of_service_gpu_hours, idle_percent]
      additionalProperties: false
      properties:
        installed_gpu_hours: {$ref: "#/components/schemas/Hours"}
        leased_gpu_hours: {$ref: "#/components/schemas/Hours"}
        own_gpu_hours: {$ref: "#/components/schemas/Hours", description: Of pods of no tenant}
        idle_gpu_hours: {$ref: "#/components/schemas/Hours"}
        out_of_service_gpu_hours: {$ref: "#/components/schemas/Hours", description: Part of idle}
        idle_percent: {$ref: "#/components/schemas/Amount"}

    ModelEarnings:
      allOf: [{$ref: "#/components/schemas/Earned"}]
      required: [gpu_model]
      unevaluatedProperties: false
      properties:
        gpu_model: {type: string, description: 'Or "none" without GPUs, or "unknown"'}
        gpu_time: {$ref: "#/components/schemas/GpuTime"}

    Earnings:
      type: object
      required: [from, to, total, months, models, owner_count, owners, notes]
      additionalProperties: false
      properties:
        from: {$ref: "#/components/schemas/Time"}
        to: {$ref: "#/components/schemas/Time"}
        total: {$ref: "#/components/schemas/Earned"}
        gpu_time: {$ref: "#/components/schemas/GpuTime"}
        months:
          description: Oldest first, from the first that has a record.
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/Earned"}]
            required: [month, hours, unobserved_hours, models]
            unevaluatedProperties: false
            properties:
              month: {$ref: "#/components/schemas/Month"}
              gpu_time: {$ref: "#/components/schemas/GpuTime"}
              hours: {$ref: "#/components/schemas/Hours", description: So far}
              unobserved_hours: {$ref: "#/components/schemas/Hours"}
              models: {type: array, items: {$ref: "#/components/schemas/ModelEarnings"}}
        models: {type: array, items: {$ref: "#/components/schemas/ModelEarnings"}}
        owner_count: {$ref: "#/components/schemas/Amount"}
        owners:
          description: Those that paid most.
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/Earned"}]
            required: [owner]
            unevaluatedProperties: false
            properties:
              owner: {type: string}
        other_owners: {$ref: "#/components/schemas/Earned", description: Those past the limit}
        notes: {$ref: "#/components/schemas/Notes"}

    Market:
      type: object
      required: [from, to, orders, markets, notes]
      additionalProperties: false
      properties:
        from: {$ref: "#/components/schemas/Time"}
        to: {$ref: "#/components/schemas/Time"}
        orders: {$ref: "#/components/schemas/Amount"}
        markets: {type: array, items: {$ref: "#/components/schemas/ProductMarket"}}
        notes: {$ref: "#/components/schemas/Notes"}

    ProductMarket:
      description: >-
        One GPU model, or all work without GPUs. Prices are a whole order's, in USD a month for each
        GPU or CPU. A figure that too few owners stand behind is left out.
      type: object
      required: [per, supply, rate, leases, owners, bids, advice]
      additionalProperties: false
      properties:
        per: {enum: [cpu, gpu]}
        gpu_model: {type: string}
        supply: {$ref: "#/components/schemas/Amount"}
        rate: {$ref: "#/components/schemas/Decimal", description: In pricing.usd_per_month}
        leases: {$ref: "#/components/schemas/Amount"}
        owners: {$ref: "#/components/schemas/Amount"}
        lower_quartile: {$ref: "#/components/schemas/Decimal"}
        median: {$ref: "#/components/schemas/Decimal"}
        upper_quartile: {$ref: "#/components/schemas/Decimal"}
        our_price: {$ref: "#/components/schemas/Decimal"}
        paid_ours_or_more_percent: {$ref: "#/components/schemas/Amount"}
        bids:
          type: object
          required: [won, lost, nobody_leased]
          additionalProperties: {$ref: "#/components/schemas/Amount"}
        win_rate_percent: {$ref: "#/components/schemas/Amount"}
        best:
          type: object
          required: [price, low, high, rate, percent_of_ours, confidence, owners, sells_out]
          additionalProperties: false
          properties:
            price: {$ref: "#/components/schemas/Decimal"}
            low: {$ref: "#/components/schemas/Decimal"}
            high: {$ref: "#/components/schemas/Decimal"}
            rate: {$ref: "#/components/schemas/Decimal", description: That gives that price}
            percent_of_ours: {$ref: "#/components/schemas/Amount"}
            confidence: {enum: [low, medium, high]}
            owners: {$ref: "#/components/schemas/Amount"}
            sells_out: {type: boolean, description: There is demand for the whole supply}
        advice: {type: string}

    Health:
      type: object
      required: [status, mode, cluster, last_order, checks, bidding]
      additionalProperties: false
      properties:
        status: {enum: [ok, warn, fail], description: The worst of the checks}
        mode: {$ref: "#/components/schemas/Mode"}
        cluster: {enum: [live, snapshot]}
        last_order: {type: [string, "null"], format: date-time}
        bidding: {type: boolean, description: "False if a check fails, or no node can take a lease"}
        why_not_bidding: {type: string, examples: ["no node can take a lease: 3 are cordoned"]}
        checks:
          type: array
          items:
            type: object
            required: [name, status, ok, message]
            additionalProperties: false
            properties:
              name: {type: string}
              status: {enum: [ok, warn, fail]}
              ok: {type: boolean}
              message: {type: string}

    Suggestion:
      $ref: "#/components/schemas/Price"
      required: [message, order]
      unevaluatedProperties: false
      properties:
        message: {type: string, examples: ["lower `web` from 32 to 22 CPU"]}
        order: {$ref: "#/components/schemas/Order"}
        sdl: {type: object, description: "For an SDL: the changed group's resources and prices"}
        paste: {type: string, description: "For an SDL: the parts that change, as YAML"}

    Advised:
      $ref: "#/components/schemas/Decision"
      properties:
        suggestions:
          description: For a decline. Each one gets a bid by itself. The smallest change is first.
          type: array
          items: {$ref: "#/components/schemas/Suggestion"}
        why_no_change: {type: string, description: If suggestions were sought and there are none}
        last_resort:
          $ref: "#/components/schemas/Suggestion"
          description: Beside that, a change that gets a bid by dropping persistent volumes.

    Check:
      $ref: "#/components/schemas/Advised"
      required: [notes]
      properties:
        price_range:
          description: Where an SDL leaves the GPU model open, and the models that fit differ in price.
          type: object
          required: [min, max]
          additionalProperties: false
          properties:
            min: {$ref: "#/components/schemas/Price", unevaluatedProperties: false}
            max: {$ref: "#/components/schemas/Price", unevaluatedProperties: false}
        if_enforced:
          description: In observe mode. It has suggestions only where enforcing turns a bid into a decline.
          $ref: "#/components/schemas/Advised"
          unevaluatedProperties: false
        owner: {type: string, description: Whose rules and prices were applied}
        notes: {$ref: "#/components/schemas/Notes"}
      if: {properties: {bid: {const: false}}}
      then: {required: [suggestions]}

    SdlCheck:
      type: object
      required: [groups, notes]
      additionalProperties: false
      properties:
        groups:
          type: array
          minItems: 1
          items:
            $ref: "#/components/schemas/Check"
            required: [name, services, order]
            unevaluatedProperties: false
            properties:
              name: {type: string, description: The placement}
              services:
                description: The name of each of the order's resources.
                type: array
                items: {type: string}
              order: {$ref: "#/components/schemas/Order"}
        notes: {$ref: "#/components/schemas/Notes"}

    Replica:
      description: >-
        Amounts that get a bid together, as an SDL would state them. They are 0, with no order and
        no price, when nothing would get a bid.
      type: object
      required: [cpu_millis, memory_bytes, ephemeral_storage_bytes]
      properties:
        cpu_millis: {$ref: "#/components/schemas/Amount"}
        memory_bytes: {$ref: "#/components/schemas/Amount"}
        ephemeral_storage_bytes: {$ref: "#/components/schemas/Amount"}
        price: {$ref: "#/components/schemas/Decimal", description: In uact per block}
        usd_per_month: {$ref: "#/components/schemas/Decimal"}
        order: {$ref: "#/components/schemas/Order"}
        sdl:
          description: The same amounts as an SDL spells them. Typed together, they get a bid.
          type: object
          required: [cpu, memory, storage, amount, resources]
          additionalProperties: false
          properties:
            cpu: {type: string, examples: ["15.5", 1001m]}
            memory: {type: string, examples: [1031680Mi]}
            storage: {type: string}
            gpu:
              type: object
              required: [units, vendor, model]
              additionalProperties: false
              properties:
                units: {type: integer, minimum: 1}
                vendor: {type: string}
                model: {type: string}
            amount: {type: string, description: "The least whole price in uact, with one global endpoint"}
            resources: {type: string, description: "A profile's `resources:`, as YAML"}

    Offer:
      description: The replica with the most CPU, then memory, then ephemeral storage.
      $ref: "#/components/schemas/Replica"
      required: [reasons]
      properties:
        most_memory:
          description: Only if a replica with less CPU can have more memory.
          $ref: "#/components/schemas/Replica"
          unevaluatedProperties: false
        reasons:
          $ref: "#/components/schemas/Reasons"
          description: Why not even the smallest replica would get a bid.

    Capacity:
      type: object
      required: [cpu_only, gpus]
      additionalProperties: false
      properties:
        cpu_only: {$ref: "#/components/schemas/Offer", unevaluatedProperties: false}
        gpus:
          type: array
          items:
            $ref: "#/components/schemas/Offer"
            required: [vendor, model, idle, available, max_per_replica]
            unevaluatedProperties: false
            properties:
              vendor: {type: string}
              model: {type: string}
              idle: {$ref: "#/components/schemas/Amount", description: Used by no pod}
              available: {$ref: "#/components/schemas/Amount", description: "Idle, healthy and not held"}
              max_per_replica: {$ref: "#/components/schemas/Amount"}

    Room:
      type: object
      required: [allocatable, used, pending, held, reserved, headroom, free, open_to_cpu_orders,
                 idle_gpus, stranded_gpus]
      properties:
        allocatable: {$ref: "#/components/schemas/Resources"}
        used: {$ref: "#/components/schemas/Resources", description: By bound pods}
        pending: {$ref: "#/components/schemas/Resources", description: By lease pods still to come}
        held: {$ref: "#/components/schemas/Resources", description: By open bids}
        reserved:
          $ref: "#/components/schemas/Resources"
          description: What the idle GPUs need, less what bids on them hold. It exceeds what is free where GPUs are stranded.
        headroom: {$ref: "#/components/schemas/Resources", description: Kept for updates}
        free: {$ref: "#/components/schemas/Resources", description: Allocatable less used}
        open_to_cpu_orders:
          $ref: "#/components/schemas/Resources"
          description: "Free less pending, held, reserved and headroom."
        idle_gpus: {$ref: "#/components/schemas/Amount"}
        stranded_gpus: {type: number, minimum: 0, description: Idle GPUs that lack their reserve}

    Inventory:
      type: object
      required: [mode, reserves, forgets_at_restart, contracts, totals, nodes, storage_classes]
      additionalProperties: false
      properties:
        mode: {$ref: "#/components/schemas/Mode"}
        stale: {type: string, description: Why the figures cannot be trusted. Left out if they can.}
        why_not_bidding: {type: string, description: If the mode or the nodes rule out every order}
        storage_classes:
          description: Each persistent class that a node advertises, or the provider lists.
          type: array
          items:
            type: object
            required: [name, nodes]
            additionalProperties: false
            properties:
              name: {type: string}
              nodes: {$ref: "#/components/schemas/Amount", description: The eligible ones that advertise it}
              free_bytes: {$ref: "#/components/schemas/Amount", description: If the provider's status lists it}
              trouble: {type: string, description: "Why it cannot be leased, or its figure is old"}
        reserves:
          description: What each model's idle GPUs keep now.
          type: array
          items:
            type: object
            required: [model, idle_gpus, per_gpu, some_keep_less, why]
            additionalProperties: false
            properties:
              model: {type: string, description: Empty for GPUs with no label}
              idle_gpus: {$ref: "#/components/schemas/Amount"}
              per_gpu: {$ref: "#/components/schemas/Resources"}
              some_keep_less: {type: boolean, description: On smaller nodes}
              why: {type: string}
        forgets_at_restart:
          description: The reserve follows demand, and there is no journal to keep what it learns.
          type: boolean
        contracts:
          description: One for each model in a contract's `keep_gpus`.
          type: array
          items:
            type: object
            required: [owner, model, gpus, running, kept]
            additionalProperties: false
            properties:
              owner: {type: string}
              model: {type: string}
              gpus: {$ref: "#/components/schemas/Amount", description: As agreed}
              running: {$ref: "#/components/schemas/Amount"}
              kept: {$ref: "#/components/schemas/Amount", description: Idle for the owner}
        totals:
          description: The amounts are sums over the eligible nodes.
          $ref: "#/components/schemas/Room"
          required: [nodes, eligible_nodes, nodes_taking_leases, troubled_nodes, parts]
          unevaluatedProperties: false
          properties:
            nodes: {$ref: "#/components/schemas/Amount"}
            eligible_nodes: {$ref: "#/components/schemas/Amount"}
            nodes_taking_leases: {$ref: "#/components/schemas/Amount", description: With room for the smallest replica}
            troubled_nodes: {$ref: "#/components/schemas/Amount", description: Of all nodes}
            parts:
              description: They add up to `allocatable`. Each node's reserve counts only as far as it has room.
              type: object
              required: [used, held, reserved, open]
              additionalProperties: false
              properties:
                used: {$ref: "#/components/schemas/Resources"}
                held: {$ref: "#/components/schemas/Resources", description: With what is pending}
                reserved: {$ref: "#/components/schemas/Resources", description: With the headroom}
                open: {$ref: "#/components/schemas/Resources"}
        persistent_storage:
          description: Only once the provider's status has been read.
          type: object
          required: [free_bytes, held_bytes, stale]
          additionalProperties: false
          properties:
            free_bytes:
              description: By class, with open bids already taken off.
              type: object
              additionalProperties: {$ref: "#/components/schemas/Amount"}
            held_bytes: {$ref: "#/components/schemas/Amount"}
            stale: {type: boolean}
        ips:
          description: Only once the IP operator has answered.
          type: object
          required: [free, held, stale]
          additionalProperties: false
          properties:
            free: {$ref: "#/components/schemas/Amount", description: Before holds}
            held: {$ref: "#/components/schemas/Amount"}
            stale: {type: boolean}
        nodes:
          type: array
          items:
            $ref: "#/components/schemas/Room"
            required: [name, eligible, cards, storage_classes, closed_to_cpu_orders, troubles]
            unevaluatedProperties: false
            properties:
              name: {type: string}
              eligible: {type: boolean}
              excluded:
                description: Why it is not eligible. Such a node has no reserve and no idle GPUs.
                enum: [not_ready, cordoned, not_akash, tainted, unreadable]
              cards:
                type: array
                items:
                  type: object
                  required: [vendor, model, ram, interface, count]
                  additionalProperties: false
                  properties:
                    vendor: {type: string}
                    model: {type: string}
                    ram: {type: string, description: Empty if not known}
                    interface: {type: string, description: Empty if not known}
                    count: {$ref: "#/components/schemas/Amount"}
              storage_classes: {type: array, items: {type: string}}
              troubles:
                description: The worst first. A node that is only full has none.
                type: array
                items:
                  type: object
                  required: [code, message]
                  additionalProperties: false
                  properties:
                    code:
                      enum: [not_ready, cordoned, not_akash, tainted, unreadable, no_pod_slots,
                             no_allocatable, dead_gpus, unlabelled_gpus, overcommitted]
                    message: {type: string}
              architecture: {type: string, description: Its label kubernetes.io/arch}
              unlabelled_gpus:
                $ref: "#/components/schemas/Amount"
                description: Only if it has allocatable GPUs that no label offers for sale.
              closed_to_cpu_orders:
                description: It has room, but the GPU reserve leaves none for an order without GPUs.
                type: boolean
