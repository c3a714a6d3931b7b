//! Serializes a [`PlayRecord`] so that records without a `state` stay readable in every serde format.
//!
//! A format such as postcard or bincode cannot tell whether an optional last field is present. So in a binary
//! format, the top bit of `restarts` says that `state` follows.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::record::PlayRecord;

const HAS_STATE_BIT: u32 = 1 << 31;

const FIELD_NAMES: &[&str] = &[
    "id",
    "restarts",
    "effect",
    "cue",
    "seed",
    "start_time",
    "warm_up",
    "time_limit",
    "anchor",
    "tint",
    "params",
    "active",
    "state",
];

impl Serialize for PlayRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() || self.state.is_none() {
            return Self::serialize(self, serializer);
        }
        Self::serialize(
            &Self { restarts: self.restarts | HAS_STATE_BIT, ..self.clone() },
            serializer,
        )
    }
}

impl<'de> Deserialize<'de> for PlayRecord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut record =
            deserializer.deserialize_struct("PlayRecord", FIELD_NAMES, RecordVisitor)?;
        record.restarts &= !HAS_STATE_BIT;
        Ok(record)
    }
}

struct RecordVisitor;

fn read_field<'de, A: SeqAccess<'de>, T: Deserialize<'de>>(fields: &mut A) -> Result<T, A::Error> {
    fields.next_element()?.ok_or_else(|| A::Error::custom("the play record has too few fields"))
}

impl<'de> Visitor<'de> for RecordVisitor {
    type Value = PlayRecord;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a play record")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<PlayRecord, A::Error> {
        PlayRecord::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<PlayRecord, A::Error> {
        let fields = &mut fields;
        let mut record = PlayRecord {
            id: read_field(fields)?,
            restarts: read_field(fields)?,
            effect: read_field(fields)?,
            cue: read_field(fields)?,
            seed: read_field(fields)?,
            start_time: read_field(fields)?,
            warm_up: read_field(fields)?,
            time_limit: read_field(fields)?,
            anchor: read_field(fields)?,
            tint: read_field(fields)?,
            params: read_field(fields)?,
            active: read_field(fields)?,
            state: None,
        };
        if record.restarts & HAS_STATE_BIT != 0 {
            record.state = read_field(fields)?;
        }
        Ok(record)
    }
}
