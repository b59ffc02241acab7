#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <istream>
#include <unordered_map>
#include <utility>

#include "bidgate/text/sieve.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/value.h"
#include "number_syntax.h"
#include "tree_builder.h"
#include "yaml_input.h"

namespace bidgate::text {
namespace {

constexpr std::string_view kTagOfPlainScalar = "?";

Value::Kind kind_of_plain(std::string_view text) {
  for (const std::string_view word : {"true", "True", "TRUE", "false", "False", "FALSE"}) {
    if (text == word) return Value::Kind::Bool;
  }
  const bool number = !text.empty() && number_length(text) == text.size();
  return number ? Value::Kind::Number : Value::Kind::String;
}

class YamlEvents final : public YAML::EventHandler {
 public:
  YamlEvents(YamlInput& input, const ParseLimits& limits, const Sieve* sieve)
      : input_(input), tree_(TreeBuilder::Syntax::Yaml, limits, sieve) {}

  Value take_root() { return tree_.take_root(); }

  Position position_of(const YAML::Mark& mark) const {
    return {input_.lines_before_part() + std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, yaml-cpp reports empty documents without end.
    const std::pair start(input_.lines_before_part(), mark.pos);
    if (std::exchange(document_start_, start) == start) {
      fail_at(position_of(mark), "malformed YAML: a stray character");
    }
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(tree_.scalar(Value::Kind::Null, {}, position_of(mark)), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const Value::Kind kind = tag == kTagOfPlainScalar ? kind_of_plain(text) : Value::Kind::String;
    add(tree_.scalar(kind, text, position_of(mark)), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail_at(position_of(mark), "an alias is inside its own anchor");
    add(tree_.copy(found->second, position_of(mark)), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Value::Kind::List, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Value::Kind::Map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  void open(Value::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    tree_.open(kind, position_of(mark), anchor != YAML::NullAnchor);
    open_anchors_.push_back(anchor);
  }

  void close() {
    add(tree_.close(), open_anchors_.back());
    open_anchors_.pop_back();
  }

  void add(Value&& value, YAML::anchor_t anchor) {
    if (value.is_scalar()) input_.caught_up(value.position);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = tree_.copy(value, value.position);
    if (!tree_.wants_key()) {
      tree_.add(std::move(value));
    } else if (value.is_list() || value.is_map()) {
      fail_at(value.position, "a key must be text, not a list or a map. Is this still a template?");
    } else {
      tree_.add_key(value.is_null() ? "null" : std::string_view(value.text), value.position);
    }
  }

  YamlInput& input_;
  TreeBuilder tree_;
  std::unordered_map<YAML::anchor_t, Value> anchors_;
  std::vector<YAML::anchor_t> open_anchors_;
  std::pair<int, int> document_start_{0, -1};
};

std::string_view line_at(Position position, std::string_view text) {
  for (int line = 1; line < position.line; ++line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

// What follows a colon in yaml-cpp's message is quoted from the input, and may be a secret.
std::string explain(const YAML::Exception& error, Position position, std::string_view text) {
  const std::string cause = error.msg.substr(0, error.msg.find(':'));
  const auto mentions = [&](std::string_view word) { return cause.find(word) != cause.npos; };
  const std::string_view line = line_at(position, text);

  std::string_view advice;
  if (line.find('\t') < line.find_first_not_of(" \t")) {
    advice = ". Indent with spaces, not tabs";
  } else if (text.find("\xC2\xA0") != std::string_view::npos) {
    advice = ". The text has a no-break space, as copied from a web page: make it a plain one";
  } else if (mentions("unknown token")) {
    advice = ". Text that starts with ` or @ needs quotes, and a Markdown fence must go";
  } else if (mentions("alias") || mentions("anchor")) {
    advice = ". Text that starts with * or & needs quotes";
  } else if (mentions("flow")) {
    advice = ". Look for a missing comma or bracket";
  } else if (mentions("map") || mentions("block") || mentions("sequence")) {
    advice = ". Check the indentation and the colons, here and on the line above";
  }
  return fmt::format("malformed YAML: {}{}", cause, advice);
}

void read_yaml(std::string_view text, const ParseLimits& limits, const Sieve* sieve,
               const std::function<void(Value)>& on_document) {
  check_size(text, limits);
  YamlInput input(text, limits);
  YamlEvents events(input, limits, sieve);
  try {
    while (input.start_next_part()) {
      std::istream stream(&input);
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(events)) {
        if (Value root = events.take_root(); !root.is_null()) on_document(std::move(root));
      }
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      fail_at(input.last_position(), "malformed YAML: a quote on or after this line is not closed");
    }
    const Position position = events.position_of(error.mark);
    fail_at(position, explain(error, position, text));
  }
}

}  // namespace

void sift_yaml(std::string_view text, const ParseLimits& limits, const Sieve& sieve) {
  read_yaml(text, limits, &sieve, sieve.on_document);
}

std::vector<Value> parse_yaml_documents(std::string_view text, const ParseLimits& limits) {
  std::vector<Value> documents;
  read_yaml(text, limits, nullptr, [&](Value root) { documents.push_back(std::move(root)); });
  return documents;
}

Value parse_yaml(std::string_view text, const ParseLimits& limits) {
  std::vector<Value> documents = parse_yaml_documents(text, limits);
  if (documents.size() > 1) {
    fail_at(documents[1].position, "a second YAML document starts here, and only one is expected");
  }
  return documents.empty() ? Value{} : std::move(documents.front());
}

}  // namespace bidgate::text
