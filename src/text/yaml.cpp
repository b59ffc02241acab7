#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <istream>
#include <unordered_map>
#include <unordered_set>

#include "bidgate/text/strings.h"
#include "bidgate/text/value.h"
#include "number_syntax.h"
#include "tree_builder.h"
#include "yaml_input.h"

namespace bidgate::text {
namespace {

constexpr std::string_view kMergeKey = "<<";
constexpr std::string_view kTagOfPlainScalar = "?";

Position position_of(const YAML::Mark& mark) {
  return {std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
}

Value::Kind kind_of_plain(std::string_view text) {
  for (const std::string_view word : {"true", "True", "TRUE", "false", "False", "FALSE"}) {
    if (text == word) return Value::Kind::Bool;
  }
  const bool number = !text.empty() && number_length(text) == text.size();
  return number ? Value::Kind::Number : Value::Kind::String;
}

// A map's own keys win over merged ones, and an earlier merged map wins over a later one.
void resolve_merge_keys(Value& map) {
  if (map.find(kMergeKey) == nullptr) return;
  std::unordered_set<std::string> taken;
  for (const Member& member : map.members) taken.insert(member.key);

  std::vector<Member> members;
  const auto merge = [&](Value& source, Position position) {
    if (!source.is_map()) fail_at(position, "<< takes a map, or a list of maps");
    for (Member& member : source.members) {
      if (taken.insert(member.key).second) members.push_back(std::move(member));
    }
  };
  for (Member& member : map.members) {
    if (member.key != kMergeKey) {
      members.push_back(std::move(member));
    } else if (member.value.is_list()) {
      for (Value& source : member.value.items) merge(source, member.position);
    } else {
      merge(member.value, member.position);
    }
  }
  map.members = std::move(members);
}

class YamlEvents final : public YAML::EventHandler {
 public:
  YamlEvents(YamlInput& input, const ParseLimits& limits) : input_(input), tree_(limits) {}

  Value take_root() { return tree_.take_root(); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, yaml-cpp reports empty documents without end.
    if (mark.pos == document_start_)
      fail_at(position_of(mark), "malformed YAML: a stray character");
    document_start_ = mark.pos;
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
    tree_.open(kind, position_of(mark));
    open_anchors_.push_back(anchor);
  }

  void close() {
    Value value = tree_.close();
    resolve_merge_keys(value);
    add(std::move(value), open_anchors_.back());
    open_anchors_.pop_back();
  }

  void add(Value value, YAML::anchor_t anchor) {
    if (value.is_scalar()) input_.caught_up(value.position);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = tree_.copy(value, value.position);
    if (!tree_.wants_key()) {
      tree_.add(std::move(value));
    } else if (value.is_list() || value.is_map()) {
      fail_at(value.position, "a key must be text, not a list or a map. Is this still a template?");
    } else {
      tree_.add_key(value.is_null() ? "null" : std::move(value.text), value.position);
    }
  }

  YamlInput& input_;
  TreeBuilder tree_;
  std::unordered_map<YAML::anchor_t, Value> anchors_;
  std::vector<YAML::anchor_t> open_anchors_;
  int document_start_ = -1;
};

// What follows a colon in yaml-cpp's message is quoted from the input, and may be a secret.
std::string explain(const YAML::Exception& error, std::string_view text) {
  const std::string cause = error.msg.substr(0, error.msg.find(':'));
  const auto mentions = [&](std::string_view word) { return cause.find(word) != cause.npos; };
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto line = static_cast<std::size_t>(position_of(error.mark).line - 1);

  std::string_view advice;
  if (line < lines.size() && lines[line].find('\t') < lines[line].find_first_not_of(" \t")) {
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

}  // namespace

std::vector<Value> parse_yaml_documents(std::string_view text, const ParseLimits& limits) {
  check_size(text, limits);
  YamlInput input(text, limits);
  std::istream stream(&input);
  YamlEvents events(input, limits);
  std::vector<Value> documents;
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(events)) {
      if (Value root = events.take_root(); !root.is_null()) documents.push_back(std::move(root));
    }
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      fail_at(input.last_position(), "malformed YAML: a quote on or after this line is not closed");
    }
    fail_at(position_of(error.mark), explain(error, text));
  }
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
