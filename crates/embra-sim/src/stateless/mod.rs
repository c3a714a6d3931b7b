//! Stateless particles: each is stored once, at its spawn, and a vertex shader evaluates it at its current age.

mod chunk;
mod draw_data;
mod origin_bounds;
mod ring;
mod row_table;

pub use chunk::TICKS_PER_SECOND;
pub(crate) use draw_data::DrawState;
pub use draw_data::{RecordSegment, StatelessDrawData};
pub(crate) use origin_bounds::OriginBounds;
pub use ring::count_record_quads;
pub(crate) use ring::{ExpiryShifts, SpawnRing};
pub use row_table::RowValues;
