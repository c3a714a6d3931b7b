# cargo build --release --package embra-capi
# cmake -S crates/embra-capi/examples/opengl -B build && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(embra_opengl CXX)

set(CMAKE_CXX_STANDARD 17)
set(EMBRA_BUILD "${CMAKE_CURRENT_SOURCE_DIR}/../../../../target/release" CACHE PATH "Where cargo put the library")
find_library(EMBRA_LIBRARY embra_capi PATHS "${EMBRA_BUILD}" REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

add_executable(embra_opengl main.cpp renderer.cpp)
target_compile_definitions(embra_opengl PRIVATE GL_GLEXT_PROTOTYPES)
target_compile_options(embra_opengl PRIVATE -Wall -Wextra -Werror)
target_include_directories(embra_opengl PRIVATE ../../include)
target_link_libraries(embra_opengl PRIVATE "${EMBRA_LIBRARY}" OpenGL::OpenGL OpenGL::EGL)
