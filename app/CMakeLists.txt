add_library(whittle_cli_common STATIC bench.cpp cli11_implementation.cpp common_options.cpp)
target_link_libraries(whittle_cli_common PUBLIC whittle_models)
target_compile_definitions(whittle_cli_common PUBLIC CLI11_COMPILE)
whittle_use_own_header(whittle_cli_common 1)
# The executables load the weights from their own directory.
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/weights" "${PROJECT_BINARY_DIR}/weights" SYMBOLIC)

add_executable(whittle-bare trainer_main.cpp)
# PyTorch's own LibTorch exports a std::filesystem::remove_all that crashes, so libstdc++ must be linked before it.
target_link_libraries(whittle-bare PRIVATE $<$<PLATFORM_ID:Linux>:stdc++> whittle_cli_common)
whittle_use_own_header(whittle-bare 1)

if(WHITTLE_BARE)
  return()
endif()

add_executable(whittle batch.cpp category.cpp complete.cpp demo.cpp eval.cpp export.cpp fetch.cpp full_bench.cpp
                       info.cpp main.cpp merge.cpp open.cpp pack.cpp script.cpp source_options.cpp model_bundle.cpp
                       train.cpp)
target_link_libraries(whittle PRIVATE whittle_core whittle_cli_common whittle_ui)
target_compile_definitions(whittle PRIVATE WHITTLE_VERSION="${PROJECT_VERSION}")
whittle_use_own_header(whittle 1 <CLI/CLI.hpp>)
