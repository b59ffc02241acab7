#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "bidgate/net/client.h"
#include "bidgate/net/server.h"

namespace bidgate::net {

using TlsContext = std::shared_ptr<SSL_CTX>;

struct FreeSession {
  void operator()(SSL* session) const;
};
using TlsSession = std::unique_ptr<SSL, FreeSession>;

// These throw InputError for a certificate or key that cannot be used.
TlsContext server_context(const Certificate& certificate);
TlsContext client_context(const TlsOptions& options);

TlsSession server_session(const TlsContext& context);
// It verifies that the server is `name`, a host or an IP address, unless the context is insecure.
TlsSession client_session(const TlsContext& context, const std::string& name);

// Why the server's certificate was refused. Empty if it was not.
std::string verify_error(const SSL* session);

}  // namespace bidgate::net
