#include "bidgate/config/reload.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "cut_short.h"
#include "support/catch.h"

namespace bidgate::config {
namespace {

using namespace std::chrono_literals;

std::string h100_at(const std::string& rest) {
  return "pricing:\n  usd_per_month:\n    gpu:\n      h100: " + rest;
}

// A config with an h100 at 1350, and its watcher, on a clock of its own.
class Watched {
 public:
  Watched() {
    std::filesystem::create_directory(folder_);
    write(h100_at("1350\n      t4: 80\n"));
    watcher_.emplace(std::make_shared<const Config>(load_config(path())));
    after(1s);
  }
  Watched(const Watched&) = delete;
  Watched& operator=(const Watched&) = delete;
  ~Watched() { std::filesystem::remove_all(folder_); }

  std::string path() const { return folder_ / "bidgate.yaml"; }
  void write(const std::string& text) const { std::ofstream(path()) << text; }
  void rename_in(const std::string& text) const {
    std::ofstream(folder_ / "draft") << text;
    std::filesystem::rename(folder_ / "draft", path());
  }

  // The h100's new price, "waiting", an error, or nothing.
  std::string after(Duration time) {
    std::optional<Reload> reload;
    for (const Time end = now_ + time; now_ < end && !reload; now_ += 250ms) {
      reload = watcher_->poll(now_);
    }
    return outcome(reload);
  }
  std::string on_sighup() { return outcome(watcher_->reload_now(now_)); }

 private:
  std::string outcome(const std::optional<Reload>& reload) const {
    if (!reload) return watcher_->awaited().empty() ? "" : "waiting";
    return reload->config ? reload->config->settings->pricing.gpu.at("h100").str() : reload->error;
  }

  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("bidgate-reload-" + std::to_string(getpid()));
  std::optional<FileWatcher> watcher_;
  Time now_;
};

TEST_CASE("a file is not loaded for as long as its writer has it open") {
  Watched config;
  std::ofstream writer(config.path());
  CHECK(config.after(10s) == "waiting");
  writer << h100_at("14") << std::flush;
  CHECK(config.after(1min) == "waiting");
  CHECK(config.on_sighup() == "waiting");
  writer << "00\n      t4: 80\n";
  writer.close();
  CHECK(config.after(750ms) == "1400");
}

TEST_CASE("what a writer left when it died is refused, until it is given a newline") {
  Watched config;
  config.write(h100_at("13"));
  CHECK_THAT(config.after(1min), ContainsSubstring("breaks off in the middle of a line"));
  CHECK_THAT(config.on_sighup(), ContainsSubstring("breaks off in the middle of a line"));
  config.write(h100_at("13\n"));
  CHECK(config.after(3s) == "13");
}

TEST_CASE("a file that has lost its end waits for more, and then applies") {
  Watched config;
  config.write(h100_at(GENERATE("1400\n", "1400\n      t4: 80")));
  CHECK(config.after(2s) == "waiting");
  CHECK(config.after(250ms) == "1400");
}

TEST_CASE("a file that is renamed into place is taken as it is") {
  Watched config;
  std::ofstream abandoned(config.path());
  abandoned << "mode: " << std::flush;
  config.rename_in(h100_at("13"));
  CHECK(config.after(500ms) == "13");
}

TEST_CASE("an edit at the end of a file is told from a cut") {
  CHECK(breaks_off_in_a_word("a: 2\r\nb: 13", "a: 1\r\nb: 1350\r\n"));
  CHECK(breaks_off_in_a_word("0f3", "0f3a\n"));
  CHECK_FALSE(breaks_off_in_a_word("b: 13\n", "b: 1350\n"));
  CHECK(breaks_off_in_a_word("b: 14", "b: 950\n"));
  CHECK_FALSE(breaks_off_in_a_word("b: 1400", "b: 1350\n"));
  CHECK_FALSE(breaks_off_in_a_word("b: 1400", "b: 950\n"));
  CHECK_FALSE(breaks_off_in_a_word("b: 135", "b: 1350"));
  CHECK_FALSE(breaks_off_in_a_word("b: 1350", "b: 1350 # USD\n"));
  CHECK_FALSE(breaks_off_in_a_word("b: 100\nb: 10", "b: 100\nb: 10\r\n"));
  CHECK_FALSE(lost_its_end("b: 2", "a: 1\nb: 1\n# c: 1"));
  CHECK_FALSE(lost_its_end("new-token\n", "old-token\n"));
}

}  // namespace
}  // namespace bidgate::config
