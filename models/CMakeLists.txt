whittle_glob_sources(sources .)
add_library(whittle_models STATIC ${sources})
target_link_libraries(whittle_models PUBLIC whittle_kernel PRIVATE torch OpenMP::OpenMP_CXX Threads::Threads)
whittle_use_own_header(whittle_models 3 <ATen/core/Tensor.h>)
