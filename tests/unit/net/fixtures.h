#pragma once

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <functional>
#include <memory>
#include <string>

#include "bidgate/net/client.h"
#include "bidgate/net/server.h"

namespace bidgate::net {

// Runs the loop until the condition holds, and says whether it did within a minute.
inline bool run_until(Loop& loop, const std::function<bool()>& condition) {
  Timer poll(loop);
  Timer deadline(loop);
  poll.every(std::chrono::milliseconds(1), [&] {
    if (condition()) loop.stop();
  });
  deadline.after(std::chrono::minutes(1), [&] { loop.stop(); });
  loop.run();
  return condition();
}

inline Fetched fetch_on(Loop& loop, ClientRequest request, const TlsOptions& tls = {}) {
  Fetched result;
  const Call call = Client(loop, tls).fetch(std::move(request),
                                            [&](Fetched fetched) { result = std::move(fetched); });
  run_until(loop, [&] { return !call.active(); });
  return result;
}

inline ClientRequest get(const std::string& origin, std::uint16_t port,
                         const std::string& target = "/") {
  return {.url = parse_url(origin + ':' + std::to_string(port) + target),
          .timeout = std::chrono::seconds(30)};
}

inline void say_hello(Request& /*request*/, const Responder& respond) {
  respond(text_response("hello"));
}

// For names such as "DNS:localhost" or "IP:127.0.0.1".
inline Certificate self_signed(const char* names) {
  const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"),
                                      EVP_PKEY_free);
  const std::shared_ptr<X509> certificate(X509_new(), X509_free);
  const std::shared_ptr<X509_EXTENSION> alternative_names(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names), X509_EXTENSION_free);
  X509_set_version(certificate.get(), X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
  X509_NAME* subject = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(subject, "O", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(names), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), subject);
  X509_set_pubkey(certificate.get(), key.get());
  X509_add_ext(certificate.get(), alternative_names.get(), -1);
  X509_sign(certificate.get(), key.get(), nullptr);

  const auto pem = [](const std::function<void(BIO*)>& write) {
    const std::shared_ptr<BIO> out(BIO_new(BIO_s_mem()), BIO_free);
    write(out.get());
    char* text = nullptr;
    const long size = BIO_get_mem_data(out.get(), &text);
    return std::string(text, static_cast<std::size_t>(size));
  };
  return {pem([&](BIO* out) { PEM_write_bio_X509(out, certificate.get()); }), pem([&](BIO* out) {
            PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace bidgate::net
