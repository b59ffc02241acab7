#include "socket.h"

#include <fmt/core.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <optional>

#include "bidgate/model/input_error.h"
#include "loop_impl.h"

namespace bidgate::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Executor = asio::io_context::executor_type;
using TcpSocket = asio::basic_stream_socket<tcp, Executor>;

// The one handler type for every operation.
struct Completion {
  IoDone done;

  void operator()(const error_code& error, std::size_t bytes = 0) const {
    // HTTP frames its own messages, so a peer that closes without TLS's goodbye has only closed.
    const bool ended = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
    done({.bytes = bytes, .error = error ? error.message() : "", .ended = ended});
  }
};

void send_without_delay(TcpSocket& socket) {
  error_code ignored;
  std::ignore = socket.set_option(tcp::no_delay(true), ignored);
}

Duration silence_of(TcpSocket& socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(socket.native_handle(), IPPROTO_TCP, TCP_INFO, &info, &size);
  return std::chrono::milliseconds(info.tcpi_last_data_recv);
}

std::string text_of(const asio::ip::address& address) {
  if (address.is_v6() && address.to_v6().is_v4_mapped()) {
    return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()).to_string();
  }
  return address.to_string();
}

}  // namespace

struct Socket::Impl {
  explicit Impl(Loop& loop) : plain(loop.impl().io) {}

  void handshake(TlsSession session, asio::ssl::stream_base::handshake_type role, IoDone done) {
    tls.emplace(plain, session.release());
    tls->async_handshake(role, Completion{std::move(done)});
  }

  TcpSocket plain;
  std::optional<asio::ssl::stream<TcpSocket&>> tls;
};

Socket::Socket(Loop& loop) : impl_(std::make_unique<Impl>(loop)) {}

Socket::~Socket() = default;

void Socket::connect(const std::string& address, std::uint16_t port, IoDone done) {
  impl_->plain.async_connect({asio::ip::make_address(address), port}, Completion{std::move(done)});
  send_without_delay(impl_->plain);
}

void Socket::handshake_as_client(TlsSession session, IoDone done) {
  const SSL* handle = session.get();
  impl_->handshake(std::move(session), asio::ssl::stream_base::client,
                   [handle, done = std::move(done)](const IoResult& result) {
                     const std::string why = result.ok() ? "" : verify_error(handle);
                     done(why.empty() ? result : IoResult{.error = "certificate refused: " + why});
                   });
}

void Socket::handshake_as_server(TlsSession session, IoDone done) {
  impl_->handshake(std::move(session), asio::ssl::stream_base::server, std::move(done));
}

void Socket::read_some(std::span<char> buffer, IoDone done) {
  const asio::mutable_buffer space(buffer.data(), buffer.size());
  if (impl_->tls) {
    impl_->tls->async_read_some(space, Completion{std::move(done)});
  } else {
    impl_->plain.async_read_some(space, Completion{std::move(done)});
  }
}

void Socket::write(std::string_view bytes, IoDone done) {
  const asio::const_buffer data(bytes.data(), bytes.size());
  if (impl_->tls) {
    asio::async_write(*impl_->tls, data, Completion{std::move(done)});
  } else {
    asio::async_write(impl_->plain, data, Completion{std::move(done)});
  }
}

void Socket::limit_unsent(int bytes) {
  setsockopt(impl_->plain.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

void Socket::acknowledge_at_once() {
  const int on = 1;
  setsockopt(impl_->plain.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
}

bool Socket::peer_has_closed() const {
  pollfd watched{impl_->plain.native_handle(), POLLRDHUP, 0};
  return poll(&watched, 1, 0) > 0;
}

void Socket::stop_sending() {
  error_code ignored;
  std::ignore = impl_->plain.shutdown(TcpSocket::shutdown_send, ignored);
}

void Socket::close() {
  error_code ignored;
  std::ignore = impl_->plain.close(ignored);
}

struct Listener::Impl {
  explicit Impl(Loop& owner) : loop(owner), acceptor(owner.impl().io) {}

  Loop& loop;
  asio::basic_socket_acceptor<tcp, Executor> acceptor;
};

Listener::Listener(Loop& loop, const std::string& host, std::uint16_t port)
    : impl_(std::make_shared<Impl>(loop)) {
  auto& acceptor = impl_->acceptor;
  try {
    const tcp::endpoint local(asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host),
                              port);
    acceptor.open(local.protocol());
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    acceptor.bind(local);
    acceptor.listen();
    acceptor.non_blocking(true);
    port_ = acceptor.local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    throw InputError(fmt::format("cannot listen on {}:{}: {}", host, port, error.code().message()));
  }
}

void Listener::wait(Task ready) {
  impl_->acceptor.async_wait(tcp::acceptor::wait_read,
                             [impl = impl_, ready = std::move(ready)](const error_code& /*error*/) {
                               if (impl->acceptor.is_open()) ready();
                             });
}

Listener::Accepted Listener::accept() {
  auto socket = std::make_unique<Socket>(impl_->loop);
  tcp::endpoint peer;
  error_code error;
  std::ignore = impl_->acceptor.accept(socket->impl_->plain, peer, error);
  if (error) {
    const int code = error.value();
    return {.out_of_descriptors =
                code == EMFILE || code == ENFILE || code == ENOBUFS || code == ENOMEM};
  }
  send_without_delay(socket->impl_->plain);
  const Duration silent_for = silence_of(socket->impl_->plain);
  return {.socket = std::move(socket), .peer = text_of(peer.address()), .silent_for = silent_for};
}

void Listener::close() {
  error_code ignored;
  std::ignore = impl_->acceptor.close(ignored);
}

}  // namespace bidgate::net
