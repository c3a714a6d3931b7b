//! Playback settings: how an instance is positioned, and when it ends.

use bytemuck::CheckedBitPattern;
use embra::Error;

use crate::boundary::{Status, read_argument, run_guarded};
use crate::state::with_effects;
use crate::types::{Handle, Manager, Pose, impl_enum_conversions, resolve_optional};

/// The orientation of an instance, before its offset is applied.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Facing {
    /// The orientation of the owner or socket, or of the pose that the instance was played at.
    Anchor,
    /// The orientation of the caster.
    Caster,
    /// The effect's forward axis points at the aim point.
    Aim,
    /// Aligned with the world axes.
    World,
    /// Y is rotated and stretched to end at the aim point, as for a beam.
    Span,
    /// Y points along the normal of the surface that the cast hit, or else up.
    Normal,
}

/// What an instance does when its owner is removed.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum OwnerPolicy {
    /// A one-shot plays to its end, and a looping effect is stopped.
    Finish,
    /// The instance fades out.
    Fade,
    /// The instance is removed immediately.
    Kill,
}

/// The pooling mode: what happens to an instance's handle and storage when playback ends.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Release {
    /// The handle becomes stale, and the storage is reused.
    Auto,
    /// The handle stays valid, and can be restarted, until `embra_release`.
    Manual,
    /// The handle becomes stale, and the storage is freed.
    Unpooled,
}

/// The priority of an instance when a budget is exceeded.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
#[expect(missing_docs, reason = "the variant names are self-explanatory")]
pub enum Priority {
    /// The priority that the effect sets.
    OfEffect,
    Low,
    Normal,
    High,
    Critical,
}

/// What an instance does while it is culled.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum Cull {
    /// The policy that the effect sets.
    OfEffect,
    /// `CATCH_UP` if that gives an identical image, and otherwise `SIMULATE`.
    Auto,
    /// A looping instance sleeps, and simulates the skipped time when it becomes visible.
    CatchUp,
    /// A looping instance sleeps, and resumes from the same state.
    Pause,
    /// The instance keeps simulating.
    Simulate,
    /// The instance ends.
    Kill,
}

/// What an instance does when its scope ends.
#[repr(u32)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub enum ScopePolicy {
    /// The instance ends only if no other condition would ever end it.
    Auto,
    /// The instance ends.
    End,
    /// The instance continues.
    Continue,
}

/// The playback settings of an instance. Initialize them with `embra_default_rules` or
/// `embra_get_rules`.
#[repr(C)]
#[derive(Clone, Copy, CheckedBitPattern)]
pub struct Rules {
    /// The pose relative to the owner or socket, or to the pose that the instance was played at.
    pub offset: Pose,
    /// The orientation before `offset` is applied.
    pub facing: Facing,
    /// What the instance does when its owner is removed.
    pub when_owner_ends: OwnerPolicy,
    /// The pooling mode.
    pub release: Release,
    /// The priority under a budget.
    pub priority: Priority,
    /// The seconds after which the instance ends, or infinity for no limit.
    pub time_limit: f32,
    /// The distance from the caster at which the instance ends, or infinity for no limit. The caster is
    /// `EmbraPlay.caster`, or else the caster of the instance's scope.
    pub max_distance: f32,
    /// The fade time in seconds when the instance is stopped or a rule ends it. With 0, live
    /// particles complete their lifetimes.
    pub fade_out: f32,
    /// The instance is visible in the views whose mask shares a bit with this mask. For 0, see
    /// `has_mask`.
    pub mask: u32,
    /// An offset that is added to the layer of each of the instance's materials.
    pub layer: i16,
    /// Whether the instance follows its owner's position.
    pub follows_position: bool,
    /// Whether the instance follows its owner's rotation.
    pub follows_rotation: bool,
    /// Whether the instance follows its owner's scale.
    pub follows_scale: bool,
    /// Whether a one-shot ends when playback completes. Otherwise it replays.
    pub natural_end: bool,
    /// Whether the instance fast-forwards by the time that it waited for its effect to load.
    pub catches_up: bool,
    /// Whether the instance ignores the global time scale.
    pub unscaled: bool,
    /// Whether a `mask` of 0 is literal, and hides the instance. Otherwise 0 means the owner's
    /// mask, or 1.
    pub has_mask: bool,
    /// What the instance does while it is culled.
    pub cull: Cull,
    /// What the instance does when its scope ends. `EmbraPlay.scope` sets this to `END`.
    pub when_scope_ends: ScopePolicy,
    /// The timeout in seconds for the effect to load or for a pose to be set, or infinity for the default.
    pub max_wait: f32,
}

impl_enum_conversions!(Facing <=> embra::Facing {
    Anchor <=> [embra::Facing::Anchor],
    Caster <=> [embra::Facing::Caster],
    Aim <=> [embra::Facing::Aim],
    World <=> [embra::Facing::World],
    Span <=> [embra::Facing::Span],
    Normal <=> [embra::Facing::Normal],
});

impl_enum_conversions!(OwnerPolicy <=> embra::OwnerPolicy {
    Finish <=> [embra::OwnerPolicy::Finish],
    Fade <=> [embra::OwnerPolicy::Fade],
    Kill <=> [embra::OwnerPolicy::Kill],
});

impl_enum_conversions!(Release <=> embra::Release {
    Auto <=> [embra::Release::Auto],
    Manual <=> [embra::Release::Manual],
    Unpooled <=> [embra::Release::Unpooled],
});

impl_enum_conversions!(Priority <=> Option<embra::Priority> {
    OfEffect <=> [None],
    Low <=> [Some(embra::Priority::Low)],
    Normal <=> [Some(embra::Priority::Normal)],
    High <=> [Some(embra::Priority::High)],
    Critical <=> [Some(embra::Priority::Critical)],
});

impl_enum_conversions!(Cull <=> Option<embra::Cull> {
    OfEffect <=> [None],
    Auto <=> [Some(embra::Cull::Auto)],
    CatchUp <=> [Some(embra::Cull::CatchUp)],
    Pause <=> [Some(embra::Cull::Pause)],
    Simulate <=> [Some(embra::Cull::Simulate)],
    Kill <=> [Some(embra::Cull::Kill)],
});

impl_enum_conversions!(ScopePolicy <=> Option<bool> {
    Auto <=> [None],
    End <=> [Some(true)],
    Continue <=> [Some(false)],
});

impl Rules {
    fn from_rules(rules: &embra::Rules) -> Self {
        Self {
            offset: rules.offset.into(),
            facing: rules.facing.into(),
            when_owner_ends: rules.when_owner_ends.into(),
            release: rules.release.into(),
            priority: rules.priority.into(),
            time_limit: rules.time_limit.unwrap_or(f32::INFINITY),
            max_distance: rules.max_distance.unwrap_or(f32::INFINITY),
            fade_out: rules.fade_out,
            mask: rules.mask.unwrap_or(0),
            layer: rules.layer,
            follows_position: rules.follow.position,
            follows_rotation: rules.follow.rotation,
            follows_scale: rules.follow.scale,
            natural_end: rules.natural_end,
            catches_up: match rules.when_late {
                embra::LateLoadPolicy::CatchUp => true,
                embra::LateLoadPolicy::Start => false,
            },
            unscaled: rules.unscaled,
            has_mask: rules.mask == Some(0),
            cull: rules.cull.into(),
            when_scope_ends: rules.ends_with_scope.into(),
            max_wait: rules.max_wait.unwrap_or(f32::INFINITY),
        }
    }

    /// Copies these settings to `rules`.
    pub(crate) fn apply_to(&self, rules: &mut embra::Rules) {
        let to_limit = |value| (value != f32::INFINITY).then_some(value);
        rules.offset = self.offset.into();
        rules.facing = self.facing.into();
        rules.when_owner_ends = self.when_owner_ends.into();
        rules.release = self.release.into();
        rules.priority = self.priority.into();
        rules.cull = self.cull.into();
        rules.ends_with_scope = self.when_scope_ends.into();
        rules.max_wait = to_limit(self.max_wait);
        rules.time_limit = to_limit(self.time_limit);
        rules.max_distance = to_limit(self.max_distance);
        rules.fade_out = self.fade_out;
        rules.mask = resolve_optional(self.mask, self.has_mask);
        rules.layer = self.layer;
        rules.follow = embra::Follow {
            position: self.follows_position,
            rotation: self.follows_rotation,
            scale: self.follows_scale,
        };
        rules.natural_end = self.natural_end;
        rules.when_late = if self.catches_up {
            embra::LateLoadPolicy::CatchUp
        } else {
            embra::LateLoadPolicy::Start
        };
        rules.unscaled = self.unscaled;
    }
}

/// Writes the default playback settings to `rules`. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_default_rules(rules: *mut Rules) -> Status {
    run_guarded(|| {
        read_argument!(get_output(rules)).write(Rules::from_rules(&embra::Rules::default()));
        Ok(())
    })
}

/// Writes the playback settings of the instance `handle` to `rules`. Returns `STALE` if the
/// instance has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_get_rules(
    manager: Manager,
    handle: Handle,
    rules: *mut Rules,
) -> Status {
    with_effects(manager, |fx| {
        read_argument!(get_output(rules)).write(Rules::from_rules(
            fx.rules(handle.to_key()).ok_or(Error::Stale(embra::StaleHandle::Instance))?,
        ));
        Ok(())
    })
}

/// Replaces the playback settings of the instance `handle` with `rules`. Returns `STALE` if the
/// instance has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_set_rules(
    manager: Manager,
    handle: Handle,
    rules: *const Rules,
) -> Status {
    with_effects(manager, |fx| {
        let new_rules = read_argument!(copy_validated(rules));
        fx.configure(handle.to_key(), |rules| new_rules.apply_to(rules)).result()
    })
}
