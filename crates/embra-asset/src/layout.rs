//! The input and output layout of an emitter's programs: the contract between the compiler and a
//! backend.

/// The fields of an instance's row.
pub mod row {
    /// The number of fields in a pose.
    pub const POSE_LEN: usize = 12;
    /// The offsets of a pose's position, rotation quaternion and scale. Each is aligned to four fields.
    pub const POSE_OFFSETS: [usize; 3] = [0, 4, 8];

    /// The pose at the end of the step.
    pub const POSE: usize = 0;
    /// A padding field of [`POSE`]: 1 if the rotation or scale may differ from [`PREVIOUS_POSE`], and
    /// otherwise 0.
    pub const IS_BASIS_CHANGED: usize = POSE + 3;
    /// The pose at the start of the step.
    pub const PREVIOUS_POSE: usize = POSE + POSE_LEN;
    /// Four channels that multiply every particle's color.
    pub const TINT: usize = PREVIOUS_POSE + POSE_LEN;
    /// The instance's step duration is the simulation's step times this field, plus [`EXTRA_TIME`].
    pub const TIME_SCALE: usize = TINT + 4;
    /// Seconds added to the instance's step: positive to catch up, and negative for a delay.
    pub const EXTRA_TIME: usize = TIME_SCALE + 1;
    /// The hash of the instance's seed.
    pub const SEED: usize = EXTRA_TIME + 1;
    /// The number of teleports, as an integer.
    pub const TELEPORT_COUNT: usize = SEED + 1;
    /// The first of three fields: a world position near the instance. Particles in world space store
    /// positions relative to this anchor, which preserves precision far from the origin.
    pub const ANCHOR: usize = TIME_SCALE + 4;
    /// 0 if the anchor is the origin, and otherwise 1.
    pub const HAS_ANCHOR: usize = ANCHOR + 3;
    /// The first parameter field. The emitters' clock and motion fields follow the parameters.
    pub const PARAMS: usize = ANCHOR + 4;
}

/// The offsets of the row fields of an emitter's clock.
pub mod clock {
    /// Seconds since the start of the cycle.
    pub const TIME: usize = 0;
    /// [`TIME`] as a fraction of the cycle, from 0 to 1.
    pub const PROGRESS: usize = 1;
    /// The instance's age plus the emitter's prewarm, modulo [`ELAPSED_PERIOD`](super::ELAPSED_PERIOD).
    pub const ELAPSED: usize = 2;
    /// Seconds that are added to each lifetime in this step: [`EXPIRY_TOLERANCE`](super::EXPIRY_TOLERANCE)
    /// just before a spawn, its negative just after one, and otherwise 0.
    pub const EXPIRY_SHIFT: usize = 3;
    /// The number of these fields.
    pub const LEN: usize = 4;
}

/// A particle that expires within this many seconds of a spawn of its emitter is removed in the same
/// step as that spawn. The tolerance exceeds the rounding error of an age.
pub const EXPIRY_TOLERANCE: f32 = 5e-4;

/// The maximum spawn rate, in 1/s, at which spawns are synchronized with expiry.
pub const MAX_SYNCHRONIZED_RATE: f32 = 200.0;

/// A particle that expires between two frames is drawn once, unless the frames are more than this many
/// seconds apart.
pub const MAX_UNDRAWN_SECONDS: f32 = 0.5;

/// The period in seconds at which [`clock::ELAPSED`] wraps to 0.
pub const ELAPSED_PERIOD: u32 = 4096;

/// The offsets of the row fields that track an instance's motion. All are zero at rest.
pub mod motion {
    /// The first of three fields: the instance's velocity.
    pub const VELOCITY: usize = 0;
    /// The first of three fields: at fraction `f` of the step, the path is offset from a straight line
    /// by `f (1 - f)` times this vector. The later fields are private to the backend.
    pub const CURVATURE: usize = 3;
    /// The number of these fields.
    pub const LEN: usize = 13;
}

/// The offsets of the row fields of one force field. All are zero in an unused slot.
pub mod force_field {
    /// The first of three fields: the center, in world space before any origin shift.
    pub const CENTER: usize = 0;
    /// The reciprocal of the range.
    pub const INVERSE_RANGE: usize = 3;
    /// The first of three fields: a constant acceleration.
    pub const ACCELERATION: usize = 4;
    /// The acceleration toward the center.
    pub const ATTRACTION: usize = 7;
    /// The first of three fields: the vortex axis, whose length is the tangential acceleration.
    pub const VORTEX: usize = 8;
    /// Linear drag.
    pub const DRAG: usize = 11;
    /// The number of these fields.
    pub const LEN: usize = 12;
}

/// The outputs of the probe program: two rays, each of which sets one of a particle's planes.
pub mod probe {
    /// True if the ray must not be cast. Follows the ray's start and end points in world space.
    pub const IS_DISABLED: usize = 6;
    /// The number of a ray's outputs.
    pub const LEN: usize = 7;
    /// The first of three outputs after both rays: the world position that the planes are relative to.
    pub const ANCHOR: usize = 2 * LEN;
    /// The normal and offset of a plane that no particle can hit.
    pub const NO_PLANE: [f32; 4] = [0.0, 0.0, 0.0, -1e9];
}

/// A kind of draw record. `embra-sim` has a struct for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs, reason = "the structs with the same names document the variants")]
pub enum Stream {
    Sprite,
    Form,
    Extra,
    Anchor,
    Light,
}

/// The offsets of the columns in which a ribbon's point keeps the results of earlier frames. The spawn program
/// initializes them, and a backend updates them when it builds strips.
pub mod ribbon_state {
    /// The texture coordinate for `wrap = "world"`, in meters from -[`U_PERIOD`] / 2 to [`U_PERIOD`] / 2.
    pub const U: usize = 0;
    /// The first of three columns: a unit vector across the segment from this point to the next younger one.
    pub const SIDE: usize = 1;
    /// The number of these columns.
    pub const LEN: usize = 4;
    /// The values of a point that has not been drawn.
    pub const INITIAL: [f32; LEN] = [U_PERIOD, 0.0, 0.0, 0.0];
    /// The period of [`U`]. A tiling with up to three decimals repeats a whole number of times in it.
    pub const U_PERIOD: f32 = 2000.0;
}

/// The uniforms.
pub mod uniform {
    /// In the update program, the step in seconds. In the probe program, the look-ahead time.
    pub const STEP: usize = 0;
    /// In the interpolated draw program, the seconds from the drawn time to the end of the step.
    pub const LAG: usize = 1;
    /// In the spawn and update programs, the seconds from the last drawn frame to the end of the step.
    pub const UNDRAWN: usize = 2;
    /// In the particle programs, the first of three uniforms: the accumulated origin shift.
    pub const ORIGIN: usize = 4;
    /// The number of uniforms.
    pub const COUNT: usize = ORIGIN + 3;
    /// In a timing program, the start of an interval, as a fraction of the cycle.
    pub const FROM: usize = 0;
    /// In a timing program, the end of the interval.
    pub const TO: usize = 1;
    /// In a timing program, the duration of the cycle in seconds.
    pub const DURATION: usize = 2;
    /// In a timing program, the random seed.
    pub const SEED: usize = 3;
    /// In a timing program, the instance's speed in this step.
    pub const SPEED: usize = 4;
    /// In the count program of a sub-emitter, the [counter](super::event_record::COUNTER) of the parent's event.
    pub const EVENT_COUNTER: usize = SPEED;
}

/// The columns of a particle. Stored attributes follow these.
pub mod column {
    /// The row of the particle's instance.
    pub const INSTANCE: usize = 0;
    /// The particle's random seed.
    pub const SEED: usize = 1;
    /// The first stored attribute.
    pub const ATTRIBUTES: usize = 2;
}

/// The spawn program's additional input columns, as offsets from the end of the stored columns. On
/// entry, [`column::INSTANCE`] is set, and [`column::SEED`] holds a value that is unique to the spawn.
pub mod spawn_input {
    /// Seconds from the spawn to the end of the step.
    pub const AGE: usize = 0;
    /// The spawn time as a fraction of the step, from 0 to 1.
    pub const STEP_FRACTION: usize = 1;
    /// Seconds since the start of the emitter's cycle.
    pub const TIME: usize = 2;
    /// [`TIME`] as a fraction of the cycle, from 0 to 1.
    pub const PROGRESS: usize = 3;
    /// The spawn's index within its burst or continuous emission, modulo [`INDEX_PERIOD`].
    pub const INDEX: usize = 4;
    /// In a burst, `(index + 0.5) / count`. In continuous emission, equal to [`PROGRESS`].
    pub const BURST_FRACTION: usize = 5;
    /// In a sub-emitter, the first of the [inherited](super::event_record::INHERITED) fields of the
    /// parent's event record.
    pub const PARENT: usize = 6;
    /// The first of six columns: the position and normal of a point on the instance's skinned mesh.
    pub const SKIN: usize = PARENT + super::event_record::INHERITED;
    /// The number of these columns.
    pub const COLUMNS: usize = SKIN + 6;

    /// The period of [`INDEX`]: exactly representable as `f32`, and a multiple of every integer up to
    /// 16.
    pub const INDEX_PERIOD: u64 = 4 * 720_720;
}

/// The substep program's additional input columns, as offsets from the end of the stored columns.
pub mod substep {
    /// The duration of the substep.
    pub const SECONDS: usize = super::spawn_input::AGE;
    /// Seconds from the end of the substep to the end of the step.
    pub const REMAINING: usize = super::spawn_input::STEP_FRACTION;
    /// 1 if the program may [reject](super::retry) the substep, and otherwise 0.
    pub const MAY_RETRY: usize = super::spawn_input::TIME;
}

/// The last outputs of the spawn, update and substep programs of an emitter that has a substep program,
/// counted back from the number of outputs.
///
/// A program rejects a step that is too long, or that has two events of one kind. The particle is then
/// unchanged, and the backend repeats the step in shorter substeps.
pub mod retry {
    /// Whether the step was accepted.
    pub const IS_ACCEPTED: usize = 2;
    /// For a rejected step, the duration of the first substep to try.
    pub const SECONDS: usize = 1;
    /// The maximum number of retries in one substep. The next attempt is accepted, with only the first
    /// event of each kind.
    pub const MAX_COUNT: u32 = 64;
}

/// The maximum step, in seconds, of an emitter that has a substep program.
pub const MAX_STEP_SECONDS: f32 = 0.05;

/// The first output of the spawn and update programs: whether the particle is still alive.
pub const ALIVE: usize = 0;

/// The additional outputs of the spawn, update and substep programs: one event record for each of the
/// emitter's `event_kinds`. Only the spawn program outputs a record for `birth`.
///
/// A record starts with the position, velocity, color, size, rotation, lifetime and normal. Vectors are
/// in world axes, and the position is relative to the instance's [anchor](row::ANCHOR). A `life` record
/// stores the acceleration in place of the normal, and for an emitter in local space its vectors are in
/// local space.
pub mod event_record {
    /// The first output of the first record.
    pub const FIRST: usize = super::ALIVE + 1;
    /// The seconds from the event to the end of the step.
    pub const SECONDS_TO_STEP_END: usize = 16;
    /// The number of fields that a child's spawn program reads.
    pub const INHERITED: usize = SECONDS_TO_STEP_END + 1;
    /// The first of two fields: the particle's age before and after the step, minus [`COUNTER`].
    pub const AGES: usize = INHERITED;
    /// For `collision`, `enter` and `exit`, the number of the particle's earlier events of that kind.
    /// For the death of a [timer](crate::CompiledEmitter::is_timer), the index of its burst. Otherwise the
    /// particle's age rounded down to whole seconds.
    pub const COUNTER: usize = AGES + 2;
    /// The speed toward the surface.
    pub const IMPACT_SPEED: usize = COUNTER + 1;
    /// The row of the particle's instance.
    pub const SLOT: usize = IMPACT_SPEED + 1;
    /// The particle's seed.
    pub const SEED: usize = SLOT + 1;
    /// The last field: true if the event did not occur.
    pub const IS_ABSENT: usize = SEED + 1;
    /// The number of fields.
    pub const LEN: usize = IS_ABSENT + 1;
}
