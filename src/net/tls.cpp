#include "tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <new>
#include <vector>

#include "bidgate/model/input_error.h"

namespace bidgate::net {
namespace {

template <typename Object>
using Owned = std::shared_ptr<Object>;

template <typename Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

// OpenSSL's queue of errors would otherwise be blamed on this thread's next connection.
[[noreturn]] void refuse(const std::string& message) {
  ERR_clear_error();
  throw InputError(message);
}

Owned<BIO> reader_of(const std::string& pem) {
  return {allocated(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))), BIO_free};
}

// Without this, OpenSSL would ask for one on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) {
  return -1;
}

std::vector<Owned<X509>> certificates_in(const std::string& pem, const std::string& what) {
  const Owned<BIO> reader = reader_of(pem);
  std::vector<Owned<X509>> certificates;
  while (X509* certificate = PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(certificate, X509_free);
  }
  const bool read_all = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  if (certificates.empty() || !read_all) refuse(what + " is not a certificate in PEM form");
  ERR_clear_error();
  return certificates;
}

void use_identity(SSL_CTX* context, const std::string& chain_pem, const std::string& key_pem) {
  const auto chain = certificates_in(chain_pem, "the TLS certificate");
  const Owned<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(reader_of(key_pem).get(), nullptr, no_passphrase, nullptr),
      EVP_PKEY_free);
  if (!key) refuse("the TLS key is not an unencrypted private key in PEM form");
  if (X509_check_private_key(chain.front().get(), key.get()) != 1) {
    refuse("the TLS key does not belong to the certificate");
  }
  bool usable = SSL_CTX_use_certificate(context, chain.front().get()) == 1 &&
                SSL_CTX_use_PrivateKey(context, key.get()) == 1;
  for (std::size_t i = 1; usable && i < chain.size(); ++i) {
    usable = SSL_CTX_add1_chain_cert(context, chain[i].get()) == 1;
  }
  if (!usable) refuse("the TLS certificate's key or signature is too weak");
}

TlsContext new_context(const SSL_METHOD* method) {
  TlsContext context(allocated(SSL_CTX_new(method)), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  return context;
}

// Reading them takes tens of milliseconds, so it is done once.
X509_STORE* system_authorities() {
  static const Owned<X509_STORE> store = [] {
    Owned<X509_STORE> loaded(allocated(X509_STORE_new()), X509_STORE_free);
    X509_STORE_set_default_paths(loaded.get());
    return loaded;
  }();
  return store.get();
}

}  // namespace

void FreeSession::operator()(SSL* session) const {
  SSL_free(session);
}

TlsContext server_context(const Certificate& certificate) {
  TlsContext context = new_context(TLS_server_method());
  use_identity(context.get(), certificate.chain_pem, certificate.key_pem);
  return context;
}

TlsContext client_context(const TlsOptions& options) {
  TlsContext context = new_context(TLS_client_method());
  if (!options.cert_pem.empty() || !options.key_pem.empty()) {
    use_identity(context.get(), options.cert_pem, options.key_pem);
  }
  if (options.insecure) return context;

  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (options.ca_pem.empty()) {
    SSL_CTX_set1_cert_store(context.get(), system_authorities());
    return context;
  }
  X509_STORE* store = SSL_CTX_get_cert_store(context.get());
  // As in kubectl, whatever is listed is trusted, whether it is a root or not.
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  for (const auto& authority : certificates_in(options.ca_pem, "the certificate authority")) {
    X509_STORE_add_cert(store, authority.get());
  }
  return context;
}

TlsSession server_session(const TlsContext& context) {
  return TlsSession(allocated(SSL_new(context.get())));
}

TlsSession client_session(const TlsContext& context, const std::string& name) {
  TlsSession session(allocated(SSL_new(context.get())));
  X509_VERIFY_PARAM* expected = SSL_get0_param(session.get());
  // An IP address is matched against other fields of the certificate, and is never sent as SNI.
  if (X509_VERIFY_PARAM_set1_ip_asc(expected, name.c_str()) != 1) {
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (X509_VERIFY_PARAM_set1_host(expected, name.data(), name.size()) != 1) {
      refuse("the TLS server name is not a host name");
    }
    SSL_set_tlsext_host_name(session.get(), name.c_str());
  }
  return session;
}

std::string verify_error(const SSL* session) {
  const long result = SSL_get_verify_result(session);
  if (result == X509_V_OK || SSL_get_verify_mode(session) == SSL_VERIFY_NONE) return {};
  return X509_verify_cert_error_string(result);
}

}  // namespace bidgate::net
