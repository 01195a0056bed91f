// The one instantiation of std::format's engine; see cmake/precompiled.h.

#include <format>

#if _GLIBCXX_RELEASE == 16 && !defined(__clang__)
namespace std::__format {
template _Sink_iter<char> __do_vformat_to<char, 1>(_Sink_iter<char>, string_view, format_context&);
}
#endif
