// What the installer learns from the client's files: its queue, its lock and its GPUs.

#include "installer/client.hpp"

#include <fcntl.h>

#include "installer/data_folder.hpp"
#include "installer/devices.hpp"

namespace period_search::installer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::ThrowsMessage;

std::string nvidia_cards(int count, double gigabytes = 2) {
  return fmt::format("<coproc_cuda><count>{}</count><available_ram>{}</available_ram></coproc_cuda>", count,
                     gigabytes * 1e9);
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

}  // namespace
}  // namespace period_search::installer
