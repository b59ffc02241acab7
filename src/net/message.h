#pragma once

// HTTP/1.1 messages from bytes, and back. This is the only code that uses Beast.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "bidgate/net/http.h"

namespace bidgate::net {

// A field takes far more memory than its shortest text.
inline constexpr std::size_t kMaxHeaderFields = 100;

struct Message {
  std::string method;  // Of a request.
  std::string target;
  int status = 0;  // Of a response.
  bool http_1_0 = false;
  bool keep_alive = false;
  Headers headers;
  std::string body;  // Whatever has arrived and has not been taken.
};

// Reads one message as its bytes arrive.
class MessageReader {
 public:
  enum class Step : std::uint8_t { NeedMore, Head, Done, HeadTooLarge, BodyTooLarge, Malformed };

  virtual ~MessageReader() = default;

  // Takes what it can from the front of `bytes`. It stops once at the end of the headers.
  virtual Step read(std::string& bytes) = 0;
  // Tells it that no more will come, and says whether the message is whole.
  virtual bool read_end() = 0;
  virtual bool done() const = 0;
  // What was Malformed.
  virtual std::string error() const = 0;

  Message message;
};

std::unique_ptr<MessageReader> request_reader(std::size_t max_header_bytes,
                                              std::uint64_t max_body_bytes);
std::unique_ptr<MessageReader> response_reader(std::size_t max_header_bytes);

// A line break in either one becomes a space, so that no text can start a field of its own.
void append_field(std::string& out, std::string_view name, std::string_view value);
void append_fields(std::string& out, const Headers& headers);

}  // namespace bidgate::net
