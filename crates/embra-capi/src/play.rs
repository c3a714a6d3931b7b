//! Starting instances.

use std::ffi::c_char;

use embra::Effects;

use crate::boundary::{Result, Status, create_argument_error, merge_results, read_argument};
use crate::cast_inputs::Cast;
use crate::property_types::PropertyValue;
use crate::rules::Rules;
use crate::state::with_effects;
use crate::types::{Effect, Handle, Manager, Owner, Pose, Scope, Vec3, resolve_optional};

/// A request to start one instance. A field that is 0 or null is ignored, so zero-initialize the
/// struct.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Play {
    /// The effect to play.
    pub effect: Effect,
    /// The world pose. With neither a pose nor an owner, the instance plays at the origin.
    pub pose: *const Pose,
    /// The owner to attach the instance to.
    pub owner: Owner,
    /// The socket of `owner`.
    pub socket: *const c_char,
    /// The beam target: the owner that the instance's Y axis is stretched to.
    pub to_owner: Owner,
    /// The socket of `to_owner`.
    pub to_socket: *const c_char,
    /// The scope whose end also ends the instance.
    pub scope: Scope,
    /// The playback settings.
    pub rules: *const Rules,
    /// The delay before the instance starts, in seconds.
    pub delay: f32,
    /// The prewarm time in seconds: the instance looks as if it had been running for this long.
    pub warm_up: f32,
    /// The initial age in seconds, as if the instance had started this long ago.
    pub start_at: f32,
    /// The random seed, if `has_seed` is set.
    pub seed: u32,
    /// Whether `seed` is used.
    pub has_seed: bool,
    /// Whether the instance waits for `embra_activate`.
    pub is_inactive: bool,
    /// If `effect` is 0, the path or name of the effect, which is loaded in the background if necessary.
    pub path: *const c_char,
    /// The owner that `EmbraRules.max_distance` and `EMBRA_FACING_CASTER` refer to. The default is the
    /// caster of `scope`.
    pub caster: Owner,
    /// A fixed beam target: the point that the instance's Y axis is stretched to.
    pub to_point: *const Vec3,
    /// The update group.
    pub group: *const c_char,
    /// The initial values of parameters and other properties.
    pub properties: *const PropertyValue,
    /// The tags.
    pub tags: *const *const c_char,
    /// The length of `properties`.
    pub property_count: u32,
    /// The length of `tags`.
    pub tag_count: u32,
    /// A cue to play instead of `effect`. The other fields override the cue's settings, and `rules` replaces
    /// all its playback settings.
    pub cue: *const c_char,
    /// The inputs of `cue`, which requires them.
    pub cast: *const Cast,
    /// Identifies the play across a rollback: the handle and the seed follow from the key alone. If a
    /// resimulation does not repeat the play, the instance fades out. While an instance with the key is alive,
    /// playing the key again gives its handle and plays nothing.
    pub key: u64,
    /// Whether a `key` of 0 is literal.
    pub has_key: bool,
}

fn set_properties<'a>(
    mut play: embra::Play<'a>,
    properties: &[PropertyValue],
) -> Result<embra::Play<'a>> {
    for entry in properties {
        play = play.set(entry.get_property()?, entry.get_value()?);
    }
    Ok(play)
}

pub(crate) fn create_cue_play(
    fx: &mut Effects,
    cue: *const c_char,
    cast: *const Cast,
) -> Result<embra::Play<'_>> {
    let cast = read_argument!(get_reference(cast));
    set_properties(
        fx.play_cue(read_argument!(get_str(cue)), cast.to_context()?),
        cast.get_params()?,
    )
}

fn start_instance(fx: &mut Effects, request: &Play) -> Result<embra::Handle> {
    let Play { path, pose, socket, to_socket, to_point, rules, group, properties, tags, .. } =
        *request;
    let mut play = match request.effect.bits {
        _ if !request.cue.is_null() => create_cue_play(fx, request.cue, request.cast)?,
        0 if !path.is_null() => fx.play(read_argument!(get_str(path))),
        _ => fx.play(request.effect.to_id()),
    };
    if request.delay != 0.0 {
        play = play.delay(request.delay);
    }
    if request.warm_up != 0.0 {
        play = play.warm_up(request.warm_up);
    }
    if request.start_at != 0.0 {
        play = play.start_at(request.start_at);
    }
    if let Some(caster) = request.caster.to_optional_key() {
        // Only this method names a caster, so the limit that it sets is then reverted.
        let mut max_distance = None;
        play = play.rules(|rules| max_distance = rules.max_distance).with_max_distance(0.0, caster);
        play = play.rules(|rules| rules.max_distance = max_distance);
    }
    if !rules.is_null() {
        let new_rules = read_argument!(copy_validated(rules));
        let has_caster =
            request.caster.bits != 0 || request.scope.bits != 0 || !request.cue.is_null();
        if new_rules.max_distance.is_finite() && !has_caster {
            return Err(create_argument_error(
                "`EmbraRules.max_distance` requires `EmbraPlay.caster` or `EmbraPlay.scope`",
            ));
        }
        play = play.rules(|rules| new_rules.apply_to(rules));
    }
    if !pose.is_null() {
        play = play.at(*read_argument!(get_reference(pose)));
    }
    if let Some(owner) = request.owner.to_optional_key() {
        let socket = read_argument!(get_optional_str(socket));
        play = if pose.is_null() {
            play.on(owner, socket)
        } else {
            play.attached_in_place(owner, socket)
        };
    }
    if let Some(owner) = request.to_owner.to_optional_key() {
        play = play.to(owner, read_argument!(get_optional_str(to_socket)));
    }
    if let Some(&point) = read_argument!(get_optional_reference(to_point)) {
        play = play.to_point(point);
    }
    if !group.is_null() {
        play = play.group(read_argument!(get_str(group)));
    }
    play = set_properties(play, read_argument!(get_slice(properties, request.property_count)))?;
    for &tag in read_argument!(get_slice(tags, request.tag_count)) {
        play = play.tag(read_argument!(get_str(tag)));
    }
    if request.scope.bits != 0 {
        play = play.during(request.scope.to_key());
    }
    if let Some(key) = resolve_optional(request.key, request.has_key) {
        play = play.key(key);
    }
    if request.has_seed {
        play = play.seed(request.seed);
    }
    if request.is_inactive { play.inactive() } else { play }.try_start()
}

/// Consumes `results`, and writes each handle to `handles` unless `handles` is null. A rejected
/// play gets the handle 0.
#[inline]
pub(crate) unsafe fn write_handles(
    handles: *mut Handle,
    count: u32,
    results: impl Iterator<Item = Result<embra::Handle>>,
) -> Result {
    let mut outputs = read_argument!(get_output_slice(handles, count)).iter_mut();
    merge_results(results.map(|result| {
        if let Some(output) = outputs.next() {
            output
                .write(result.as_ref().map_or_else(|_| Handle::default(), |&handle| handle.into()));
        }
        result.map(drop)
    }))
}

/// Starts an instance for each of `count` `plays`, and writes the handles to `handles`, which may
/// be null. Parameters that are set before the next update apply from the start. A rejected play
/// gets the handle 0, and the others still start. Returns the first error: `STALE` for an owner or
/// scope that has ended, `FILE` for an effect that failed to load, or `INVALID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_play(
    manager: Manager,
    plays: *const Play,
    count: u32,
    handles: *mut Handle,
) -> Status {
    with_effects(manager, |fx| {
        let results =
            read_argument!(get_slice(plays, count)).iter().map(|play| start_instance(fx, play));
        // SAFETY: the caller guarantees that `handles` is null or has `count` elements.
        unsafe { write_handles(handles, count, results) }
    })
}

/// Starts an instance of `effect` at each of `count` `poses`, and writes the handles to `handles`,
/// which may be null. A rejected play gets the handle 0, and the others still start. Returns
/// `INVALID` if the effect is unknown or a pose is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_play_at(
    manager: Manager,
    effect: Effect,
    poses: *const Pose,
    count: u32,
    handles: *mut Handle,
) -> Status {
    with_effects(manager, |fx| {
        let results = read_argument!(get_slice(poses, count))
            .iter()
            .map(|&pose| fx.play(effect.to_id()).at(pose).try_start());
        // SAFETY: the caller guarantees that `handles` is null or has `count` elements.
        unsafe { write_handles(handles, count, results) }
    })
}

/// Plays `effect` as a one-shot at each of `count` `poses`, without handles or events. A looping
/// effect plays one cycle. Returns `INVALID`, and plays nothing, if the effect is unknown or a pose
/// is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_emit(
    manager: Manager,
    effect: Effect,
    poses: *const Pose,
    count: u32,
) -> Status {
    with_effects(manager, |fx| {
        fx.emit(effect.to_id(), read_argument!(get_slice(poses, count))).result()
    })
}
