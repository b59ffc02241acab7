#include "bidgate/cli/commands.h"

int main(int argc, char** argv) {
  using namespace bidgate::cli;
  return run(argc, argv,
             {add_serve, add_config, add_hook, add_doctor, add_status, add_leases, add_unstrand,
              add_earnings, add_observe, add_check, add_capacity, add_why, add_demand, add_market,
              add_replay, add_plan});
}
