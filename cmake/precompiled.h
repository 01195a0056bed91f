#pragma once

// The precompiled header: the libraries that nearly every source file parses.

#include <Eigen/Geometry>
#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <random>
#include <ranges>
#include <set>
#include <variant>

// libstdc++ 16 has this instantiation in its library only for C++20. Without the declaration, each translation unit
// that calls std::format spends four seconds on it. core/base/format_instantiation.cpp has the definition.
#if _GLIBCXX_RELEASE == 16 && !defined(__clang__)
namespace std::__format {
extern template _Sink_iter<char> __do_vformat_to<char, 1>(_Sink_iter<char>, string_view, format_context&);
}
#endif
