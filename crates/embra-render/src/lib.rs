//! Culls and sorts a frame's batches into one draw list for each view. This crate uses no graphics
//! API: `embra-wgpu`, the C interface and other hosts translate a [`DrawList`] into their own calls.
//!
//! ```
//! use embra_effect::{Description, Emitter};
//! use embra_render::{Camera, DrawList, ViewSettings};
//! use embra_sim::{Pose, Simulation};
//! use glam::Vec3;
//!
//! let sparks = Description::new().emitter(Emitter::new().burst(0.0, 20));
//! let mut simulation = Simulation::new(sparks.compile()?);
//! simulation.play(Pose::at([0.0, 0.0, -5.0]), 0)?;
//! simulation.step(1.0 / 60.0)?;
//!
//! let batches: Vec<_> = simulation.batches().collect();
//! let mut draw_list = DrawList::default();
//! let camera = Camera::looking_at(Vec3::ZERO, Vec3::NEG_Z, 60.0, 1.0);
//! draw_list.build(&batches, &ViewSettings::new(camera));
//! let items = draw_list.iter_items(&batches);
//! let instance_counts = items.map(|item| item.get_streams().get_instance_count());
//! assert_eq!(instance_counts.collect::<Vec<_>>(), [20]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch_scratch;
mod camera;
mod data_texture;
mod depth;
mod draw;
mod draw_list;
mod draw_order;
mod merge;
mod record_pages;
mod record_ring;
mod sections;
mod sort;
mod vertex_streams;
mod view_settings;

pub use batch_scratch::BatchScratch;
pub use camera::{Camera, Frustum, get_screen_margin, may_any_see};
pub use data_texture::{DataLayer, DataTexture, DrawRecords};
pub use depth::DepthPlane;
pub use draw::{Draw, Phase};
pub use draw_list::{DrawItem, DrawList};
pub use draw_order::DrawOrder;
pub use record_ring::{MIN_MIRRORED_SIZE, RecordRing, RingSlice};
pub use vertex_streams::VertexStreams;
pub use view_settings::ViewSettings;
