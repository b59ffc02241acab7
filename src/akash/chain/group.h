#pragma once

// From the chain's messages to bidgate's own values.

#include <string>
#include <vector>

#include "bidgate/akash/chain_order.h"
#include "bidgate/model/input_error.h"
#include "messages.pb.h"

namespace bidgate::akash {

template <typename Message>
Message decode(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) throw InputError("the answer is not the message asked for");
  return message;
}

std::vector<Attribute> attributes_of(
    const google::protobuf::RepeatedPtrField<wire::Attribute>& all);

// Throws InputError for an amount that is not digits, or is too large.
Coins coins_of(const wire::Money& money);

// Throws InputError only if the bytes are no group at all. What a tenant can cause is its `fault`.
Group read_group(const std::string& bytes);

}  // namespace bidgate::akash
