#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <istream>
#include <unordered_map>
#include <utility>

#include "bidgate/text/sieve.h"
#include "bidgate/text/strings.h"
#include "bidgate/text/value.h"
#include "number_syntax.h"
#include "tree_builder.h"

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

// Inside a bracket, no two tokens follow each other without one of these.
bool is_mark(char c) {
  return std::string_view("[]{},:?\"'!&*#").find(c) != std::string_view::npos;
}

std::size_t length_of_first_part(std::string_view text) {
  constexpr std::size_t kLeastBytes = std::size_t{256} << 10;
  constexpr std::string_view kStart = "\n---";
  for (std::size_t at = kLeastBytes; (at = text.find(kStart, at)) != std::string_view::npos; ++at) {
    if (trim(text.substr(at + kStart.size(), 1)).empty()) return at + 1;
  }
  return text.size();
}

// The text as yaml-cpp reads it, with guards against four of its habits.
//
// It scans to the end of a bracket before it reports anything inside, and keeps some 200 bytes for
// each token meanwhile. So reading throws InputError once it has run too far ahead of its events.
//
// It lets a quote that is never closed swallow the rest, unless the text ends in the middle of a
// line. So the text is given a last comment.
//
// It does not end a line at a lone carriage return, so a first comment would hide the whole file.
//
// It keeps 40 bytes for each list and map that it has ever read. So a long text is cut between
// documents into parts, each for a new parser.
class YamlInput final : public std::streambuf {
 public:
  YamlInput(std::string_view text, const ParseLimits& limits)
      : limits_(limits), has_nul_(text.find('\0') != std::string_view::npos), later_parts_(text) {}

  // False when there are no more.
  bool start_next_part() {
    if (later_parts_.empty()) return false;
    part_ =
        later_parts_.substr(0, has_nul_ ? later_parts_.size() : length_of_first_part(later_parts_));
    later_parts_.remove_prefix(part_.size());
    if (!later_parts_.empty()) {
      ending_ = "...\n#";  // It ends whatever is open, as the next part's "---" would.
    } else if (part_.ends_with('\n') || (part_.ends_with('\r') && !has_nul_)) {
      ending_ = "#";
    } else {
      ending_ = trim(part_.substr(part_.size() - 1)).empty() ? "\n#" : "";
    }
    lines_before_part_ = lines_;
    setg(chunk_.data(), chunk_.data(), chunk_.data() + fill_chunk());
    return true;
  }

  int lines_before_part() const { return lines_before_part_; }

  // Call this for each scalar that the parser reports.
  void caught_up(Position position) {
    last_position_ = position;
    marks_ahead_ = 0;
  }
  Position last_position() const { return last_position_; }

 private:
  int_type underflow() override {
    char* const start = chunk_.data();
    char* const end = start + fill_chunk();
    if (start == end) return traits_type::eof();

    marks_ahead_ += std::count_if(start, end, is_mark);
    if (marks_ahead_ > limits_.max_values) {
      fail_at(last_position_,
              fmt::format("too many values, or nesting is too deep: the limits are {} values and "
                          "marks of punctuation, and {} levels",
                          limits_.max_values, limits_.max_depth));
    }
    setg(start, start, end);
    return traits_type::to_int_type(*start);
  }

  std::size_t fill_chunk() {
    const std::size_t size = part_.copy(chunk_.data(), chunk_.size());
    const std::string_view taken = part_.substr(0, has_nul_ ? 0 : size);
    for (std::size_t at = 0; (at = taken.find('\r', at)) != std::string_view::npos; ++at) {
      if (!part_.substr(at).starts_with("\r\n")) chunk_.at(at) = '\n';
    }
    lines_ += static_cast<int>(std::count(chunk_.data(), chunk_.data() + size, '\n'));
    part_.remove_prefix(size);
    const std::size_t more = ending_.copy(chunk_.data() + size, chunk_.size() - size);
    ending_.remove_prefix(more);
    return size + more;
  }

  ParseLimits limits_;
  bool has_nul_;  // Such text is UTF-16, whose bytes are not characters.
  // What is still to be read, in this order.
  std::string_view part_;
  std::string_view ending_;
  std::string_view later_parts_;

  std::array<char, 1024> chunk_{};
  int lines_ = 0;
  int lines_before_part_ = 0;
  Position last_position_{1, 1};
  std::size_t marks_ahead_ = 0;
};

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
