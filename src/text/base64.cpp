#include "bidgate/text/base64.h"

#include <openssl/evp.h>

#include "bidgate/model/input_error.h"

namespace bidgate::text {
namespace {

unsigned char* as_bytes(char* text) {
  return reinterpret_cast<unsigned char*>(text);
}

}  // namespace

std::string base64_encode(std::string_view bytes) {
  // OpenSSL also writes a NUL, where the string already has one.
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(as_bytes(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string base64_decode(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  const std::size_t padding = digits.size() - (digits.find_last_not_of('=') + 1);
  std::string bytes(digits.size(), '\0');
  const int size = EVP_DecodeBlock(as_bytes(bytes.data()), as_bytes(digits.data()),
                                   static_cast<int>(digits.size()));
  // OpenSSL reads each "=" as zero bits, wherever it stands, and skips some other characters.
  const bool whole = size >= 0 && static_cast<std::size_t>(size) * 4 == digits.size() * 3;
  if (!whole || padding > 2 || digits.find('=') < digits.size() - padding) {
    throw InputError("is not valid base64");
  }
  bytes.resize(size - padding);
  return bytes;
}

}  // namespace bidgate::text
