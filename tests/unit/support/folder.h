#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

#include "support/catch.h"

namespace bidgate::testing {

class Folder {
 public:
  Folder() : path_(std::filesystem::temp_directory_path() / "bidgate-XXXXXX") {
    REQUIRE(::mkdtemp(path_.data()) != nullptr);
  }
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string journal() const { return path_ + "/journal.db"; }

 private:
  std::string path_;
};

}  // namespace bidgate::testing
