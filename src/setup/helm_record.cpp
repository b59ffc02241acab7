#include "bidgate/setup/helm_record.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

#include "bidgate/text/base64.h"
#include "bidgate/text/file.h"
#include "bidgate/text/json_writer.h"

namespace bidgate::setup {
namespace {

constexpr text::ParseLimits kReleaseLimits{.max_bytes = std::size_t{32} << 20};
constexpr int kWithGzipHeader = MAX_WBITS + 16;

// Runs `bytes` through a stream that has been set up, and ends it.
std::string run_through(z_stream& stream, std::string_view bytes, int (*step)(z_streamp, int),
                        int (*end)(z_streamp)) {
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::string result;
  std::array<char, 16384> block{};
  int state = Z_OK;
  do {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    state = step(&stream, Z_FINISH);
    result.append(block.data(), block.size() - stream.avail_out);
  } while (state != Z_STREAM_END && stream.avail_out == 0 &&
           result.size() < kReleaseLimits.max_bytes);
  end(&stream);
  if (state != Z_STREAM_END) throw InputError("it is damaged, or too large");
  return result;
}

std::string gunzip(std::string_view bytes) {
  z_stream stream{};
  inflateInit2(&stream, kWithGzipHeader);
  return run_through(stream, bytes, inflate, inflateEnd);
}

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, kWithGzipHeader, 8, Z_DEFAULT_STRATEGY);
  return run_through(stream, bytes, deflate, deflateEnd);
}

text::Value& member_of(text::Value& map, std::string_view key) {
  map.kind = text::Value::Kind::Map;
  const auto found = std::ranges::find(map.members, key, &text::Member::key);
  if (found != map.members.end()) return found->value;
  map.members.push_back({std::string(key)});
  return map.members.back().value;
}

}  // namespace

HelmRecord::HelmRecord(const text::Field& secret)
    : secret_name_(secret["metadata"]["name"].string()),
      resource_version_(secret["metadata"]["resourceVersion"].string()),
      release_(text::read_in("cannot read Helm's record " + secret_name_, [&] {
        // Once for Helm, and once for the Secret.
        const std::string packed =
            text::base64_decode(text::base64_decode(secret["data"]["release"].string()));
        return text::parse_json(gunzip(packed), kReleaseLimits);
      })) {}

std::int64_t HelmRecord::revision() const {
  return text::Field(release_)["version"].integer();
}

std::string HelmRecord::status() const {
  return text::Field(release_)["info"]["status"].string_or("");
}

std::string HelmRecord::chart_version() const {
  return text::Field(release_)["chart"]["metadata"]["version"].string_or("");
}

bool HelmRecord::applied_server_side() const {
  return text::Field(release_)["apply_method"].string_or("") == "ssa";
}

std::string HelmRecord::patch_that_sets(std::string_view key, std::string_view value) const {
  text::Value release = release_;
  member_of(member_of(release, "config"), key) = {
      text::Value::Kind::String, {}, std::string(value)};
  const std::string packed = gzip(text::JsonWriter().tree(release).str());
  text::JsonWriter patch;
  patch.begin_object().begin_object("metadata").member("resourceVersion", resource_version_);
  patch.end_object().begin_object("data");
  patch.member("release", text::base64_encode(text::base64_encode(packed)));
  return patch.end_object().end_object().take();
}

}  // namespace bidgate::setup
