#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "gpu/architectures.hpp"
#include "gpu/images.hpp"
#include "gpu/survey.hpp"

namespace period_search::gpu {
namespace {

DeviceInfo card(const std::string& architecture, int multiprocessors = 40, bool integrated = false) {
  DeviceInfo info;
  info.vendor = architecture.starts_with("sm_") ? Vendor::nvidia : Vendor::amd;
  info.name = "Card " + architecture;
  info.architecture = architecture;
  info.multiprocessors = multiprocessors;
  info.clock_kilohertz = 1'500'000;
  info.integrated = integrated;
  return info;
}

/// Only the listed architectures are usable.
Survey survey_of(const std::vector<DeviceInfo>& cards) {
  Survey found;
  for (DeviceInfo info : cards) {
    info.ordinal = static_cast<int>(found.devices.size());
    found.devices.push_back({info, {}, {}});
    if (!architecture_of(info).name.empty()) found.devices.back().variants = {Variant::fp64};
  }
  return found;
}

std::string target_for(const DeviceInfo& device, Variant variant = Variant::fp64) {
  constexpr Image images[] = {{Variant::fp64, "sm_52"},      {Variant::fp64, "sm_86"},
                              {Variant::fp64, "compute_89"}, {Variant::fp64, "sm_100"},
                              {Variant::fp64, "sm_120"},     {Variant::tensor, "sm_100"},
                              {Variant::fp64, "gfx1030"}};
  const Image* image = find_image(images, device, variant);
  return image != nullptr ? std::string(image->target) : "none";
}

TEST(Images, MachineCodeComesBeforePtx) {
  EXPECT_EQ(target_for(card("sm_120")), "sm_120");
  EXPECT_EQ(target_for(card("sm_121")), "sm_120");
  EXPECT_EQ(target_for(card("sm_89")), "sm_86");
  EXPECT_EQ(target_for(card("gfx1030")), "gfx1030");
}

TEST(Images, ALaterGenerationGetsPtx) {
  EXPECT_EQ(target_for(card("sm_110", 20, true)), "compute_89");
  EXPECT_EQ(target_for(card("sm_130")), "compute_89");
}

TEST(Images, NoneIsOfferedThatCannotRun) {
  EXPECT_EQ(target_for(card("sm_35")), "none");
  EXPECT_EQ(target_for(card("sm_80")), "none");
  EXPECT_EQ(target_for(card("sm_53", 1, true)), "none");
  EXPECT_EQ(target_for(card("gfx1031")), "none");
  EXPECT_EQ(target_for(card("sm_120"), Variant::tensor), "none");
}

TEST(Architectures, TheVariantFollowsTheFp64Rate) {
  for (const Architecture& row : architectures()) {
    const bool tensor = row.name == "sm_80" || row.name == "sm_90" || row.name == "sm_100";
    // Float pairs rest on the fused multiply-add, which is slow on gfx803.
    const bool slow = row.fp64_slowdown >= 16 && row.name != "gfx803";
    const char* const for_slow = row.fp64_slowdown == 64 ? "sliced" : "paired";  // From the RTX 30 on.
    EXPECT_EQ(name_of(row.variant), tensor ? "tensor" : (slow ? for_slow : "fp64")) << row.name;
  }
  EXPECT_EQ(architecture_of(card("sm_103")).variant, Variant::sliced);
}

TEST(Ranking, CardsComeByTheirSpeedAndIntegratedGpusLast) {
  const Survey found = survey_of({card("gfx1035", 400, true), card("gfx909", 500), card("sm_86", 28),
                                  card("sm_89", 128), card("sm_70", 80)});
  std::vector<std::string> order;
  for (const FoundDevice& device : ranked(found.devices)) order.push_back(device.info.architecture);
  EXPECT_EQ(order, (std::vector<std::string>{"sm_70", "sm_89", "sm_86", "gfx1035"}));
}

TEST(HipOrdinal, AnIntegratedGpuThatOnlyHipSeesIsPassedOver) {
  const Survey found = survey_of({card("gfx1035", 6, true), card("gfx1100")});
  EXPECT_EQ(hip_ordinal(found, 0, ""), 1);
  EXPECT_EQ(hip_ordinal(found, 0, "Card gfx1100"), 1);
  EXPECT_EQ(hip_ordinal(survey_of({card("gfx1036", 1, true), card("gfx1100")}), 0, "another name"), 1);
}

TEST(HipOrdinal, AnIntegratedGpuThatOnlyOpenclSeesShiftsNothing) {
  EXPECT_EQ(hip_ordinal(survey_of({card("gfx906")}), 1, "gfx906:sramecc+:xnack-"), 0);
  const Survey twins = survey_of({card("gfx1030"), card("gfx1030")});
  EXPECT_NE(hip_ordinal(twins, 1, "gfx1030"), hip_ordinal(twins, 2, "gfx1030"));
}

TEST(HipOrdinal, AnIntegratedGpuIsUsedWhenBoincNamesIt) {
  EXPECT_EQ(hip_ordinal(survey_of({card("gfx1100"), card("gfx1103", 6, true)}), 0, "gfx1103"), 1);
}

}  // namespace
}  // namespace period_search::gpu
