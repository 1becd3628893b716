#include "fit/paired.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "fit/sine_cosine.hpp"
#include "fit/symmetry.hpp"

namespace period_search {
namespace {

class Precision : public testing::Test {
 protected:
  static constexpr int draws = 20'000;
  static constexpr double bit_44 = 0x1p-44;

  double draw() { return std::uniform_real_distribution(-1.0, 1.0)(random_); }

  Vector<double> draw_direction() {
    const Vector<double> vector{draw(), draw(), draw()};
    const double length = std::hypot(vector.x, vector.y, vector.z);
    return {vector.x / length, vector.y / length, vector.z / length};
  }

  std::mt19937_64 random_{7};
};

TEST_F(Precision, PairedOperationsKeep44BitsOfTheirOperands) {
  for (int count = 0; count < draws; ++count) {
    const double a = std::ldexp(draw(), count % 41 - 20);
    const double b = draw();
    const double c = count % 2 == 0 ? draw() : -a * b * (1 + 1e-6 * draw());
    ASSERT_NEAR(double(Paired(a) + Paired(b)), a + b, bit_44 * (std::abs(a) + std::abs(b)));
    ASSERT_NEAR(double(Paired(a) * Paired(b)), a * b, bit_44 * std::abs(a * b));
    ASSERT_NEAR(double(multiply_add(Paired(a), Paired(b), Paired(c))), a * b + c,
                bit_44 * (std::abs(a * b) + std::abs(c)));
    const float rough = std::nextafter(1 / std::abs(static_cast<float>(a)), 0.0F);
    ASSERT_NEAR(double(refine_reciprocal(Paired(a), rough)) * std::abs(a), 1, bit_44);
  }
}

TEST_F(Precision, PairedCosinesKeep44Bits) {
  const auto paired = [](const Vector<double>& v) {
    return Vector<Paired>{Paired(v.x), Paired(v.y), Paired(v.z)};
  };
  for (int count = 0; count < draws; ++count) {
    const Vector<double> normal = draw_direction();
    const Vector<double> direction = count % 10 == 0 ? normal : draw_direction();
    const Pairs<Paired> found = cosines(paired(normal), paired(direction));
    const Pairs<double> expected = cosines(normal, direction);
    for (int pair = 0; pair < pair_count; ++pair)
      ASSERT_NEAR(double(found.of[pair]), expected.of[pair], bit_44);
  }
}

// A term far below the sum can still cost one rounding of the carried part, so the gain is on average.
TEST_F(Precision, ThreeFloatsSumProductsFarBetterThanTwo) {
  constexpr int sums = draws / 100;
  double error_of_three = 0;
  double error_of_two = 0;
  for (int count = 0; count < sums; ++count) {
    PairedSum three;
    Paired two{};
    double expected = 0;
    for (int term = 0; term < 128; ++term) {
      const double value = draw();
      three = multiply_add(Paired(value), Paired(value), three);
      two = multiply_add(Paired(value), Paired(value), two);
      expected += value * value;
    }
    ASSERT_NEAR(double(three) / expected, 1, bit_44);
    error_of_three += std::abs(double(three) / expected - 1);
    error_of_two += std::abs(double(two) / expected - 1);
  }
  EXPECT_LT(error_of_three / sums, 0x1p-48);
  EXPECT_LT(error_of_three, error_of_two / 4);
}

TEST_F(Precision, SineAndCosineAreThoseOfTheRemainderAfterWholeTurns) {
  for (int count = 0; count < draws; ++count) {
    const double angle = std::ldexp(draw(), count % 28);
    const double remainder = std::fmod(angle, 2 * std::numbers::pi);
    ASSERT_NEAR(sine_cosine(angle).sine, std::sin(remainder), 1.5e-15) << angle;
    ASSERT_NEAR(sine_cosine(angle).cosine, std::cos(remainder), 1.5e-15) << angle;
  }
}

}  // namespace
}  // namespace period_search
