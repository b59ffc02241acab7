#include "bidgate/setup/hook_script.h"
#include "bidgate/setup/values_file.h"
#include "bidgate/text/base64.h"
#include "targets.h"

namespace bidgate::fuzz {

void values_file(std::string_view input) {
  constexpr std::string_view kValue = "IyEvYmluL2Jhc2gK";
  const std::string edited = setup::with_script_value(input, kValue);
  const std::string read = must([&] { return setup::script_value_in(edited); });
  require(must([&] { return setup::with_script_value(edited, read); }) == edited,
          "a second install changes nothing");
  require(text::base64_decode(read) == "#!/bin/bash\n", "the file has the new script");
}

// The input is taken for an installed hook, and then for the script that a hook replaces.
void hook(std::string_view input) {
  must([&] { return setup::read_hook(input); });
  for (const bool falls_back : {false, true}) {
    const setup::Hook written{"http://bidgate:8480", "a'token",
                              setup::old_script(std::string(input)), falls_back};
    require(setup::read_hook(write_hook(written)) == written, "the old script can be put back");
  }
}

}  // namespace bidgate::fuzz
