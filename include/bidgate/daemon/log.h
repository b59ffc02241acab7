#pragma once

// The daemon's log, on stderr, for any thread. Writing never waits: when nobody reads the log,
// lines are dropped and counted. Control characters are escaped, so a message is always one line.

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <utility>

namespace bidgate::config {
enum class LogLevel : std::uint8_t;
}

namespace bidgate::daemon::log {

enum class Level : std::uint8_t { Debug, Info, Warning, Error };

// Lines below it are left out.
void set_level(Level least);
void set_level(config::LogLevel least);
bool shows(Level level);

void write(Level level, std::string_view message);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::Debug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::Info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::Warning, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::Error, fmt::format(format, std::forward<Args>(args)...));
}

std::uint64_t dropped_lines();

// Gives the lines written so far a moment to get out.
void flush();

}  // namespace bidgate::daemon::log
