#include "bidgate/text/json_writer.h"

#include <fmt/core.h>

#include <cmath>

#include "bidgate/text/strings.h"
#include "number_syntax.h"
#include "utf8.h"

namespace bidgate::text {
namespace {

void append_escaped(std::string& out, std::string_view text) {
  const char* data = text.data();
  std::size_t copied = 0;
  for (std::size_t at = 0, size = text.size(); at < size;) {
    const auto byte = static_cast<unsigned char>(data[at]);
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      ++at;
      continue;
    }
    out.append(data + copied, at - copied);
    const auto [code, bytes, valid] = first_character(text.substr(at));
    if (code == '"' || code == '\\') {
      out += {'\\', data[at]};
    } else if (code == '\n') {
      out += "\\n";
    } else if (!valid || is_control(code) || is_invisible(code)) {
      // JSON allows most of these, but it is often printed on a terminal.
      out += fmt::format("\\u{:04x}", valid ? static_cast<unsigned>(code) : 0xFFFDU);
    } else {
      out.append(data + at, bytes);
    }
    copied = at += bytes;
  }
  out += text.substr(copied);
}

}  // namespace

JsonWriter& JsonWriter::open(char bracket) {
  if (needs_comma_) out_ += ',';
  out_ += bracket;
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::plain_key(std::string_view name) {
  open('"');
  out_ += name;
  out_ += '"';
  out_ += ':';
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  open('"');
  append_escaped(out_, text);
  return close('"');
}

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? raw(fmt::format("{}", number)) : null();
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (needs_comma_) out_ += ',';
  out_ += json;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::tree(const Value& tree) {
  switch (tree.kind) {
    case Value::Kind::Null:
      return null();
    case Value::Kind::Bool:
      return raw(lower(tree.text));
    case Value::Kind::Number:
      return is_json_number(tree.text) ? raw(tree.text) : value(tree.text);
    case Value::Kind::String:
      return value(tree.text);
    case Value::Kind::List:
      begin_array();
      for (const Value& item : tree.items) this->tree(item);
      return end_array();
    case Value::Kind::Map:
      break;
  }
  begin_object();
  for (const Member& entry : tree.members) key(entry.key).tree(entry.value);
  return end_object();
}

}  // namespace bidgate::text
