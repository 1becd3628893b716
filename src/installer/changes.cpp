#include "installer/changes.hpp"

#include <fmt/format.h>

#include <deque>
#include <system_error>

#include "formats/errors.hpp"
#include "formats/files.hpp"

namespace period_search::installer {
namespace {

namespace fs = std::filesystem;

/// A file's next state, complete on disk and one rename away.
class Draft {
 public:
  Draft(const fs::path& file, const char* suffix) : file_(file), draft_(fs::path(file) += suffix) {}

  void write(const FileState& state) {
    fs::remove(draft_.path());
    removes_ = !state;
    if (removes_) return;
    replace_file(draft_.path(), state->contents);
    set_access(draft_.path(), state->access);
  }

  [[nodiscard]] std::error_code commit() const {
    std::error_code error;
    if (removes_) {
      fs::remove(file_, error);
    } else {
      fs::rename(draft_.path(), file_, error);
    }
    return error;
  }

 private:
  fs::path file_;
  TemporaryName draft_;
  bool removes_ = false;
};

[[noreturn]] void give_up(const fs::path& file, std::error_code error) {
  const bool denied = error == std::errc::permission_denied || error == std::errc::operation_not_permitted;
  throw std::runtime_error(fmt::format("cannot write {}: {}. Nothing was changed{}", file.string(),
                                       error.message(),
                                       denied ? fmt::format("; {}", how_to_get_permission) : ""));
}

}  // namespace

FileState read_state_of(const fs::path& file) {
  if (fs::is_symlink(file)) {
    throw InputError(fmt::format("{} is a symbolic link; put the file itself there", file.string()));
  }
  if (!fs::exists(file)) return std::nullopt;
  return StoredFile{.contents = read_file(file), .access = access_of(file)};
}

void Changes::set(const std::string& name, FileState state) {
  FileState before = read_state_of(folder_ / name);
  if (before != state) changes_.push_back({name, std::move(before), std::move(state)});
}

std::vector<std::string> Changes::describe() const {
  std::vector<std::string> lines;
  for (const Change& change : changes_) {
    const char* if_it_stays = change.before ? "replace" : "create";
    lines.push_back(fmt::format("{} {}", change.after ? if_it_stays : "remove", change.name));
  }
  return lines;
}

void Changes::apply() const {
  // The way back is written beforehand too, so that a full disk cannot block it.
  std::deque<Draft> forward;
  std::deque<Draft> back;
  for (const Change& change : changes_) {
    const fs::path file = folder_ / change.name;
    try {
      forward.emplace_back(file, ".period_search_next").write(change.after);
      back.emplace_back(file, ".period_search_undo").write(change.before);
    } catch (const std::system_error& error) {
      give_up(file, error.code());
    }
  }
  for (std::size_t done = 0; done < changes_.size(); ++done) {
    if (const std::error_code error = forward[done].commit()) {
      for (std::size_t undone = done; undone-- > 0;) std::ignore = back[undone].commit();
      give_up(folder_ / changes_[done].name, error);
    }
  }
}

}  // namespace period_search::installer
