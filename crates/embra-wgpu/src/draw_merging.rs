//! Merges the draws of materials that have the same pipeline and bindings.

use std::sync::Arc;

use embra_render::{DrawItem, Phase};
use embra_shader::RECORD_SIZE;
use foldhash::HashMap;

use crate::draw_call::{DrawCall, InstanceCount, RecordBuffers};
use crate::material_cache::MaterialCache;

/// An item of a draw list, and its index in that list.
pub(crate) struct IndexedItem<'a> {
    pub(crate) draw_index: usize,
    pub(crate) item: DrawItem<'a>,
    /// The `draw_index` of the first item that this one may merge with.
    group_index: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    section: u32,
    layer: i32,
    pipeline_address: usize,
    bind_group: wgpu::BindGroup,
}

/// Returns `items` with each unsorted additive draw moved up to the first one of an equal material in its section
/// and layer. Their order affects only rounding.
#[expect(clippy::mutable_key_type, reason = "a bind group is hashed by its identity")]
pub(crate) fn group_additive_items<'a>(
    items: impl Iterator<Item = DrawItem<'a>>,
    materials: &mut MaterialCache,
    pass_index: usize,
) -> Vec<IndexedItem<'a>> {
    let mut first_indices = HashMap::default();
    let assign_group = |(draw_index, item): (usize, DrawItem<'a>)| {
        let mut group_index = draw_index;
        if item.draw.phase == Phase::Glowing && item.batch.stateless.is_none() {
            let material = materials.get_or_create(&item.batch, pass_index);
            let key = GroupKey {
                section: item.draw.section,
                layer: item.draw.layer,
                pipeline_address: Arc::as_ptr(material.pipeline).addr(),
                bind_group: material.bindings.bind_group.clone(),
            };
            group_index = *first_indices.entry(key).or_insert(draw_index);
        }
        IndexedItem { draw_index, item, group_index }
    };
    let mut items: Vec<_> = items.enumerate().map(assign_group).collect();
    items.sort_by_key(|item| item.group_index);
    items
}

/// Extends `records` with `next` if that directly follows it in every stream. Returns whether it does.
fn try_append_records(records: &mut RecordBuffers, next: &RecordBuffers) -> bool {
    let InstanceCount::Direct(count) = &mut records.count else { return false };
    let InstanceCount::Direct(next_count) = next.count else { return false };
    let size = u64::from(*count) * RECORD_SIZE as u64;
    let is_contiguous = records.streams.iter().zip(&next.streams).all(|(stream, next_stream)| {
        let end = stream.as_ref().map(|(buffer, offset)| (buffer, offset + size));
        end == next_stream.as_ref().map(|(buffer, offset)| (buffer, *offset))
    });
    if is_contiguous {
        *count += next_count;
        records.max_instance_count = *count;
    }
    is_contiguous
}

/// Replaces each run of `calls` that one call can draw with that call.
pub(crate) fn merge_adjacent_calls(calls: &mut Vec<DrawCall>) {
    calls.dedup_by(|next, call| {
        // No field is skipped, so that a new one must be considered here.
        let DrawCall {
            section,
            layer,
            phase,
            pipeline,
            bind_group,
            model,
            vertex_count,
            is_strip,
            records,
            stateless,
        } = call;
        // A strip has one record more than it has instances.
        !*is_strip
            && stateless.is_none()
            && Arc::ptr_eq(pipeline, &next.pipeline)
            && *bind_group == next.bind_group
            && *model == next.model
            && *vertex_count == next.vertex_count
            && *section == next.section
            && *layer == next.layer
            && *phase == next.phase
            && try_append_records(records, &next.records)
    });
}
