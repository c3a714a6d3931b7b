//! Maps record ids to instances, and remembers the records that have ended.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use foldhash::HashMap;

use crate::handles::Handle;
use crate::instance::ReplicationId;

/// The number of ended records that are retained, so that a late duplicate plays nothing.
const ENDED_RECORD_CAPACITY: usize = 16_384;

/// Many JSON parsers keep only 53 bits of an integer. One more bit is left for increments.
const INITIAL_ID_BITS: u32 = 52;

/// The latest playback that is known for a record id.
#[derive(Clone, Copy)]
pub(crate) struct ReplicatedInstance {
    pub(crate) restart_count: u32,
    /// Can be stale.
    pub(crate) handle: Handle,
    /// The time of the latest record that has been applied, or `None` if this manager played the instance.
    pub(crate) record_time: Option<f64>,
    /// The table's rewind count when the entry was last written.
    rewind_count: u32,
}

#[derive(Clone, Copy)]
struct EndedRecord {
    record_id: u64,
    handle: Handle,
    end_time: f64,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub(crate) struct ReplicationTable {
    /// Starts at a random value, so that the ids of different processes do not collide.
    last_record_id: u64,
    instances: HashMap<u64, ReplicatedInstance>,
    /// Oldest first.
    ended_records: VecDeque<EndedRecord>,
    /// The number of times that the clock has been set back.
    rewind_count: u32,
}

impl ReplicationTable {
    pub(crate) fn new() -> Self {
        let mut table = Self {
            last_record_id: 0,
            instances: HashMap::default(),
            ended_records: VecDeque::new(),
            rewind_count: 0,
        };
        table.seed_ids(RandomState::new().hash_one(0));
        table
    }

    /// Makes later ids follow from the high bits of `hash`.
    pub(crate) fn seed_ids(&mut self, hash: u64) {
        self.last_record_id = hash >> (u64::BITS - INITIAL_ID_BITS);
    }

    pub(crate) fn get(&self, record_id: u64) -> Option<ReplicatedInstance> {
        self.instances.get(&record_id).copied()
    }

    /// Returns whether the clock has been set back since `entry` was written.
    pub(crate) fn is_rewound(&self, entry: &ReplicatedInstance) -> bool {
        entry.rewind_count != self.rewind_count
    }

    /// Assigns a new record id to `handle`.
    pub(crate) fn allocate_id(&mut self, handle: Handle) -> ReplicationId {
        self.last_record_id += 1;
        let id = ReplicationId { record_id: self.last_record_id, restart_count: 0 };
        self.insert(id, handle, None);
        id
    }

    /// Sets the handle of `id`, and keeps its record time.
    pub(crate) fn set_handle(&mut self, id: ReplicationId, handle: Handle) {
        self.insert(id, handle, self.get(id.record_id).and_then(|entry| entry.record_time));
    }

    pub(crate) fn insert(&mut self, id: ReplicationId, handle: Handle, record_time: Option<f64>) {
        let ReplicationId { record_id, restart_count } = id;
        let rewind_count = self.rewind_count;
        self.instances.insert(
            record_id,
            ReplicatedInstance { restart_count, handle, record_time, rewind_count },
        );
    }

    /// Records that the playback `handle` of `record_id` has ended, and evicts the oldest ended record if the
    /// table is full.
    pub(crate) fn mark_ended(&mut self, record_id: u64, handle: Handle, end_time: f64) {
        self.ended_records.push_back(EndedRecord { record_id, handle, end_time });
        if self.ended_records.len() > ENDED_RECORD_CAPACITY
            && let Some(oldest) = self.ended_records.pop_front()
        {
            self.forget(oldest);
        }
    }

    /// Forgets the records that ended at or after `time`, to which the clock has been set back.
    pub(crate) fn rewind(&mut self, time: f64) {
        self.rewind_count = self.rewind_count.wrapping_add(1);
        while let Some(ended) = self.ended_records.pop_back_if(|ended| ended.end_time >= time) {
            self.forget(ended);
        }
    }

    fn forget(&mut self, ended: EndedRecord) {
        if self.get(ended.record_id).is_some_and(|latest| latest.handle == ended.handle) {
            self.instances.remove(&ended.record_id);
        }
    }
}
