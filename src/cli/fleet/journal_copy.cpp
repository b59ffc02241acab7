#include "journal_copy.h"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "bidgate/journal/copy.h"
#include "bidgate/net/wait.h"
#include "bidgate/text/file.h"
#include "report/journal_input.h"

namespace bidgate::cli {
namespace {

// A page is about a mebibyte, unless one row is larger.
constexpr std::size_t kMaxPageBytes = std::size_t{256} << 20;

// Only its owner can open it. A file that is open outlives it.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    const char* named = std::getenv("TMPDIR");
    const std::string parent = named == nullptr || *named == '\0' ? "/tmp" : named;
    path_ = parent + "/bidgate-XXXXXX";
    if (::mkdtemp(path_.data()) != nullptr) return;
    throw InputError(fmt::format("cannot copy the journal to {}: {}. Set TMPDIR to another folder",
                                 parent, std::generic_category().message(errno)));
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

std::string fetch_page(net::Loop& loop, net::Client& client, const Provider& daemon,
                       const std::string& cursor, Duration timeout) {
  net::ClientRequest request{.url = daemon.url.under("/v1/journal?page=" + cursor),
                             .timeout = timeout,
                             .max_body_bytes = kMaxPageBytes};
  if (!daemon.token.empty()) request.headers.add("Authorization", "Bearer " + daemon.token);
  std::optional<net::Fetched> answer = net::fetch_and_wait(loop, client, std::move(request));
  if (!answer) throw InputError("interrupted");
  if (answer->ok()) return std::move(answer->response.body);
  const std::string error = error_of(*answer, daemon);
  // Its own 404 names the key that turns the journal on.
  const bool no_route = answer->response.status == 404 && error.find("journal.path") == error.npos;
  throw InputError(error + (no_route ? ". It is an older bidgate, or not the main listener" : ""));
}

}  // namespace

std::unique_ptr<journal::Journal> fetch_journal(const Provider& daemon, Duration timeout) {
  net::Loop loop;
  for (const int signal : {SIGINT, SIGTERM}) loop.on_signal(signal, [&loop] { loop.stop(); });
  net::Client client(loop);
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/journal.db";
  {
    ProgressLine line("Copying the journal");
    const journal::Progress progress = line.callback();
    journal::Copy copy(path);
    journal::Copy::Next next;
    do {
      next = text::read_in(daemon.name(), [&] {
        return copy.add(fetch_page(loop, client, daemon, next.cursor, timeout));
      });
      progress(next.part_done);
    } while (!next.cursor.empty());
  }
  return std::make_unique<journal::Journal>(path);
}

}  // namespace bidgate::cli
