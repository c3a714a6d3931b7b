//! A million random calls, checked against a model of which handles, owners and scopes are alive.

use std::collections::{BTreeMap, BTreeSet};

use embra::cues::{Context, Relation};
use embra::effect::kernel::hash;
use embra::{
    Attach, Budget, Cull, Error, InstanceStatus, Outcome, Owner, OwnerPolicy, Pose, Priority,
    Property, Quality, Release, Scope, Settings,
};

use crate::*;

const EFFECT_NAMES: [&str; 6] = ["hit", "puff", "stream", "marker", "windy", "nothing"];
const TAGS: [&str; 3] = ["a", "b", "c"];
const GROUPS: [&str; 2] = ["default", "late"];
const WINDY: &str = "looping = true\nrate = 20\nmax_particles = 9\nmodule = [{ type = 'gravity', acceleration = 'vec3(sin(time), life, 0)' }]";
/// The position of the control instance. No other instance plays nearby, and no call targets it.
const CONTROL_POSITION: Vec3 = Vec3::new(0.0, 0.0, -5000.0);
const MAX_PARTICLES: u32 = 1500;

impl Random {
    fn next_seconds(&mut self) -> f32 {
        self.next_below(64) as f32 / 64.0
    }

    fn next_pose(&mut self) -> Pose {
        let scale = self.pick(&[1.0, 1.0, 0.0, -2.0]);
        Pose::at([(); 3].map(|()| self.next_below(200) as f32 - 100.0)).scaled([scale; 3])
    }
}

/// The model's state for an instance that has not raised its end event.
#[derive(Default)]
struct ModelInstance {
    owner: Option<Owner>,
    scope: Option<Scope>,
    is_manual: bool,
    was_attached: bool,
    /// The end reasons that calls have made possible, in addition to natural completion.
    allowed_reasons: Vec<EndReason>,
    /// A call has ended the instance, so the next update must raise its end event.
    has_ended: bool,
}

struct Model {
    fx: Effects,
    random: Random,
    instances: BTreeMap<Handle, ModelInstance>,
    /// The most recent handles, owners and scopes, many of which are stale.
    handles: Vec<Handle>,
    owners: Vec<Owner>,
    scopes: Vec<Scope>,
    live_owners: BTreeSet<Owner>,
    live_scopes: BTreeSet<Scope>,
    reasons_seen: BTreeSet<String>,
    /// The most recent casts, many of which have ended.
    casts: Vec<ModelCast>,
    /// The most recent projectiles.
    projectiles: Vec<Handle>,
    /// The most recent instances that have ended, among those that the model did not play itself.
    ended_cues: Vec<Handle>,
    open_signals: OpenSignals,
    arrival_count: usize,
    key_count: u64,
}

#[derive(Clone, Copy, Default)]
struct ModelCast {
    scope: Scope,
    /// The owner whose removal cancels the cast.
    holder: Owner,
    is_buff: bool,
    has_ended: bool,
}

/// Appends `item`, and removes and returns the oldest item if `list` then exceeds `max_count`.
fn push_bounded<T>(list: &mut Vec<T>, item: T, max_count: usize) -> Option<T> {
    list.push(item);
    (list.len() > max_count).then(|| list.remove(0))
}

impl Model {
    fn new(seed: u32) -> Self {
        let mut fx = create_manager();
        let backend = std::mem::replace(&mut fx.settings, Settings::mobile()).backend;
        fx.settings.backend = backend;
        fx.settings.budget =
            Budget { instances: Some(60), particles: Some(MAX_PARTICLES), births: Some(300) };
        fx.settings.keep_unused = 1e9;
        fx.add_group("late", 1);
        fx.add_group_outside_snapshots("ui", 2);
        add_cue_file(&mut fx, ARENA_CUES);
        fx.tagged("c").set_budget(Budget {
            instances: Some(5),
            particles: Some(60),
            births: Some(20),
        });
        add_effect(&mut fx, "windy", &create_effect_source(WINDY));
        fx.play("stream")
            .at(CONTROL_POSITION)
            .seed(1)
            .priority(Priority::Critical)
            .unscaled()
            .start();

        Self {
            fx,
            random: Random(hash(seed)),
            instances: BTreeMap::new(),
            handles: Vec::new(),
            owners: Vec::new(),
            scopes: Vec::new(),
            live_owners: BTreeSet::new(),
            live_scopes: BTreeSet::new(),
            reasons_seen: BTreeSet::new(),
            casts: Vec::new(),
            projectiles: Vec::new(),
            ended_cues: Vec::new(),
            open_signals: OpenSignals::default(),
            arrival_count: 0,
            key_count: 0,
        }
    }

    fn play_random(&mut self) {
        let random = &mut self.random;
        let owner = random.pick(&self.owners);
        let scope = random.pick(&self.scopes);
        let mut instance = ModelInstance::default();
        let mut play = self.fx.play(random.pick(&EFFECT_NAMES)).at(random.next_pose());
        for _ in 0..random.next_below(5) {
            play = match random.next_below(17) {
                0 | 1 => {
                    instance.owner = Some(owner);
                    play.on(owner, random.pick(&["", "hand"]))
                }
                2 => {
                    instance.scope = Some(scope);
                    play.during(scope)
                }
                3 => {
                    instance.allowed_reasons.push(EndReason::TimeUp);
                    play.lasting(random.next_seconds())
                }
                4 => {
                    instance.allowed_reasons.extend([EndReason::OutOfRange, EndReason::OwnerGone]);
                    play.with_max_distance(120.0, owner)
                }
                5 => {
                    instance.allowed_reasons.push(EndReason::Culled);
                    play.cull(random.pick(Cull::ALL))
                }
                6 => {
                    let release = random.pick(&[Release::Manual, Release::Unpooled]);
                    instance.is_manual = release == Release::Manual;
                    play.release(release)
                }
                7 => play.delay(random.next_seconds()).warm_up(random.next_seconds()),
                8 => play.fade_out(random.next_seconds()).start_at(random.next_seconds()),
                9 => play.when_owner_ends(random.pick(OwnerPolicy::ALL)),
                10 => play.priority(random.pick(&Priority::ALL[..3])),
                11 => play.tag(random.pick(&TAGS)),
                12 => play.group(random.pick(&GROUPS)),
                13 => play.rules(|rules| rules.natural_end = false),
                14 => play.group("ui"),
                15 => {
                    self.key_count += 1;
                    play.key(self.key_count)
                }
                _ => play.inactive(),
            };
        }
        let handle = play.start();
        instance.was_attached = instance.owner.is_some();
        if instance.owner.is_some_and(|owner| !self.live_owners.contains(&owner))
            || instance.scope.is_some_and(|scope| !self.live_scopes.contains(&scope))
        {
            instance.allowed_reasons.extend([EndReason::OwnerGone, EndReason::ScopeEnded]);
            instance.has_ended = true;
        }
        assert!(self.instances.insert(handle, instance).is_none(), "a handle is never reused");
        if let Some(oldest) = push_bounded(&mut self.handles, handle, 150) {
            self.run_command(oldest, Some(EndReason::Released), |fx, _| fx.release(oldest));
        }
    }

    /// Runs a command on `handle`, which must fail as stale if and only if the instance has ended.
    /// `end_reason` is the reason for which the command can end the instance. Returns whether it succeeded.
    fn run_command(
        &mut self,
        handle: Handle,
        end_reason: Option<EndReason>,
        command: impl FnOnce(&mut Effects, &mut Random) -> Outcome,
    ) -> bool {
        let was_alive = self.fx.is_alive(handle);
        assert!(
            !was_alive || self.instances.get(&handle).is_some_and(|instance| !instance.has_ended)
        );
        let result = command(&mut self.fx, &mut self.random).result();
        assert_eq!(
            result == Err(Error::Stale(embra::StaleHandle::Instance)),
            !was_alive,
            "{result:?}"
        );
        if let Some(instance) = self.instances.get_mut(&handle).filter(|_| was_alive) {
            instance.has_ended = end_reason == Some(EndReason::Released)
                || end_reason == Some(EndReason::Killed) && !instance.is_manual;
            instance.allowed_reasons.extend(end_reason);
        }
        result.is_ok()
    }

    fn allow_end_reason(&mut self, reason: EndReason, applies: impl Fn(&ModelInstance) -> bool) {
        self.instances
            .values_mut()
            .filter(|instance| applies(instance))
            .for_each(|instance| instance.allowed_reasons.push(reason.clone()));
    }

    fn remove_owner(&mut self, owner: Owner) {
        assert_eq!(self.fx.remove_owner(owner).is_ok(), self.live_owners.remove(&owner));
        self.allow_end_reason(EndReason::OwnerGone, |instance| instance.owner == Some(owner));
    }

    fn end_scope(&mut self, scope: Scope) {
        assert_eq!(self.fx.end_scope(scope).is_ok(), self.live_scopes.remove(&scope));
        self.allow_end_reason(EndReason::ScopeEnded, |instance| instance.scope == Some(scope));
    }

    fn make_random_call(&mut self) {
        let handle = self.random.pick(&self.handles);
        let owner = self.random.pick(&self.owners);
        match self.random.next_below(44) {
            0..=7 => self.play_random(),
            8 => _ = self.run_command(handle, Some(EndReason::Stopped), |fx, _| fx.stop(handle)),
            9 => {
                _ = self.run_command(handle, Some(EndReason::Stopped), |fx, random| {
                    fx.fade_out(handle, random.next_seconds())
                })
            }
            10 => _ = self.run_command(handle, Some(EndReason::Killed), |fx, _| fx.kill(handle)),
            11..=17 => {
                let commands = [
                    Effects::pause,
                    Effects::resume,
                    Effects::resume,
                    Effects::hide,
                    Effects::show,
                    Effects::restart,
                    Effects::activate,
                ];
                self.run_command(handle, None, |fx, random| {
                    commands[random.next_below(commands.len())](fx, handle)
                });
            }
            18 => {
                _ = self
                    .run_command(handle, None, |fx, random| fx.move_to(handle, random.next_pose()))
            }
            19 => {
                _ = self
                    .run_command(handle, None, |fx, random| fx.teleport(handle, random.next_pose()))
            }
            20..=22 => {
                let properties = [
                    "power".into(),
                    Property::Rate,
                    Property::TimeScale,
                    Property::Scale,
                    Property::Tint,
                ];
                self.run_command(handle, None, |fx, random| {
                    fx.tween(
                        handle,
                        properties[random.next_below(5)],
                        random.pick(&[0.0, 0.5, 2.0, f32::NAN]),
                        random.next_seconds(),
                    )
                });
            }
            23 => {
                _ = self.run_command(handle, None, |fx, random| {
                    fx.set_group(handle, random.pick(&GROUPS))
                })
            }
            24 => {
                _ = self.run_command(handle, None, |fx, random| {
                    fx.force_lod(handle, random.pick(&[None, Some(2), Some(9)]))
                })
            }
            25 | 26 => {
                let mode = self.random.pick(&[Attach::KeepOffset, Attach::KeepWorld, Attach::Snap]);
                if self.run_command(handle, None, |fx, random| {
                    fx.attach(handle, owner, random.pick(&["", "hand"]), mode)
                }) {
                    assert!(self.live_owners.contains(&owner));
                    let instance = self.instances.get_mut(&handle).unwrap();
                    instance.owner = Some(owner);
                    instance.was_attached = true;
                }
            }
            27 if self.run_command(handle, None, |fx, _| fx.detach(handle)) => {
                self.instances.get_mut(&handle).unwrap().owner = None
            }
            28 => {
                let owner = self.fx.add_owner(&["hand"]);
                assert!(self.live_owners.insert(owner));
                push_bounded(&mut self.owners, owner, 12)
                    .into_iter()
                    .for_each(|oldest| self.remove_owner(oldest));
            }
            29..=34 => {
                let outcome = match self.random.next_below(5) {
                    0 => self.fx.teleport_owner(owner, self.random.next_pose()),
                    1 => self.fx.set_owner_visible(owner, self.random.next_below(3) > 0),
                    2 => self.fx.set_socket(owner, "hand", Vec3::Y * self.random.next_seconds()),
                    _ => self.fx.move_owner(owner, self.random.next_pose()),
                };
                assert_eq!(outcome.is_ok(), self.live_owners.contains(&owner));
            }
            35 => {
                let scope = self.fx.begin_scope();
                assert!(self.live_scopes.insert(scope));
                push_bounded(&mut self.scopes, scope, 8)
                    .into_iter()
                    .for_each(|oldest| self.end_scope(oldest));
            }
            36 => self.make_rare_call(owner),
            37..=40 => self.make_skill_call(owner),
            _ => {}
        }
    }

    fn cast_random(&mut self, caster: Owner) {
        let random = &mut self.random;
        let target = random.pick(&self.owners);
        let skill = random.pick(&ARENA_SKILLS);
        let mut cast = self.fx.cast(skill).by(caster).on(target);
        for _ in 0..random.next_below(4) {
            self.key_count += 1;
            cast = match random.next_below(6) {
                0 => cast.key(self.key_count),
                1 => cast.seed(7).set("power", random.next_seconds()),
                2 => cast.aimed_at(random.next_pose().position).normal(Vec3::X),
                3 => cast.surface("metal").relation(Relation::Enemy),
                4 => cast.projectile(random.pick(&self.owners)),
                _ => cast.tint(embra::Color([0.5; 4])).mask(3),
            };
        }
        let is_buff = skill == "plague";
        let holder = if is_buff { target } else { caster };
        let cast = ModelCast {
            scope: cast.start(),
            holder,
            is_buff,
            has_ended: !self.live_owners.contains(&holder),
        };
        if let Some(oldest) = push_bounded(&mut self.casts, cast, 6) {
            self.fx.end_scope(oldest.scope);
        }
    }

    /// Makes a call to a cast, which must succeed if and only if the cast is open, or another call for skills.
    fn make_skill_call(&mut self, owner: Owner) {
        let call = self.random.next_below(18);
        if call < 2 || self.casts.is_empty() {
            return self.cast_random(owner);
        }
        let Self { fx, random, owners, .. } = self;
        let cast_index = random.next_below(self.casts.len());
        let cast = &mut self.casts[cast_index];
        let scope = cast.scope;
        let is_open = !cast.has_ended && self.live_owners.contains(&cast.holder);
        let targets = [owner, random.pick(owners)];
        let outcome = match call {
            2 => fx.execute(scope),
            3 => fx.trigger(scope, "hit").surface("metal").start_on_each(&targets),
            4 => fx.trigger(scope, "hit").start_chain(&targets),
            5 => fx.set_scope_param(scope, "power", random.next_seconds()),
            6 => fx.modify_scope_context(scope, |context| context.mask(random.pick(&[1, 3]))),
            7 => {
                cast.holder = if cast.is_buff && is_open { owner } else { cast.holder };
                fx.retarget(scope, Some(owner), None)
            }
            8 => fx.pause_scope(scope),
            9 => fx.resume_scope(scope),
            10 => fx.set_scope_time_scale(scope, random.pick(&[0.0, 1.0, 3.0])),
            11 => {
                cast.has_ended = true;
                if random.next_below(2) == 0 { fx.end_scope(scope) } else { fx.cancel_scope(scope) }
            }
            _ => return self.make_owner_call(owner),
        };
        assert_eq!(outcome.is_ok(), is_open, "{outcome:?}");
    }

    fn make_owner_call(&mut self, owner: Owner) {
        let Self { fx, random, .. } = self;
        let outcome = match random.next_below(9) {
            0 => fx.pause_owner(owner),
            1 | 2 => fx.resume_owner(owner),
            3 => fx.set_owner_time_scale(owner, random.pick(&[0.0, 1.0, 1.0, 2.0])),
            4 => fx.set_override_sets(owner, &["winter"][..random.next_below(2)]),
            5 => {
                return drop(
                    fx.land_projectile(random.pick(&self.projectiles), |context| context.on(owner)),
                );
            }
            6 => {
                fx.play_cue(random.pick(&["bolt", "freeze", "field"]), Context::by(owner)).start();
                return;
            }
            // A snapshot would move every emitter to the CPU.
            7 if fx.gpu().is_none() && random.next_below(8) == 0 => return self.mispredict(owner),
            _ => return,
        };
        assert_eq!(outcome.is_ok(), self.live_owners.contains(&owner));
    }

    /// Makes calls that a rollback then undoes, so that the model does not change.
    fn mispredict(&mut self, owner: Owner) {
        let snapshot = self.fx.snapshot().unwrap();
        self.key_count += 1;
        self.fx.cast(self.random.pick(&ARENA_SKILLS)).by(owner).key(self.key_count).start();
        self.fx.play("stream").on(owner, "").start();
        self.fx.restore(&snapshot).result().unwrap();
    }

    fn make_rare_call(&mut self, owner: Owner) {
        let random = &mut self.random;
        let fx = &mut self.fx;
        let tag = random.pick(&TAGS);
        let scope = random.pick(&self.scopes);
        match random.next_below(24) {
            0..=2 => self.remove_owner(owner),
            3..=5 => self.end_scope(scope),
            6 => {
                fx.tagged(tag).kill();
                self.allow_end_reason(EndReason::Killed, |_| true);
            }
            7 => {
                fx.tagged(tag).fade_out(0.1);
                self.allow_end_reason(EndReason::Stopped, |_| true);
            }
            8 => _ = fx.tagged(tag).pause(),
            9 => _ = fx.tagged(tag).hide(),
            10..=13 => {
                fx.tagged(tag).resume();
                fx.tagged(tag).show();
            }
            14 => _ = fx.tagged(tag).set_time_scale(random.pick(&[0.5, 1.0, 3.0])),
            15..=17 => _ = fx.set_time_scale(random.pick(&[0.0, 1.0, 1.0, 2.0])),
            18 => fx.settings.quality = random.pick(Quality::ALL),
            19 => {
                _ = fx.emit(random.pick(&EFFECT_NAMES), &[random.next_pose(), random.next_pose()])
            }
            20 if random.next_below(8) == 0 => self.unload_and_add_effect(),
            21 if random.next_below(8) == 0 => {
                add_effect(fx, "windy", &create_effect_source(WINDY))
            }
            _ => {}
        }
    }

    fn unload_and_add_effect(&mut self) {
        self.fx.unload("windy");
        add_effect(&mut self.fx, "windy", &create_effect_source(WINDY));
        self.allow_end_reason(EndReason::Unloaded, |_| true);
    }

    fn update(&mut self, seconds: f32, cameras: &[Camera]) {
        update(&mut self.fx, seconds, cameras);
        for event in self.fx.events() {
            self.open_signals.observe(event);
            match event {
                Event::Launched(launch) => {
                    _ = push_bounded(&mut self.projectiles, launch.handle, 8)
                }
                Event::Arrived(_) => self.arrival_count += 1,
                _ => {}
            }
        }
        for (handle, reason) in list_end_events(self.fx.events()) {
            assert!(!self.ended_cues.contains(&handle), "a handle ends once");
            let Some(instance) = self.instances.remove(&handle) else {
                assert!(!self.handles.contains(&handle), "a handle ends once");
                push_bounded(&mut self.ended_cues, handle, 256);
                continue;
            };
            let needs_no_call = matches!(reason, EndReason::Failed(_))
                || !instance.is_manual
                    && matches!(reason, EndReason::Finished | EndReason::OverBudget);
            let was_orphaned = instance.allowed_reasons.contains(&EndReason::OwnerGone)
                && matches!(reason, EndReason::Finished | EndReason::OverBudget);
            // Owners are added with no pose.
            let lacked_pose = reason == EndReason::Expired && instance.was_attached;
            assert!(
                needs_no_call
                    || lacked_pose
                    || was_orphaned
                    || instance.allowed_reasons.contains(&reason),
                "unexpected end reason: {reason}"
            );
            assert_eq!(self.fx.explain(handle), InstanceStatus::Ended(reason.clone()));
            self.reasons_seen.insert(format!("{reason:?}").chars().take(6).collect());
        }
        assert!(
            self.instances
                .iter()
                .all(|(&handle, instance)| !instance.has_ended && self.fx.is_alive(handle))
        );
        let stats = self.fx.stats();
        assert_eq!(stats.drawn, collect_sprites(&self.fx).len());
        // The control instance is critical, so its spawns can exceed the budget.
        assert!(stats.running <= 60 && stats.particles <= MAX_PARTICLES as usize + 64, "{stats:?}");
    }
}

fn collect_control_sprites(fx: &Effects) -> Vec<Sprite> {
    collect_sprites(fx)
        .into_iter()
        .filter(|sprite| Vec3::from(sprite.position) == CONTROL_POSITION)
        .collect()
}

/// Runs the model beside a manager that has only the control instance. The soak test uses it too.
pub(crate) struct Churn {
    model: Model,
    reference: Effects,
    frame_count: usize,
}

impl Churn {
    pub(crate) fn new(seed: u32) -> Self {
        Self { model: Model::new(seed), reference: Model::new(seed).fx, frame_count: 0 }
    }

    pub(crate) fn get_manager(&self) -> &Effects {
        &self.model.fx
    }

    /// Makes random calls, and then updates by a random duration from `steps`. Returns that duration.
    pub(crate) fn run_frame(&mut self, steps: &[f32]) -> f32 {
        let Self { model, reference, frame_count } = self;
        (0..20).for_each(|_| model.make_random_call());
        let seconds = model.random.pick(steps);
        let cameras =
            [camera_at(model.random.next_pose().position), camera_at(CONTROL_POSITION + Vec3::Z)];
        let cameras = if model.random.next_below(20) == 0 { &[] } else { &cameras[..] };
        model.update(seconds, cameras);
        update(reference, seconds, cameras);
        assert!(
            collect_control_sprites(&model.fx) == collect_control_sprites(reference),
            "the control instance changed in frame {frame_count}"
        );
        *frame_count += 1;
        seconds
    }

    pub(crate) fn finish(self) {
        let mut model = self.model;
        // A short run may never unload an effect that has an instance.
        model.instances.insert(model.fx.play("windy").start(), ModelInstance::default());
        model.unload_and_add_effect();
        model.update(FRAME, &[]);
        assert_eq!(model.reasons_seen.len(), 13, "{:?}", model.reasons_seen);

        // After every owner and scope is removed, the instances that were bound to one must end by themselves.
        model.owners.clone().into_iter().for_each(|owner| model.remove_owner(owner));
        model.scopes.clone().into_iter().for_each(|scope| model.end_scope(scope));
        model.fx.set_time_scale(1.0);
        TAGS.into_iter().for_each(|tag| _ = model.fx.tagged(tag).resume());
        (0..400).for_each(|_| model.update(1.0, &[]));
        assert!(model.open_signals.0.is_empty() && model.arrival_count > 0);
        assert_eq!(model.fx.stats().instances, model.instances.len() + 1, "a cue is left");
        for (&handle, instance) in model.instances.iter().filter(|(_, instance)| {
            instance.owner.is_some() || instance.scope.is_some() && !instance.is_manual
        }) {
            // A later call can have set the time scale to 0.
            assert!(
                model.fx.get(handle, Property::TimeScale) == Some(0.0.into()),
                "{:?} is an orphan: {}",
                instance.allowed_reasons,
                model.fx.explain(handle)
            );
        }
    }
}

#[test]
fn stale_handles_do_nothing() {
    for seed in 0..SEED_COUNT {
        let mut churn = Churn::new(seed);
        let mut peak_bytes = [0; 2];
        for frame in 0..CHURN_FRAME_COUNT {
            churn.run_frame(&[FRAME, FRAME, FRAME, 3.0 * FRAME, 0.0, 0.25]);
            let peak = &mut peak_bytes[frame * 2 / CHURN_FRAME_COUNT];
            *peak = churn.get_manager().stats().bytes.max(*peak);
        }
        assert!(peak_bytes[1] < peak_bytes[0] * 5 / 4, "peak memory grew: {peak_bytes:?}");
        churn.finish();
    }
}
