# Precompiled headers and optimization levels. In a release build, a target has level 3 if a scribble round spends its
# time there, level 2 if it has other loops over voxels, points or pixels, and otherwise level 1, which compiles a third
# faster.

# Sets the optimization level of `target` in release builds.
function(whittle_set_optimization target level)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
  if(level EQUAL 2)
    # Vectorizes loops as -O3 does.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
  endif()
endfunction()

# GCC accepts a precompiled header only with the same machine options, and these two default to off at level 1.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(whittle_build_options INTERFACE "$<BUILD_INTERFACE:-munroll-only-small-loops;-mvzeroupper>")
endif()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
add_library(whittle_precompiled OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
target_link_libraries(whittle_precompiled PRIVATE whittle_build_options)
target_precompile_headers(whittle_precompiled PRIVATE "${CMAKE_CURRENT_LIST_DIR}/precompiled.h")
whittle_set_optimization(whittle_precompiled 2)

# Compiles `target` at `level`, with the shared precompiled header.
function(whittle_use_shared_header target level)
  whittle_set_optimization(${target} ${level})
  target_precompile_headers(${target} REUSE_FROM whittle_precompiled)
endfunction()

# Compiles `target`, whose flags differ from those of the shared header, at `level`. The remaining arguments are further
# headers to precompile. A unity build parses each header only once, so it precompiles none.
function(whittle_use_own_header target level)
  whittle_set_optimization(${target} ${level})
  set(common_header "${PROJECT_SOURCE_DIR}/cmake/precompiled.h")
  if(CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_CODE_BEFORE_INCLUDE "#include \"cmake/precompiled.h\"")
  else()
    target_precompile_headers(${target} PRIVATE "${common_header}" ${ARGN})
  endif()
endfunction()

# Collecting garbage only above 1.5 GB saves GCC about 5% of its time.
target_compile_options(whittle_build_options INTERFACE
                       "$<BUILD_INTERFACE:$<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1500000>>")
