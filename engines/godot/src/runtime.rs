//! The manager and everything around it, and the order of one frame.

use embra::glam::Mat4;
use embra::{Camera, Effects, Owner};
use godot::classes::Viewport;
use godot::prelude::*;

use crate::assets::AssetStore;
use crate::clock::Clock;
use crate::convert::CanvasSpace;
use crate::dynamic::{DynamicObject, get_singleton};
use crate::log::log_error;
use crate::mask::{CANVAS_BIT, Destination};
use crate::owners::Owners;
use crate::physics::cast_rays;
use crate::render::{Frame, Renderer};
use crate::scene::index::SceneIndex;
use crate::scene::spaces::Spaces;
use crate::scene::views::View;
use crate::settings::{get_pixels_per_meter, get_setting};
use crate::signals::{EventContext, PendingSignal, SignalQueue};

/// Sees all 2D instances, which Godot culls for each viewport.
const CANVAS_CAMERA: Camera =
    Camera::new(Mat4::IDENTITY, Mat4::from_diagonal(embra::glam::Vec4::new(1e-9, 1e-9, 1e-9, 1.0)))
        .with_mask(CANVAS_BIT);

pub(crate) struct Runtime {
    pub(crate) effects: Effects,
    pub(crate) assets: AssetStore,
    pub(crate) owners: Owners,
    pub(crate) spaces: Spaces,
    pub(crate) signals: SignalQueue,
    /// `None` with the headless display server.
    pub(crate) renderer: Option<Renderer>,
    root: Gd<Node>,
    /// The canvas target of the 2D instances that have no owner.
    root_target_id: u32,
    index: SceneIndex,
    clock: Clock,
    current_scene_id: Option<InstanceId>,
    /// Whether physics runs on another thread, where it can be queried only during a physics tick.
    has_physics_thread: bool,
    is_frame_updated: bool,
}

impl Runtime {
    pub(crate) fn new(root: Gd<Node>) -> Self {
        let assets = AssetStore::new();
        let mut effects = assets.create_manager();
        effects.set_stateless_drawing(true);
        effects.settings.reload = godot::classes::Os::singleton().has_feature("editor");
        let canvas_space = CanvasSpace { pixels_per_meter: get_pixels_per_meter() };
        let mut spaces =
            Spaces { worlds: Default::default(), canvas_targets: Default::default(), canvas_space };
        let mut index = SceneIndex::default();
        index.add_subtree(root.clone());
        let is_headless =
            get_singleton("DisplayServer").invoke::<String>("get_name", &[]) == "headless";
        let has_thread = |dimensions| {
            get_setting(&format!("physics/{dimensions}/run_on_separate_thread")).booleanize()
        };
        Self {
            effects,
            assets,
            owners: Owners::default(),
            root_target_id: spaces.canvas_targets.add_target(&root),
            spaces,
            signals: SignalQueue::new(get_singleton("Embra").instance_id()),
            renderer: (!is_headless).then(Renderer::new),
            root,
            index,
            clock: Clock::new(),
            current_scene_id: None,
            has_physics_thread: has_thread("2d") || has_thread("3d"),
            is_frame_updated: false,
        }
    }

    pub(crate) fn get_or_add_owner(&mut self, node: &Gd<Node>) -> Result<Owner, String> {
        self.owners.get_or_add_owner(&mut self.effects, &mut self.spaces, node)
    }

    /// Returns where an instance that has no owner is drawn: in the root viewport.
    pub(crate) fn get_root_destination(&mut self, is_canvas: bool) -> Destination {
        match is_canvas {
            true => Destination::Canvas { target_id: self.root_target_id },
            false => Destination::World {
                world_index: self.spaces.get_world_index(&self.root),
                layers: 1,
            },
        }
    }

    pub(crate) fn handle_added_node(&mut self, node: Gd<Node>) {
        if node.get_parent().as_ref() == Some(&self.root) {
            self.current_scene_id =
                self.root.get_tree().get_current_scene().map(|scene| scene.instance_id());
        }
        self.owners.handle_added_node(&mut self.spaces, &node);
        self.index.add_node(node);
    }

    /// When the current scene leaves, ends every instance that is not attached to a node that stays.
    pub(crate) fn handle_removed_node(&mut self, id: InstanceId) {
        if self.current_scene_id.take_if(|scene_id| *scene_id == id).is_none() {
            return;
        }
        let effects = &mut self.effects;
        self.owners.remove_scene_owners(effects, &mut self.spaces, id);
        let is_orphaned =
            |&handle: &_| !effects.get_owner(handle).is_some_and(|owner| effects.has_owner(owner));
        for handle in effects.iter_handles().filter(is_orphaned).collect::<Vec<_>>() {
            effects.release(handle);
        }
    }

    pub(crate) fn begin_physics_tick(&mut self) {
        self.owners.begin_physics_tick();
        if self.has_physics_thread {
            cast_rays(&mut self.effects, &mut self.spaces);
        }
    }

    /// Steps and draws the effects, once in each frame. Every script and animation has run by then.
    pub(crate) fn update_frame(&mut self) {
        if std::mem::replace(&mut self.is_frame_updated, true) {
            return;
        }
        let current_scene = self.root.get_tree().get_current_scene();
        self.current_scene_id = current_scene.as_ref().map(Gd::instance_id);
        self.assets.load_leased_files(&mut self.effects);
        self.assets.errors.drain(..).for_each(|error| log_error(&error));
        self.index.remove_absent_nodes();
        let can_draw = self.renderer.is_some() && self.effects.loaded_effects().next().is_some();
        let viewports = self.index.viewports.iter().filter(|_| can_draw);
        let views: Vec<_> = viewports
            .filter_map(|viewport| View::from_viewport(viewport, &mut self.spaces.worlds))
            .collect();

        self.owners.sync_with_scene(&mut self.effects, &self.spaces);
        if !self.has_physics_thread {
            cast_rays(&mut self.effects, &mut self.spaces);
        }
        let seconds = self.clock.begin_step(&mut self.effects, &self.owners, &self.root);
        // With no cameras, nothing is culled.
        let cameras: Vec<_> = views
            .iter()
            .map(|view| view.camera)
            .chain(views.first().map(|_| CANVAS_CAMERA))
            .collect();
        self.effects.update(seconds, &cameras);
        self.signals.push_events(&EventContext {
            effects: &self.effects,
            owners: &self.owners,
            assets: &self.assets,
            canvas_space: self.spaces.canvas_space,
        });

        if let Some(renderer) = &mut self.renderer {
            renderer.draw_frame(Frame {
                effects: &self.effects,
                views: &views,
                index: &self.index,
                canvas_targets: &mut self.spaces.canvas_targets,
                canvas_space: self.spaces.canvas_space,
                root: self.root.clone().cast::<Viewport>(),
                is_2d_scene: current_scene.is_some_and(|scene| scene.is_class("Node2D")),
            });
        }
        self.owners.remove_absent_owners(&mut self.effects, &mut self.spaces);
        self.spaces.canvas_targets.remove_idle_targets();
    }

    /// Ends the frame, and returns its signals. Godot does not draw when it is headless or minimized, so the update may
    /// still be due.
    pub(crate) fn finish_frame(&mut self) -> Vec<PendingSignal> {
        self.update_frame();
        self.is_frame_updated = false;
        std::mem::take(&mut self.signals.pending_signals)
    }
}
