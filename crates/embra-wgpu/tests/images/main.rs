//! Checks rendered pixels on every graphics back end. On Linux, both Vulkan and OpenGL are required.

mod flipbooks;
mod fog;
mod geometry;
mod guarantees;
mod half_resolution;
mod host;
mod material_graphs;
mod material_values;
mod materials;
mod merging;
mod order;
mod rendered_image;
mod ribbons;
mod scenes;
mod shaders;
mod shadows;
mod stateless;
mod strip_profiles;
mod texture_files;
mod trimming;
