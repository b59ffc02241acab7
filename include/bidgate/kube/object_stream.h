#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "bidgate/model/input_error.h"
#include "bidgate/text/value.h"

namespace bidgate::kube {

// For each item of a list, and each document besides its items. Kubernetes stores no object past
// 3 MiB, but JSON's escapes can make one several times longer.
inline constexpr std::size_t kMaxObjectBytes = std::size_t{32} << 20;
inline constexpr std::size_t kMaxObjectValues = 200'000;
inline constexpr std::size_t kMaxObjectDepth = 200;

class SyntaxError : public InputError {
 public:
  using InputError::InputError;
};

// Reads JSON documents, such as lists or watch events, from bytes that are cut anywhere. It holds
// one object at a time, however long a list is, and never the fields that are bulky or secret,
// such as a container's `env`.
class ObjectStream {
 public:
  struct Handlers {
    // Each entry of a document's `items`, with as much of the document as came before it.
    std::function<void(const text::Value& item, const text::Value& list)> on_item;
    // Its `items` are empty by now.
    std::function<void(const text::Value& document)> on_document;
  };

  explicit ObjectStream(Handlers handlers);
  ~ObjectStream();

  // Throws what the handlers throw, SyntaxError, and InputError for a passed limit. Neither
  // quotes the input. The stream cannot be used after that.
  void feed(std::string_view bytes);

  // Whether the input could end here.
  bool between_documents() const;

  // How many of the bytes fed so far were read. After a syntax error, that is where it is.
  std::size_t offset() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bidgate::kube
