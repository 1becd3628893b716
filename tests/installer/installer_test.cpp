#include "installer/installer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "formats/errors.hpp"
#include "formats/files.hpp"
#include "installer/app_files.hpp"
#include "installer/changes.hpp"
#include "installer/client.hpp"
#include "installer/devices.hpp"
#include "installer/shipped.hpp"
#include "installer/xml.hpp"

namespace period_search::installer {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::Pair;
using testing::ThrowsMessage;

constexpr const char* platform = "x86_64-pc-linux-gnu";
constexpr const char* url = "https://asteroidsathome.net/boinc/";
constexpr unsigned nobody = 65534;

VersionKey version(int number, const std::string& plan_class = "") {
  return {.app = "period_search", .platform = platform, .number = number, .plan_class = plan_class};
}

std::string fields(const VersionKey& key) {
  return fmt::format("<platform>{}</platform><version_num>{}</version_num><plan_class>{}</plan_class>",
                     key.platform, key.number, key.plan_class);
}

std::string entry(const VersionKey& key, const std::string& gpu, const std::string& program) {
  return fmt::format(
      "<app_version><app_name>{}</app_name>{}{}<file_ref><file_name>{}</file_name></file_ref></"
      "app_version>\n",
      key.app, fields(key), gpu.empty() ? "" : "<coproc><type>" + gpu + "</type><count>1</count></coproc>",
      program);
}

/// A task as client_state.xml has it, with the unescaped text that the client puts there.
std::string task(const VersionKey& key, const std::string& gpu = "") {
  return entry(key, gpu, "stock") + fmt::format(
                                        "<workunit><name>{0}</name><app_name>{1}</app_name><command_line>a < "
                                        "b</command_line></workunit>\n"
                                        "<result>{2}<stderr_out>\n<![CDATA[\n]]> <result> "
                                        "\xff]]>\n</stderr_out><wu_name>{0}</wu_name></result>\n",
                                        describe(key), key.app, fields(key));
}

std::string app_info_of(const std::string& program, const VersionKey& key, const std::string& more = "") {
  return fmt::format(
      "<app_info><app><name>{}</name></app><file_info><name>{}</name><executable/></file_info>\n{}{}</"
      "app_info>\n",
      key.app, program, entry(key, "", program), more);
}

std::string nvidia_cards(int count, double gigabytes = 2) {
  return fmt::format("<coproc_cuda><count>{}</count><available_ram>{}</available_ram></coproc_cuda>", count,
                     gigabytes * 1e9);
}

class Installer : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(project);
    write_state("");
  }
  void TearDown() override { fs::remove_all(data); }

  void write_state(const std::string& tasks, const std::string& gpus = "", const std::string& settings = "") {
    const std::string other = task({.app = "other", .platform = platform, .number = 1, .plan_class = ""});
    std::ofstream(data / "client_state.xml") << fmt::format(
        "<client_state>\n<host_info><coprocs>{}</coprocs></host_info>\n"
        "<project><master_url>https://a.example/</master_url><team_name>A & B</team_name></project>\n{}"
        "<project><master_url>{}</master_url>{}</project>\n{}"
        "<project><master_url>https://z.example/</master_url></project>\n{}</client_state>\n",
        gpus, other, url, settings, tasks, other);
  }

  void write_options(const std::string& options) {
    std::ofstream(data / "cc_config.xml") << "<cc_config><options>" << options << "</options></cc_config>";
  }

  void write(const std::string& name, const std::string& text) { std::ofstream(project / name) << text; }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(project / name); }
  [[nodiscard]] Versions versions() const { return working_versions(read("app_info.xml"), project); }

  /// Names, owners, modes and contents.
  [[nodiscard]] std::map<std::string, std::string> snapshot() const {
    std::map<std::string, std::string> files;
    for (const fs::directory_entry& file : fs::directory_iterator(project)) {
      const Access access = access_of(file);
      const std::size_t hash = file.is_regular_file() ? std::hash<std::string>()(read_file(file)) : 0;
      files[file.path().filename()] =
          fmt::format("{} {} {:o} {:x}", access.owner, access.group, access.mode, hash);
    }
    return files;
  }

  std::string run_install(bool dry_run = false) { return install({data, dry_run}, processor_test); }
  std::string run_uninstall(bool dry_run = false) { return uninstall({data, dry_run}); }

  template <typename Error>
  void expect_refusal(std::string (Installer::*command)(bool), const std::string& message) {
    const auto before = snapshot();
    EXPECT_THAT([&] { (this->*command)(false); }, ThrowsMessage<Error>(HasSubstr(message)));
    EXPECT_EQ(snapshot(), before);
  }
  template <typename Error = InputError>
  void expect_no_install(const std::string& message) {
    expect_refusal<Error>(&Installer::run_install, message);
  }
  void expect_no_uninstall(const std::string& message) {
    expect_refusal<InputError>(&Installer::run_uninstall, message);
  }

  fs::path data = fs::temp_directory_path() / fmt::format("BOINC dätä {}", getpid());
  fs::path project = data / "projects" / "asteroidsathome.net_boinc";
  ProcessorTest processor_test = [](Processor& /*processor*/) {};
};

TEST(ShippedFiles, CoverTheKnownPlanClassesWithTheRightProcessors) {
  const std::map<std::string, std::map<std::string, std::string>> known{
      {"linux-x86_64",
       {{"", ""},
        {"cuda118_linux", "NVIDIA"},
        {"cuda102_linux", "NVIDIA"},
        {"cuda55", "NVIDIA"},
        {"cuda1200_linux", "NVIDIA"},
        {"opencl_101_amd_linux", "ATI"},
        {"hip_amd_linux", "ATI"}}},
      {"linux-aarch64", {{"aarch64_armv8-a_asimd", ""}, {"cuda129", "NVIDIA"}}},
      {"windows-x86_64",
       {{"win10", ""},
        {"fma_win7", ""},
        {"cuda118_win10", "NVIDIA"},
        {"cuda102_win7", "NVIDIA"},
        {"cuda1200_win", "NVIDIA"},
        {"opencl_102_amd_win", "ATI"},
        {"hip_amd_win", "ATI"}}}};
  for (const auto& [folder, plan_classes] : known) {
    const fs::path file = fs::path(PROJECT_ROOT) / "app_info" / folder / "app_info.xml";
    const pugi::xml_document document = parse_xml(read_file(file), file, "app_info");
    std::map<std::pair<int, std::string>, std::string> found;
    for (const pugi::xml_node node : document.document_element().children("app_version")) {
      found[{version_key(node).number, version_key(node).plan_class}] = gpu_type(node);
    }
    for (const auto& [plan_class, gpu] : plan_classes) {
      for (const int number : {10220, 10222}) {
        EXPECT_THAT(found, Contains(Pair(Pair(number, plan_class), gpu))) << folder;
      }
    }
  }
}

TEST_F(Installer, WritesAnEntryForEveryQueuedTask) {
  VersionKey old_platform = version(10210, "sse2_linux");
  old_platform.platform = "i686-pc-linux-gnu";
  write_state(task(old_platform) + task(version(10213, "cuda_old"), "CUDA") +
              task(version(10215, "opencl_intel"), "intel_gpu"));
  run_install();
  EXPECT_THAT(versions(),
              AllOf(Contains(Pair(old_platform, "")), Contains(Pair(version(10213, "cuda_old"), "NVIDIA")),
                    Contains(Pair(version(10215, "opencl_intel"), ""))));
  EXPECT_THAT(read("app_info.xml"), Not(HasSubstr("other")));
  EXPECT_EQ(read("period_search"), read_file(this_program()));
  EXPECT_EQ(access_of(project / "period_search").mode, 0755U);
}

TEST_F(Installer, PrefersAVersionNewerThanTheShippedOnes) {
  write_state(task(version(10300)));
  run_install();
  EXPECT_LT(read("app_info.xml").find("10300"), read("app_info.xml").find("10222"));
}

TEST_F(Installer, ReadsTheStateFileThatTheClientWillRead) {
  write_state(task(version(10301)));
  fs::rename(data / "client_state.xml", data / "client_state_prev.xml");
  std::ofstream(data / "client_state.xml") << "<client_state>\n<host_info>";
  EXPECT_THAT(read_client(data).queue, ElementsAre(Pair(version(10301), 1)));
  fs::rename(data / "client_state_prev.xml", data / "client_state_next.xml");
  write_state(task(version(10302)));
  EXPECT_THAT(read_client(data).queue, ElementsAre(Pair(version(10301), 1)));
  fs::remove(data / "client_state_next.xml");
  fs::resize_file(data / "client_state.xml", 100);
  expect_no_install("cut short");
}

TEST_F(Installer, ChangesNothingTheSecondTimeOrInADryRun) {
  write_state(task(version(10100)));
  EXPECT_THAT(run_install(true), AllOf(HasSubstr("create app_info.xml"), HasSubstr("<version_num>10100<")));
  EXPECT_THAT(snapshot(), IsEmpty());
  run_install();
  const auto installed = snapshot();
  EXPECT_THAT(run_install(), HasSubstr(project.string() + ": none"));
  write_state("");
  EXPECT_THAT(run_uninstall(true), HasSubstr("remove app_info.xml"));
  EXPECT_EQ(snapshot(), installed);
}

TEST_F(Installer, MergesExistingFilesAndRestoresThemAfterAnUpgrade) {
  const VersionKey beta{.app = "beta", .platform = platform, .number = 3, .plan_class = ""};
  write("theirs", "program");
  write("beta", "program");
  write("app_info.xml", app_info_of("beta", beta,
                                    "<!-- mine --><app><name>period_search</name></app>"
                                    "<file_info><name>theirs</name></file_info>" +
                                        entry(version(20000, "cuda_x"), "NVIDIA", "theirs")));
  write("app_config.xml",
        "\xEF\xBB\xBF<app_config>\r\n<app><name> period_search </name><max_concurrent>3</max_concurrent>\r\n"
        "<gpu_versions><gpu_usage>1</gpu_usage></gpu_versions></app><app_version><app_name>period_search"
        "</app_name><ngpus>1</ngpus><cmdline>a &amp; b</cmdline></app_version></app_config>");
  fs::permissions(project / "app_config.xml", fs::perms(0664));
  write_state(task(beta) + task(version(20000, "cuda_x"), "NVIDIA"));
  const auto before = snapshot();

  run_install();
  EXPECT_THAT(versions(), AllOf(Contains(Key(beta)), Contains(Pair(version(20000, "cuda_x"), "NVIDIA"))));
  EXPECT_THAT(read("app_info.xml"), AllOf(HasSubstr("<!-- mine -->"), Not(HasSubstr("theirs"))));
  EXPECT_THAT(read("app_config.xml"),
              AllOf(HasSubstr("<max_concurrent>3<"), HasSubstr("<gpu_usage>0.5<"),
                    HasSubstr("<cpu_usage>0.1<"), HasSubstr("<ngpus>0.5<"), HasSubstr("a &amp; b")));
  EXPECT_EQ(access_of(project / "app_config.xml").mode, 0664U);

  write("period_search", "an older version");
  EXPECT_THAT(status({data}), HasSubstr("another build"));
  EXPECT_THAT(run_install(), HasSubstr("replace period_search\n"));
  run_uninstall();
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Installer, KeepsTheVolunteersLaterEdits) {
  run_install();
  const auto edit = [&](const std::string& name, const std::string& after, const std::string& addition) {
    std::string text = read(name);
    write(name, text.insert(text.find(after) + after.size(), addition));
  };
  edit("app_info.xml", "</api_version>", "<cmdline>--variant fp64</cmdline>");
  edit("app_config.xml", "<gpu_usage>", "1");
  run_install();
  run_uninstall();
  EXPECT_THAT(read("app_info.xml.edited"), HasSubstr("--variant fp64"));
  EXPECT_THAT(read("app_config.xml.edited"), HasSubstr("<gpu_usage>10.5<"));
  EXPECT_EQ(snapshot().size(), 2U);
}

TEST_F(Installer, RemovesAnUnzippedArchive) {
  write("app_info.xml", shipped::app_info);
  write("app_config.xml", shipped::app_config);
  write("period_search", "program");
  run_uninstall();
  EXPECT_THAT(snapshot(), IsEmpty());
}

TEST_F(Installer, LeavesAnotherProgramAlone) {
  write("app_info.xml", app_info_of("theirs", version(1)));
  const auto before = snapshot();
  EXPECT_THAT(run_uninstall(), HasSubstr("Nothing to do"));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Installer, RefusesToUninstallWhileThatWouldDiscardTasks) {
  write_state(task(version(10222)));
  run_install();
  expect_no_uninstall("No new tasks");
  write_state("");
  run_uninstall();
  EXPECT_THAT(snapshot(), IsEmpty());
}

TEST_F(Installer, NoticesThatTheFormerProgramIsGone) {
  write("theirs", "program");
  write("app_info.xml", app_info_of("theirs", version(1)));
  write_state(task(version(1)));
  run_install();
  fs::remove(project / "theirs");
  expect_no_uninstall("would discard");
}

TEST_F(Installer, RefusesToDiscardAnotherAppsTasks) {
  write_state(task({.app = "beta", .platform = platform, .number = 3, .plan_class = ""}));
  expect_no_install("1 of beta 3");
}

TEST_F(Installer, StatusWarnsOfTasksThatTheNextStartWouldDiscard) {
  EXPECT_THAT(status({data}), HasSubstr("stock app"));
  run_install();
  write_state(task(version(10222)));
  EXPECT_THAT(status({data}), AllOf(HasSubstr("Installed: this program"), Not(HasSubstr("WARNING"))));
  write_state(task(version(7)));
  EXPECT_THAT(status({data}), HasSubstr("discards:\n  1 of period_search 7"));
}

TEST_F(Installer, NamesAMalformedFileAndItsLine) {
  write("app_config.xml", "<app_config>\n<app>\n</app_config>\n");
  expect_no_install((project / "app_config.xml:3: malformed").string());
  write("app_config.xml", "<app/>");
  expect_no_install("<app_config>");
  fs::remove(project / "app_config.xml");
  write("app_info.xml", "<app_info/><app_info/>");
  expect_no_install("<app_info>");
}

TEST_F(Installer, UndoesAnInstallationRecordedInFormat1) {
  write("period_search", "release 1.0.0");
  write("app_info.xml", app_info_of("period_search", version(10222)));
  write("app_config.xml", "<app_config/>");
  write("app_config.xml.before_period_search", "<app_config><!-- mine --></app_config>");
  write(
      "period_search_install.xml",
      R"(<period_search_install format="1" version="1.0.0"><backup of="app_config.xml" /></period_search_install>)");
  EXPECT_THAT(status({data}), HasSubstr("version 1.0.0"));
  run_uninstall();
  EXPECT_EQ(read("app_config.xml"), "<app_config><!-- mine --></app_config>");
  for (const char* name : {"period_search", "app_info.xml", "period_search_install.xml"}) {
    EXPECT_FALSE(fs::exists(project / name)) << name;
  }
}

TEST_F(Installer, RefusesARecordFromALaterVersion) {
  write("period_search_install.xml", "<period_search_install format='2' version='9.0'/>");
  expect_no_install("9.0 or later");
  expect_no_uninstall("9.0 or later");
}

TEST_F(Installer, RefusesASymbolicLink) {
  fs::create_symlink(data / "client_state.xml", project / "period_search");
  expect_no_install("symbolic link");
}

TEST_F(Installer, RefusesWithoutTheProject) {
  fs::remove(project);
  EXPECT_THAT([&] { run_install(); }, ThrowsMessage<InputError>(HasSubstr("add Asteroids@home")));
}

TEST_F(Installer, RefusesWhileTheClientHoldsItsLock) {
  const int descriptor = open((data / "lockfile").c_str(), O_WRONLY | O_CREAT, 0644);
  struct flock lock{};
  lock.l_type = F_WRLCK;
  // Unlike the client's kind of lock, this kind is visible within the process that holds it.
  ASSERT_EQ(fcntl(descriptor, F_OFD_SETLK, &lock), 0);
  expect_no_install("BOINC is running");
  expect_no_uninstall("BOINC is running");
  close(descriptor);
  EXPECT_THAT(run_install(), HasSubstr("Done"));
}

TEST_F(Installer, ChangesNothingIfAProcessorFails) {
  processor_test = [](Processor& /*processor*/) { throw CheckError("wrong sum"); };
  expect_no_install<CheckError>("wrong sum");
}

TEST_F(Installer, ChangesNothingIfAGpuOfTheClientsCannotBeUsed) {
  write_state("", nvidia_cards(99));
  expect_no_install<DeviceError>("<exclude_gpu>");
}

TEST_F(Installer, KnowsWhichGpusTheClientUses) {
  const auto exclusion = [](const std::string& address, const std::string& more) {
    return "<exclude_gpu><url>" + address + "</url>" + more + "</exclude_gpu>";
  };
  write_state("", nvidia_cards(2));
  const std::string first = exclusion(url, "<device_num>0</device_num>");
  for (const auto& [options, used] : std::map<std::string, bool>{
           {"<no_gpus>0</no_gpus>", true},
           {"<no_gpus>1</no_gpus>", false},
           {exclusion("http://asteroidsathome.net/boinc", ""), false},
           {exclusion("https://a.example/", ""), true},
           {exclusion(url, "<type>ATI</type>"), true},
           {exclusion(url, "<app>beta</app>"), true},
           {first, true},
           {first + exclusion(url, "<type>NVIDIA</type><device_num>1</device_num>"), false}}) {
    write_options(options);
    EXPECT_EQ(read_client(data).gpus.size(), used ? 1U : 0U) << options;
  }
  write_options("");
  const std::string no_new_work = "<no_rsc_pref>NVIDIA</no_rsc_pref>";
  write_state("", nvidia_cards(1), no_new_work);
  EXPECT_THAT(read_client(data).gpus, IsEmpty());
  write_state(task(version(1, "cuda"), "NVIDIA"), nvidia_cards(1), no_new_work);
  EXPECT_EQ(read_client(data).gpus.size(), 1U);
}

TEST_F(Installer, SharesALargeCardAmongFourTasks) {
  write_state("", nvidia_cards(1, 8));
  EXPECT_EQ(configured_gpu_usage(merge_app_config({}, gpu_usage_for(read_client(data)))), 0.25);
  write_state("", nvidia_cards(1, 2));
  EXPECT_EQ(configured_gpu_usage(merge_app_config({}, gpu_usage_for(read_client(data)))), 0.5);
  EXPECT_EQ(configured_gpu_usage(merge_app_config(merge_app_config({}, 0.125), 0.5)), 0.125);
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
