#include "side_file.h"

namespace bidgate::journal {

Database& SideFile::opened() {
  if (file_ && file_->moved()) file_.reset();
  if (!file_) {
    if (refusal_ && fingerprint(path_) == refused_file_) throw Trouble(*refusal_);
    const std::atomic<bool> never{false};
    file_.emplace(path_, never, kind_);
    refusal_.reset();
    opened_ = true;
  }
  file_->require_header();
  return file_->database();
}

void SideFile::refuse(const Trouble& trouble) {
  if (file_) file_->database().abandon();
  file_.reset();
  refusal_ = trouble;
  refused_file_ = fingerprint(path_);
}

}  // namespace bidgate::journal
