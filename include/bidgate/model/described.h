#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <type_traits>

// Lists a struct's members, in its own namespace, for the code that writes and reads any struct.
// The binding stops a list that leaves a member out from compiling.
#define BIDGATE_DESCRIBE(Type, ...)                              \
  BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))                 \
  inline void every_member_is_described(const Type& described) { \
    [[maybe_unused]] const auto& [__VA_ARGS__] = described;      \
  }

namespace bidgate {

template <typename Struct>
concept Described = boost::describe::has_describe_members<std::remove_cvref_t<Struct>>::value;

// Calls visit(name, member) for each member, in the order of the description.
template <Described Struct, typename Visit>
void for_each_member(Struct& value, Visit&& visit) {
  using Members =
      boost::describe::describe_members<std::remove_cv_t<Struct>, boost::describe::mod_public>;
  boost::mp11::mp_for_each<Members>(
      [&](auto member) { visit(member.name, value.*member.pointer); });
}

}  // namespace bidgate
