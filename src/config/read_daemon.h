#pragma once

// The sections that wire the daemon up, as opposed to the policy's.

#include "bidgate/config/config.h"
#include "keys.h"

namespace bidgate::config {

struct Origin {
  std::string folder;  // Where relative paths start.
  bool read_secrets = false;
};

Server read_server(const Field& server, const Origin& origin);
std::optional<Webhook> read_webhook(const Field& webhook, const Origin& origin);
std::optional<Public> read_public(const Field& section);

Cluster read_cluster(const Field& cluster, const Origin& origin);
Provider read_provider(const Field& provider);
Overcommit read_overcommit(const Field& percentages);
Holds read_holds(const Field& holds);
std::optional<Journal> read_journal(const Field& journal, const Origin& origin);
OwnerLists read_owner_lists(const Field& owners);
AktFeeds read_akt_feeds(const Field& akt);

// Absolute, or empty if it is absent.
std::string read_path(const Field& field, const Origin& origin);

}  // namespace bidgate::config
