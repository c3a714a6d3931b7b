//! Tests of the GPU back end, on Vulkan with wgpu's default limits and with validation.

mod api_calls;
mod comparison;
mod devices;
mod images;
mod loading;
mod matching;
mod operations;
mod ribbons;
mod storage;
mod sub_emitters;
mod submissions;
mod support;
mod validation;
