#include <fmt/core.h>

#include <algorithm>

#include "bidgate/model/input_error.h"
#include "bidgate/reports/earnings.h"
#include "bidgate/text/strings.h"

namespace bidgate::reports {

journal::Month parse_month(std::string_view text) {
  std::string form(text);
  std::ranges::replace_if(form, [](char each) { return each >= '0' && each <= '9'; }, '0');
  if (form == "0000-00") {
    const int year = std::stoi(std::string(text.substr(0, 4)));
    const int month = std::stoi(std::string(text.substr(5)));
    if (year >= 2000 && month >= 1 && month <= 12) return journal::Month{year} * 12 + month - 1;
  }
  throw InputError(text::in_quotes(text) + " is not a month from 2000 on: write it as 2026-01");
}

std::string name_of_month(journal::Month month) {
  return fmt::format("{:04}-{:02}", month / 12, month % 12 + 1);
}

void set_months(EarningsQuestion& question, std::optional<journal::Month> from,
                std::optional<journal::Month> to) {
  const journal::Month current = journal::month_of(question.now);
  question.last_month = std::min(to.value_or(current), current);
  question.first_month = from.value_or(question.last_month - 11);
  if (question.first_month > question.last_month) {
    throw InputError(fmt::format(
        "the first month, {}, is after {} month, {}", name_of_month(question.first_month),
        question.last_month == to ? "the last" : "this", name_of_month(question.last_month)));
  }
  if (question.last_month - question.first_month >= kMostMonths) {
    throw InputError(fmt::format("a report covers at most {} months", kMostMonths));
  }
}

}  // namespace bidgate::reports
