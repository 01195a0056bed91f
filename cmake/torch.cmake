# Defines the target `torch`, with CUDA if that LibTorch has it. Its own CMake files insist on a working nvcc, which no
# code of ours needs and which refuses GCC 16.

# The suffixes lead back from PyTorch's `torch.utils.cmake_prefix_path`.
find_path(TORCH_HEADERS ATen/ATen.h PATH_SUFFIXES ../../include REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu PATH_SUFFIXES ../../lib REQUIRED)
cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH torch_folder)
find_library(TORCH_C10_LIBRARY c10 PATHS "${torch_folder}" NO_DEFAULT_PATH REQUIRED)
find_library(TORCH_CUDA_LIBRARY torch_cuda PATHS "${torch_folder}" NO_DEFAULT_PATH)

add_library(torch INTERFACE IMPORTED)
target_include_directories(torch INTERFACE "${TORCH_HEADERS}")
target_link_libraries(torch INTERFACE "${TORCH_CPU_LIBRARY}" "${TORCH_C10_LIBRARY}")
if(TORCH_CUDA_LIBRARY)
  # Nothing calls it. It registers itself when it is loaded.
  target_link_libraries(torch INTERFACE "-Wl,--push-state,--no-as-needed,${TORCH_CUDA_LIBRARY},--pop-state")
endif()
