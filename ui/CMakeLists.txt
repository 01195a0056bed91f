find_package(Qt6 REQUIRED GLOBAL COMPONENTS OpenGL Svg Widgets)

whittle_glob_sources(sources .)
add_library(whittle_ui STATIC ${sources})
# With the default include directories, moc would parse Eigen and the standard library for every header.
set_target_properties(whittle_ui PROPERTIES AUTOMOC ON AUTOMOC_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}")
# The unity file includes moc's definitions of the signals, which rename their parameters.
file(CONFIGURE OUTPUT .clang-tidy
     CONTENT "InheritParentConfig: true\nChecks: -readability-inconsistent-declaration-parameter-name\n")
# Qt's `slots` macro breaks LibTorch's headers.
target_compile_definitions(whittle_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(whittle_ui PUBLIC whittle_core Qt6::OpenGL Qt6::Svg Qt6::Widgets)
whittle_use_own_header(whittle_ui 1 <QWidget>)
qt_add_resources(whittle_ui resources BASE "${PROJECT_SOURCE_DIR}" FILES
  icons.svg
  "${PROJECT_SOURCE_DIR}/packaging/whittle.svg"
  "${PROJECT_SOURCE_DIR}/shaders/postprocess.frag"
  "${PROJECT_SOURCE_DIR}/shaders/postprocess.vert"
  "${PROJECT_SOURCE_DIR}/shaders/points.frag"
  "${PROJECT_SOURCE_DIR}/shaders/points.vert"
  "${PROJECT_SOURCE_DIR}/shaders/room.frag"
  "${PROJECT_SOURCE_DIR}/shaders/room.vert"
  "${PROJECT_SOURCE_DIR}/shaders/shape.frag"
  "${PROJECT_SOURCE_DIR}/shaders/shape.vert")
