#pragma once

// Each command is a file of cli/, which declares its flags and runs it. main.cpp lists them.

#include <initializer_list>
#include <string>

#include "bidgate/model/input_error.h"

namespace bidgate::cli {

struct Commands;

void add_serve(Commands& commands);
void add_config(Commands& commands);
void add_hook(Commands& commands);
void add_doctor(Commands& commands);
void add_status(Commands& commands);
void add_leases(Commands& commands);
void add_unstrand(Commands& commands);
void add_earnings(Commands& commands);
void add_observe(Commands& commands);
void add_check(Commands& commands);
void add_capacity(Commands& commands);
void add_why(Commands& commands);
void add_demand(Commands& commands);
void add_market(Commands& commands);
void add_replay(Commands& commands);
void add_plan(Commands& commands);

// Runs the command that the arguments choose, and returns the program's exit code.
int run(int argc, char** argv, std::initializer_list<void (*)(Commands&)> list);

// Calls `parser` on a flag's value, and puts `prefix` in front of its InputError.
template <typename Parser>
auto parse_flag(const std::string& prefix, const std::string& value, Parser parser) {
  try {
    return parser(value);
  } catch (const InputError& error) {
    throw InputError(prefix + ": " + error.what());
  }
}

}  // namespace bidgate::cli
