//! Polling the events of an update.

use crate::arena::Arena;
use crate::boundary::{Status, read_argument, write_array};
use crate::event_types::{EndReason, Event, EventKind, ParticleEventKind, ProjectileEvent};
use crate::signals::SignalEvent;
use crate::state::{ManagerState, with_state};
use crate::types::{Effect, Handle, Manager, Vec3};

/// Gets the `count` `events` of the last update, and of the commands that preceded it. The array and all
/// that it points to are valid until the next call of this function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_events(
    manager: Manager,
    events: *mut *const Event,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(
            events,
            count,
            outputs.events.fill(fx.events().iter().enumerate(), |(index, event), arena| {
                convert_event(event, fx.is_repeated_event(index), arena)
            })
        )
    })
}

/// Gets the `count` sustained `signals` that have started and not stopped, with their current poses and ages. A
/// hit-stop or a camera shake that is derived from these in each frame stays right through a rollback. The array
/// and all that it points to are valid until the next call of this function. Returns `OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn embra_open_signals(
    manager: Manager,
    signals: *mut *const SignalEvent,
    count: *mut u32,
) -> Status {
    with_state(manager, |ManagerState { fx, outputs, .. }| {
        write_array!(
            signals,
            count,
            outputs
                .open_signals
                .fill(fx.iter_open_signals(), |signal, arena| SignalEvent::new(&signal, arena))
        )
    })
}

fn convert_event(event: &embra::Event, is_repeat: bool, arena: &mut Arena) -> Event {
    let mut output = Event {
        kind: EventKind::Error,
        reason: EndReason::Finished,
        handle: Handle::default(),
        effect: Effect::default(),
        text: c"".as_ptr(),
        seconds: 0.0,
        position: Vec3::default(),
        velocity: Vec3::default(),
        normal: Vec3::default(),
        particle_kind: ParticleEventKind::Death,
        caught_up: false,
        is_repeat,
        signal: std::ptr::null(),
        projectile: std::ptr::null(),
    };
    match event {
        embra::Event::Ended { handle, reason } | embra::Event::Idle { handle, reason } => {
            let is_idle = matches!(event, embra::Event::Idle { .. });
            output.kind = if is_idle { EventKind::Idle } else { EventKind::Ended };
            output.handle = (*handle).into();
            output.reason = reason.into();
            if let embra::EndReason::Failed(error) = reason {
                output.text = arena.store_string(error);
            }
        }
        embra::Event::StartedLate { handle, waited, caught_up } => {
            output.kind = EventKind::StartedLate;
            output.handle = (*handle).into();
            output.seconds = *waited;
            output.caught_up = *caught_up;
        }
        embra::Event::Particle { handle, event } => {
            output.kind = EventKind::Particle;
            output.handle = (*handle).into();
            output.text = arena.store_string(&event.name);
            output.particle_kind = event.event_kind.into();
            output.seconds = event.time as f32;
            output.position = event.position.into();
            output.velocity = event.velocity.into();
            output.normal = event.normal.into();
        }
        embra::Event::SignalStarted(signal) | embra::Event::SignalStopped(signal) => {
            let is_start = matches!(event, embra::Event::SignalStarted(_));
            output.kind =
                if is_start { EventKind::SignalStarted } else { EventKind::SignalStopped };
            output.handle = signal.handle.into();
            output.position = signal.pose.position.into();
            let converted = SignalEvent::new(signal, arena);
            output.signal = arena.store_slice(&[converted]);
        }
        embra::Event::Launched(projectile) | embra::Event::Arrived(projectile) => {
            let is_launch = matches!(event, embra::Event::Launched(_));
            output.kind = if is_launch { EventKind::Launched } else { EventKind::Arrived };
            output.handle = projectile.handle.into();
            output.position = projectile.position.into();
            output.projectile = arena.store_slice(&[ProjectileEvent::from(projectile)]);
        }
        embra::Event::Warning(warning) => {
            output.kind = EventKind::Warning;
            output.text = arena.store_string(warning);
        }
        embra::Event::Loaded(id) => {
            output.kind = EventKind::Loaded;
            output.effect = (*id).into();
        }
        embra::Event::CuesReloaded(path) => {
            output.kind = EventKind::CuesReloaded;
            output.text = arena.store_string(path);
        }
        embra::Event::Error(error) => output.text = arena.store_string(error),
        // `every_enum_variant_is_converted` fails for a variant that reaches this arm.
        _ => output.text = c"the C interface lacks this event".as_ptr(),
    }
    output
}
