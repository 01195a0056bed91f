# Sets `variable` to the C++ sources in and below `directory`.
function(whittle_glob_sources variable directory)
  cmake_path(ABSOLUTE_PATH directory NORMALIZE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${directory}/*.cpp")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
