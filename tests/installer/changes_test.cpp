// Files change all together or not at all, and keep their owners and modes.

#include "installer/changes.hpp"

#include <sys/resource.h>

#include <csignal>

#include "installer/data_folder.hpp"

namespace period_search::installer {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr unsigned nobody = 65534;

TEST_F(Installer, RefusesASymbolicLink) {
  fs::create_symlink(data / "client_state.xml", project / "period_search");
  expect_no_install("symbolic link");
}

TEST_F(Installer, GivesNewFilesToTheDirectorysOwner) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
  ASSERT_EQ(chown(project.c_str(), nobody, nobody), 0);
  write("app_config.xml", "<app_config/>");
  fs::permissions(project / "app_config.xml", fs::perms(0600));
  run_install();
  EXPECT_EQ(access_of(project / "period_search"), (Access{nobody, nobody, 0755}));
  EXPECT_EQ(access_of(project / "app_info.xml"), (Access{nobody, nobody, 0644}));
  EXPECT_EQ(access_of(project / "app_config.xml"), (Access{nobody, nobody, 0600}));
}

TEST_F(Installer, ReportsAReadOnlyDirectory) {
  fs::permissions(project, fs::perms(0555));
  const uid_t user = geteuid();
  // Root may write anywhere, so it steps down.
  Changes changes(project);
  changes.set("app_info.xml", StoredFile{"text", access_of(project)});
  ASSERT_EQ(seteuid(user == 0 ? nobody : user), 0);
  EXPECT_THAT([&] { changes.apply(); }, ThrowsMessage<std::runtime_error>(HasSubstr("sudo")));
  ASSERT_EQ(seteuid(user), 0);
  EXPECT_THAT(snapshot(), IsEmpty());
}

TEST_F(Installer, LeavesNothingHalfWrittenOnAFullDisk) {
  write("app_config.xml", "<app_config/>");
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit less_than_the_program{100'000, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &less_than_the_program);
  expect_no_install<std::runtime_error>("Nothing was changed");
  setrlimit(RLIMIT_FSIZE, &limit);
  std::ignore = std::signal(SIGXFSZ, handler);
}

TEST_F(Installer, UndoesEarlierRenamesIfALaterOneFails) {
  write("replaced", "old");
  write("removed", "old");
  const StoredFile file{"new", access_of(project / "replaced")};
  Changes changes(project);
  changes.set("replaced", file);
  changes.set("removed", std::nullopt);
  changes.set("created", file);
  changes.set("blocked", file);
  fs::create_directory(project / "blocked");
  const auto before = snapshot();
  EXPECT_THAT([&] { changes.apply(); }, ThrowsMessage<std::runtime_error>(HasSubstr("blocked")));
  EXPECT_EQ(snapshot(), before);
}

}  // namespace
}  // namespace period_search::installer
