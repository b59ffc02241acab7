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
  enum class Kind : std::uint8_t { Request, Response };
  enum class Step : std::uint8_t { NeedMore, Head, Done, HeadTooLarge, BodyTooLarge, Malformed };

  MessageReader(Kind kind, std::size_t max_header_bytes, std::uint64_t max_body_bytes);
  ~MessageReader();

  // Takes what it can from the front of `bytes`. It stops once at the end of the headers.
  Step read(std::string& bytes);
  // Tells it that no more will come, and says whether the message is whole.
  bool read_end();

  Message& message();
  bool done() const;
  // What was Malformed.
  std::string error() const;

  class Parser;

 private:
  std::unique_ptr<Parser> parser_;
};

// A line break in either one becomes a space, so that no text can start a field of its own.
void append_field(std::string& out, std::string_view name, std::string_view value);
void append_fields(std::string& out, const Headers& headers);

}  // namespace bidgate::net
