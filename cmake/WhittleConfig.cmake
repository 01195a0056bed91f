# Defines Whittle::core and Whittle::models, and sets Whittle_WEIGHTS to the directory of the bundled weights.

if(NOT TARGET Whittle::core)
  include("${CMAKE_CURRENT_LIST_DIR}/libraries.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/WhittleTargets.cmake")
endif()
cmake_path(SET Whittle_WEIGHTS NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../whittle/weights")
