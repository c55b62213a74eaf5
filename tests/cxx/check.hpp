/* What the tests of sion::Series share. */
#ifndef TESTS_CXX_CHECK_HPP
#define TESTS_CXX_CHECK_HPP

#include <cstdio>
#include <cstdlib>
#include <sion_state.hpp>

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __LINE__)

inline void check(bool holds, const char *text, int line)
{
    if (holds)
        return;
    std::fprintf(stderr, "FAIL: line %d: %s\n", line, text);
    std::abort();
}

/* Whether the action throws an Exception whose message has these words. */
template <class Exception = sion::Error, class Action> bool throws(const char *words, Action action)
{
    try {
        action();
    } catch (const Exception &exception) {
        std::fprintf(stderr, "caught: %s\n", exception.what());
        return std::string(exception.what()).find(words) != std::string::npos;
    }
    return false;
}

using Describe = std::function<void(sion::State &)>;

#endif
