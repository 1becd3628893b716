#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace period_search {

/// Takes numbers from a text file, and knows the line that a message should name.
class TextReader {
 public:
  /// Both arguments must outlive the reader.
  TextReader(std::string_view text, std::string_view name);

  /// Moves to the next word, past blank lines and `#` comments. False at the end of the text.
  bool find_word();
  /// Whether nothing but a `#` comment is left of the line.
  bool at_line_end();
  void skip_line();

  /// The line's next word, which may be "nan" or "inf". `what` names it in a message.
  double any_number(std::string_view what);
  double number(std::string_view what);
  int integer(std::string_view what);
  /// As above, but a comment may follow without a space. Then the rest of the line is skipped.
  double last_number(std::string_view what);
  int last_integer(std::string_view what);

  /// How many words at the start of what is left of the line are numbers.
  [[nodiscard]] int numbers_ahead(int at_most) const;
  [[nodiscard]] int line() const { return line_; }

  /// These throw InputError.
  [[noreturn]] void fail(std::string_view cause) const { fail_at(line_, cause); }
  [[noreturn]] void fail_at(int line, std::string_view cause) const;
  /// Names the last line that holds anything.
  [[noreturn]] void fail_at_end(std::string_view cause) const { fail_at(last_used_line_, cause); }

 private:
  enum class Ending : bool { space, comment };

  void skip_spaces();
  std::optional<double> try_number(Ending ending);
  double take_number(std::string_view what, Ending ending);
  [[nodiscard]] double finite(double value, std::string_view what) const;
  [[nodiscard]] int whole(double value, std::string_view what) const;

  std::string_view rest_;
  std::string_view name_;
  int line_ = 1;
  int last_used_line_ = 1;
};

}  // namespace period_search
