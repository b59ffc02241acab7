#include "message.h"

#include <algorithm>
#include <boost/beast/core/string.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <limits>

namespace bidgate::net {

namespace beast = boost::beast;
namespace http = beast::http;
using beast::error_code;

namespace {

template <bool kIsRequest>
class BeastParser final : public MessageReader, private http::basic_parser<kIsRequest> {
 public:
  BeastParser(std::size_t max_header_bytes, std::uint64_t max_body_bytes)
      : max_header_bytes_(max_header_bytes) {
    this->header_limit(static_cast<std::uint32_t>(max_header_bytes));
    this->body_limit(max_body_bytes);
  }

  Step read(std::string& bytes) override {
    error_.clear();
    std::string_view rest = bytes;
    const Step step = read_from(rest);
    bytes.erase(0, bytes.size() - rest.size());
    return step;
  }

  bool read_end() override {
    if (this->is_header_done() && !done()) this->put_eof(error_);
    return done();
  }

  bool done() const override { return this->is_done(); }
  std::string error() const override { return error_.message(); }

 private:
  using View = beast::string_view;

  Step read_from(std::string_view& rest) {
    while (!done() && !rest.empty()) {
      const bool in_head = !this->is_header_done();
      const std::size_t used =
          this->put(boost::asio::const_buffer(rest.data(), rest.size()), error_);
      rest.remove_prefix(used);
      if (in_head) header_bytes_ += used;
      if (error_ == http::error::header_limit || header_bytes_ > max_header_bytes_) {
        return Step::HeadTooLarge;
      }
      if (error_ == http::error::body_limit) return Step::BodyTooLarge;
      // Beast puts no limit on a chunk's own header, or on trailers.
      if (error_ == http::error::need_more) {
        return rest.size() > max_header_bytes_ ? Step::HeadTooLarge : Step::NeedMore;
      }
      if (error_) return Step::Malformed;
      if (in_head && this->is_header_done()) {
        message.keep_alive = this->keep_alive();
        return Step::Head;
      }
    }
    return done() ? Step::Done : Step::NeedMore;
  }

  void on_request_impl(http::verb, View method, View target, int version, error_code&) override {
    message.method.assign(method.data(), method.size());
    message.target.assign(target.data(), target.size());
    message.http_1_0 = version == 10;
  }
  void on_response_impl(int status, View, int, error_code&) override { message.status = status; }
  void on_field_impl(http::field, View name, View value, error_code& failure) override {
    if (in_body_) return;  // A trailer.
    if (++fields_ > kMaxHeaderFields) failure = http::error::header_limit;
    message.headers.add({name.data(), name.size()}, {value.data(), value.size()});
  }
  void on_header_impl(error_code&) override { in_body_ = true; }
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  std::size_t on_body_impl(View bytes, error_code&) override {
    message.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  void on_chunk_header_impl(std::uint64_t, View, error_code&) override {}
  std::size_t on_chunk_body_impl(std::uint64_t, View bytes, error_code& failure) override {
    return on_body_impl(bytes, failure);
  }
  void on_finish_impl(error_code&) override {}

  error_code error_;
  std::size_t max_header_bytes_;
  std::size_t header_bytes_ = 0;
  std::size_t fields_ = 0;
  bool in_body_ = false;
};

}  // namespace

std::unique_ptr<MessageReader> request_reader(std::size_t max_header_bytes,
                                              std::uint64_t max_body_bytes) {
  return std::make_unique<BeastParser<true>>(max_header_bytes, max_body_bytes);
}

std::unique_ptr<MessageReader> response_reader(std::size_t max_header_bytes) {
  return std::make_unique<BeastParser<false>>(max_header_bytes,
                                              std::numeric_limits<std::uint64_t>::max());
}

void append_field(std::string& out, std::string_view name, std::string_view value) {
  const auto start = static_cast<std::ptrdiff_t>(out.size());
  out.append(name).append(": ").append(value);
  std::replace_if(
      out.begin() + start, out.end(), [](char c) { return c == '\r' || c == '\n'; }, ' ');
  out += "\r\n";
}

void append_fields(std::string& out, const Headers& headers) {
  for (const auto& [name, value] : headers) append_field(out, name, value);
}

std::string_view reason_phrase(int status) {
  const auto phrase = http::obsolete_reason(static_cast<http::status>(status));
  return {phrase.data(), phrase.size()};
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return beast::iequals({a.data(), a.size()}, {b.data(), b.size()});
}

}  // namespace bidgate::net
