#include "bidgate/setup/hook_script.h"

#include "bidgate/text/base64.h"
#include "support/catch.h"

namespace bidgate::setup {

TEST_CASE("a hook gives back all that it was made with") {
  const std::string installed = "#!/bin/sh\ncat << 'END_OF_FALLBACK'\n1\nEND_OF_FALLBACK\n";
  const std::string unended = installed.substr(0, installed.size() - 1);
  const OldScript old = GENERATE_COPY(
      old_script(installed), old_script(unended), old_script("echo 1\r\n\r\n"),
      old_script("\xEF\xBB\xBF" + installed), old_script(installed, text::base64_encode(unended)),
      old_script(installed, text::base64_encode(installed).insert(8, "\n") + "\n"));
  const Hook hook{"http://bidgate.akash-services:8480", "it's \"a\" $token\\", old,
                  GENERATE(true, false)};
  CHECK(read_hook(write_hook(hook)) == hook);
  CHECK(hook_in_value(text::base64_encode(write_hook(hook))) == hook);
}

TEST_CASE("a hook need not hold an old script, and other scripts are no hooks") {
  const Hook bare{"http://127.0.0.1:1", ""};
  CHECK(read_hook(write_hook(bare)) == bare);
  CHECK_FALSE(read_hook("#!/bin/bash\n# Not bidgate.\ndefault_token=1\n"));
  CHECK_FALSE(hook_in_value("not base64"));
}

TEST_CASE("a Helm value is kept only if it is the same script") {
  CHECK(old_script("echo 1\n", "ZWNobyAx").helm_value == "ZWNobyAx");
  CHECK(old_script("echo 2\n", "ZWNobyAx").helm_value == "ZWNobyAyCg==");
}

TEST_CASE("an edit of the script inside a hook counts") {
  std::string script =
      write_hook({"http://a", "b", old_script("echo 1234\r\n", "ZWNobyAxMjM0"), true});
  script.replace(script.find("echo 1234"), 9, "echo 76543");
  CHECK(read_hook(script)->old == old_script("echo 76543\n"));
}

}  // namespace bidgate::setup
