cmake_minimum_required(VERSION 4.4)
project(SlotChair LANGUAGES C CXX)

find_package(Whittle REQUIRED)

add_executable(slot_chair slot_chair.cpp)
target_link_libraries(slot_chair PRIVATE Whittle::core Whittle::models)
target_compile_definitions(slot_chair PRIVATE WHITTLE_WEIGHTS="${Whittle_WEIGHTS}/whittle.safetensors")
