//! End-to-end tests, which run the `embra` executable.

mod bake;
mod check;
mod cook;
mod failures;
mod harness;
mod render;
mod simulation;
