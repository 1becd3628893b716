#include "fit/paired.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "fit/fixed_point.hpp"
#include "fit/gridded.hpp"
#include "fit/paired_slopes.hpp"
#include "fit/sine_cosine.hpp"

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

  static Vector<Paired> paired(const Vector<double>& v) { return {Paired(v.x), Paired(v.y), Paired(v.z)}; }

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
  for (int count = 0; count < draws; ++count) {
    const Vector<double> normal = draw_direction();
    const Vector<double> direction = count % 10 == 0 ? normal : draw_direction();
    const Pairs<Paired> found = cosines(paired(normal), paired(direction));
    const Pairs<Gridded> gridded = brightness_cosines(paired(normal), paired(direction));
    const Pairs<double> expected = cosines(normal, direction);
    for (int pair = 0; pair < pair_count; ++pair) {
      ASSERT_NEAR(double(found.of[pair]), expected.of[pair], bit_44);
      ASSERT_NEAR(double(renormalised(gridded.of[pair])), expected.of[pair], bit_44);
      ASSERT_EQ((gridded.of[pair] + gridded.of[0]).high, double{gridded.of[pair].high} + gridded.of[0].high);
    }
  }
}

TEST_F(Precision, TheShortWaysOfTheSlopesKeep44Bits) {
  for (int count = 0; count < draws; ++count) {
    const double ratio = count % 3 == 0 ? 1 - std::ldexp(std::abs(draw()), -(count % 40)) : draw();
    const double openness = 1 - ratio * ratio;
    ASSERT_NEAR(double(one_less_square(Paired(ratio))), openness, bit_44);
    const double lambert = std::ldexp(std::abs(draw()), count % 41 - 20);
    const double size = 2 * std::abs(draw());
    const double factor = 1 + lambert * size;
    ASSERT_NEAR(double(one_plus_product(Paired(lambert), Paired(size))) / factor, 1, bit_44);
    ASSERT_NEAR(double(twice_less(Paired(factor), Paired(openness))), 2 * factor - openness, bit_44 * factor);
    const double area = std::ldexp(draw(), 29);
    const Fixed term = term_product(Paired(area), Paired(size));
    ASSERT_NEAR(term.whole + double{term.rest}, area * size, bit_44 * std::abs(area * size) + 0x1p-24);
  }
}

TEST_F(Precision, OuterCosinesKeep44BitsOfTheBisector) {
  for (int count = 0; count < draws; ++count) {
    const Vector<double> normal = draw_direction();
    const auto [x, y, z] = draw_direction();
    const double length = count == 0 ? 0 : std::ldexp(1 + std::abs(draw()), -(count % 30));
    const Vector<double> bisector{length * x, length * y, length * z};
    const Pairs<Paired> found = outer_cosines(paired(normal), paired(bisector));
    const Pairs<double> expected = cosines(normal, bisector);
    for (int pair = 0; pair < pair_count; ++pair)
      ASSERT_NEAR(double(found.of[pair]), expected.of[pair], bit_44 * length);
  }
}

TEST_F(Precision, ALongSumOfPairedProductsKeeps44Bits) {
  for (int count = 0; count < draws / 100; ++count) {
    Paired sum{};
    double expected = 0;
    for (int term = 0; term < 144; ++term) {
      const double value = draw();
      sum = multiply_add(Paired(value), Paired(value), sum);
      expected += value * value;
    }
    ASSERT_NEAR(double(sum) / expected, 1, bit_44);
  }
}

// The normal equations need it: their errors are magnified by the square of the Jacobian's condition number.
TEST_F(Precision, FixedPointAddsNextToNoErrorToASumOfProducts) {
  constexpr float scale = 0x1p28F;
  for (int count = 0; count < draws / 100; ++count) {
    FixedSum sum;
    long double expected = 0;
    for (int term = 0; term < 32; ++term) {
      const Paired a(draw());
      const Paired b(count % 2 == 0 ? double(a) : draw());
      sum = multiply_add(FixedFactor(to_fixed(a, scale)), FixedFactor(to_fixed(b, scale)), sum);
      expected += static_cast<long double>(double(a)) * double(b);
    }
    ASSERT_NEAR(double(sum) / scale / scale, double(expected), 32 * 0x1p-51);
    ASSERT_NEAR(std::ldexp(double(Paired(upper_word(sum))), upper_word_bits), double(sum),
                0x1p-47 * std::abs(double(sum)) + 0x1p10);
  }
}

TEST_F(Precision, AFixedMagnitudeHasTheSignOfItsRestWhereTheWholeIsZero) {
  EXPECT_EQ(magnitude(Fixed{0, -0.25F}).rest, 0.25F);
  EXPECT_EQ(magnitude(Fixed{-1, 0.25F}).rest, -0.25F);
  EXPECT_EQ(magnitude(Fixed{-1, 0.25F}).whole, 1);
}

TEST_F(Precision, AScaledIntegerIsWithinAUnit) {
  for (int count = 0; count < draws; ++count) {
    const double scaled = std::ldexp(draw(), 61 - count % 70);
    const int exponent = count % 1801 - 900;
    ASSERT_LE(
        std::abs(scaled_integer(std::ldexp(scaled, -exponent), exponent) - static_cast<long double>(scaled)),
        1);
  }
  EXPECT_EQ(scaled_integer(0, 956), 0);
  for (const double beyond : {0x1p61, 1e300, HUGE_VAL, not_a_number()})
    EXPECT_EQ(scaled_integer(beyond, 0) >> 61, 1);
}

TEST_F(Precision, AnInverseRootKeeps44Bits) {
  for (int count = 0; count < draws; ++count) {
    const double square = std::ldexp(1 + std::abs(draw()), count % 60);
    const float rough = std::nextafter(1 / std::sqrt(static_cast<float>(square)), 0.0F);
    ASSERT_NEAR(double(refine_inverse_root(Paired(square), rough)) * std::sqrt(square), 1, bit_44);
  }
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
