#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/files.h"
#include "trailbake/core/math.h"

#include <functional>
#include <numbers>
#include <random>

namespace trailbake::test {

constexpr double pi = std::numbers::pi;

/// A file of the project's testdata folder.
Path testdata(std::string_view name);

/// One of the optional real files. Tag its test "[.][assets]".
Path asset(std::string_view name);

/// A new folder, removed with its content at the end of the scope.
struct Scratch {
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    Path write(std::string_view name, std::string_view content) const;

    Path folder;
};

/// The message of the Error that `work` throws; empty if it throws none.
std::string error_of(const std::function<void()>& work);

/// What `work` reads and notes.
inline Context context_of(const std::function<void()>& work) {
    Context context;
    in_context(context, work);
    return context;
}

/// The larger error. Unlike std::max it keeps a NaN, which then fails any check of a bound.
inline double worse_of(double first, double second) {
    return std::isnan(second) ? second : std::max(first, second);
}

/// The greatest distance between points of one index. The lists must be of one length.
double farthest_apart(const std::vector<Vec3>& first, const std::vector<Vec3>& second);

/// From -1 to 1. The standard's distributions give other numbers with each library.
inline double random_signed(std::mt19937& random) {
    return static_cast<double>(random() % 2001) / 1000 - 1;
}

inline bool mentions(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

} // namespace trailbake::test

/// Checks that an expression throws an Error whose message has `part` in it.
#define CHECK_ERROR(expression, part)                                                              \
    do {                                                                                           \
        const std::string message_ = trailbake::test::error_of([&] { (void)(expression); });       \
        INFO("the message is: " << message_);                                                      \
        CHECK(trailbake::test::mentions(message_, part));                                          \
    } while (false)
