//! Owns the one [`Runtime`], and connects it to Godot's main loop.

use std::cell::RefCell;

use godot::classes::{Engine, RenderingServer};
use godot::init::is_main_thread;
use godot::prelude::*;

use crate::connection::Connection;
use crate::runtime::Runtime;
use crate::signals::PendingSignal;

/// Connects `handle` to `signal` of `source`.
fn connect_runtime(
    source: Gd<Object>,
    signal: &'static str,
    handle: impl Fn(&mut Runtime, &[&Variant]) + 'static,
) -> Connection {
    Connection::new(source, signal, move |arguments| {
        _ = with_runtime(|runtime| handle(runtime, arguments))
    })
}

enum State {
    NotStarted,
    Running { runtime: Box<Runtime>, _connections: Vec<Connection> },
    ShutDown,
}

thread_local! {
    static STATE: RefCell<State> = const { RefCell::new(State::NotStarted) };
}

fn start_runtime() -> Option<State> {
    let tree = Engine::singleton().get_main_loop()?.try_cast::<SceneTree>().ok()?;
    let root = tree.get("root").try_to::<Gd<Node>>().ok().filter(|root| root.is_inside_tree())?;
    let connections = vec![
        connect_runtime(tree.clone().upcast(), "node_added", |runtime, arguments| {
            runtime.handle_added_node(arguments[0].to())
        }),
        connect_runtime(tree.clone().upcast(), "node_removed", |runtime, arguments| {
            arguments[0].object_id().into_iter().for_each(|id| runtime.handle_removed_node(id));
        }),
        connect_runtime(tree.upcast(), "physics_frame", |runtime, _| runtime.begin_physics_tick()),
        connect_runtime(RenderingServer::singleton().upcast(), "frame_pre_draw", |runtime, _| {
            runtime.update_frame()
        }),
    ];
    Some(State::Running { runtime: Runtime::new(root).into(), _connections: connections })
}

/// Calls `action` with the runtime, which is started on first use. Returns `None` on any thread but the main one, and
/// when there is no scene tree.
pub(crate) fn with_runtime<R>(action: impl FnOnce(&mut Runtime) -> R) -> Option<R> {
    if !is_main_thread() {
        return None;
    }
    STATE.with(|state| {
        let mut state = state.try_borrow_mut().ok()?;
        if matches!(*state, State::NotStarted) {
            *state = start_runtime()?;
        }
        let State::Running { runtime, .. } = &mut *state else { return None };
        Some(action(runtime))
    })
}

/// Runs a script's command. If that fails, logs the error and returns `None`.
pub(crate) fn run_command<R>(command: impl FnOnce(&mut Runtime) -> Result<R, String>) -> Option<R> {
    let result = match with_runtime(command) {
        Some(result) => result,
        None if is_main_thread() => return None,
        None => Err("this method works only on the main thread: use `call_deferred`".into()),
    };
    result.inspect_err(|error| godot_error!("Embra: {error}")).ok()
}

pub(crate) fn finish_frame() {
    with_runtime(Runtime::finish_frame).into_iter().flatten().for_each(PendingSignal::emit);
}

pub(crate) fn shut_down() {
    drop(STATE.replace(State::ShutDown));
}
