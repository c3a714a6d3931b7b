//! The game's rules. They tell Embra only which skill is cast, when it executes and when it ends.

use std::cmp::Ordering;
use std::f32::consts::GOLDEN_RATIO;

use bevy::prelude::*;
use bevy_embra::embra::asset::kernel::hash;
use bevy_embra::embra::cues::Relation;
use bevy_embra::embra::{Event, Scope};
use bevy_embra::prelude::*;

use crate::figure::{Appearance, Figures, Motion};
use crate::ground::get_surface;

/// The relation of each team to the player.
const TEAM_RELATIONS: [Relation; 2] = [Relation::Enemy, Relation::Ally];
const PROJECTILE_DAMAGE: f32 = 1.5;
/// The longest link of a chain, in meters.
const CHAIN_RANGE: f32 = 5.0;
/// Fighters move apart to this distance, in meters.
const SEPARATION: f32 = 1.7;

struct Skill {
    name: &'static str,
    motion: Motion,
    range: f32,
    /// The seconds from the start of the skill until it executes.
    execute_time: f32,
    end_time: f32,
    /// The damage to each target when the skill executes. Negative for healing.
    damage: f32,
    /// The most targets, of which each is the nearest to the previous one.
    target_count: usize,
    /// Whether the skill is cast on the farthest candidate instead of the nearest.
    is_artillery: bool,
    /// The least time between two casts, in seconds.
    cooldown: f32,
}

const fn create_spell(name: &'static str, damage: f32) -> Skill {
    Skill {
        name,
        motion: Motion::Cast,
        range: 8.0,
        execute_time: 1.0,
        end_time: 1.5,
        damage,
        target_count: 1,
        is_artillery: false,
        cooldown: 1.0,
    }
}

const SLASH: Skill = Skill {
    motion: Motion::Swing,
    range: 1.8,
    execute_time: 0.38,
    end_time: 0.8,
    cooldown: 0.4,
    ..create_spell("slash", 1.0)
};
const FIREBALL: Skill = Skill { range: 11.0, ..create_spell("fireball", 0.0) };
const BOULDER: Skill =
    Skill { range: 16.0, is_artillery: true, cooldown: 1.5, ..create_spell("boulder", 0.0) };
static SKILLS: [Skill; 10] = [
    SLASH,
    FIREBALL,
    BOULDER,
    SLASH,
    Skill { target_count: 4, ..create_spell("chain lightning", 0.5) },
    create_spell("bless", -2.0),
    FIREBALL,
    SLASH,
    BOULDER,
    SLASH,
];

enum FighterState {
    Walking,
    Casting { scope: Scope, target: Entity, has_executed: bool },
    Falling,
}

#[derive(Component)]
pub(crate) struct Fighter {
    team: usize,
    skill: &'static Skill,
    health: f32,
    state: FighterState,
    /// The seconds since `state` last changed.
    state_time: f32,
}

/// The state of a living fighter at the start of a frame.
struct LivingFighter {
    entity: Entity,
    team: usize,
    position: Vec3,
}

#[derive(Message)]
struct Damage {
    target: Entity,
    /// Negative for healing.
    amount: f32,
}

/// The target number of fighters.
#[derive(Resource)]
pub(crate) struct Crowd(pub(crate) u32);

#[derive(Resource)]
pub(crate) struct CueFiles([Handle<CueAsset>; 2]);

pub(crate) fn plugin(app: &mut App) {
    let load = |mut commands: Commands, mut fx: Fx| {
        let paths = ["skills.cues.toml", "cosmetics.cues.toml"];
        commands.insert_resource(CueFiles(paths.map(|path| fx.load_cues(path))))
    };
    let systems = (spawn_fighters, update_fighters, damage_projectile_targets, apply_damage);
    app.add_message::<Damage>()
        .add_systems(Startup, load)
        .add_systems(Update, systems.chain().run_if(are_cues_loaded));
}

pub(crate) fn are_cues_loaded(files: Option<Res<CueFiles>>, server: Res<AssetServer>) -> bool {
    files.is_some_and(|files| files.0.iter().all(|file| server.is_loaded_with_dependencies(file)))
}

/// Returns a comparison of two fighters by their distance to `position`.
fn compare_distances_to(position: Vec3) -> impl Fn(&&LivingFighter, &&LivingFighter) -> Ordering {
    move |a, b| a.position.distance(position).total_cmp(&b.position.distance(position))
}

/// Returns `first`, followed by the members of its team that a chain reaches, up to `max_count` in all.
fn list_chain_targets(living: &[LivingFighter], first: Entity, max_count: usize) -> Vec<Entity> {
    let mut targets = vec![first];
    let mut last = living.iter().find(|fighter| fighter.entity == first);
    while let Some(previous) = last.filter(|_| targets.len() < max_count) {
        let candidates = living.iter().filter(|other| {
            other.team == previous.team
                && other.position.distance(previous.position) < CHAIN_RANGE
                && !targets.contains(&other.entity)
        });
        last = candidates.min_by(compare_distances_to(previous.position));
        targets.extend(last.map(|next| next.entity));
    }
    targets
}

fn spawn_fighters(
    mut commands: Commands,
    fighters: Query<&Fighter>,
    crowd: Res<Crowd>,
    figures: Res<Figures>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut spawn_count: Local<u32>,
    mut fx: Fx,
) {
    for team in 0..2 {
        for _ in fighters.iter().filter(|fighter| fighter.team == team).count() as u32..crowd.0 / 2
        {
            *spawn_count += 1;
            // Multiples of the golden ratio spread evenly, however many there are.
            let lateral_fraction = (*spawn_count as f32 * GOLDEN_RATIO).fract();
            let [delay_fraction, depth_fraction] =
                [0, 1].map(|axis| hash(*spawn_count * 2 + axis) as f32 / u32::MAX as f32);
            let skill = &SKILLS[*spawn_count as usize % SKILLS.len()];
            let width = 2.6 * (crowd.0 as f32).sqrt();
            let position = Vec3::new(
                (4.0 + 3.0 * depth_fraction) * [-1.0, 1.0][team],
                0.0,
                (lateral_fraction - 0.5) * width,
            );
            let fighter = Fighter {
                team,
                skill,
                health: 5.0,
                state: FighterState::Walking,
                state_time: skill.cooldown - 1.8 * delay_fraction,
            };
            let transform = Transform::from_translation(position);
            let root = commands.spawn((fighter, transform, EffectTime::default())).id();
            let is_champion = TEAM_RELATIONS[team] == Relation::Ally && *spawn_count % 10 < 2;
            if is_champion {
                fx.set_override_sets(root, &["champion"]);
            }
            let appearance =
                Appearance { team, has_sword: skill.motion == Motion::Swing, is_champion };
            figures.spawn_body(&mut commands, &mut materials, root, appearance);
        }
    }
}

fn update_fighters(
    mut fighters: Query<(Entity, &mut Fighter, &mut Transform, &mut AnimationPlayer, &EffectTime)>,
    positions: Query<&GlobalTransform>,
    time: Res<Time>,
    figures: Res<Figures>,
    mut damage: MessageWriter<Damage>,
    mut commands: Commands,
    mut fx: Fx,
) {
    let standing = fighters.iter().filter(|(_, fighter, ..)| fighter.health > 0.0);
    let living: Vec<_> = standing
        .map(|(entity, fighter, transform, ..)| LivingFighter {
            entity,
            team: fighter.team,
            position: transform.translation,
        })
        .collect();
    for (entity, mut fighter, mut transform, mut animation, local_time) in &mut fighters {
        let seconds = time.delta_secs() * local_time.scale;
        fighter.state_time += seconds;
        let Fighter { team, skill, state_time, .. } = *fighter;
        let position = transform.translation;
        match fighter.state {
            FighterState::Walking => {
                if animation.playing_animations().next().is_none() {
                    figures.start_motion(&mut animation, Motion::Walk);
                }
                let candidates = living.iter().filter(|other| {
                    other.entity != entity && (other.team == team) == (skill.damage < 0.0)
                });
                let selected = match skill.is_artillery {
                    true => candidates.max_by(compare_distances_to(position)),
                    false => candidates.min_by(compare_distances_to(position)),
                };
                let Some(&LivingFighter { entity: target, position: target_position, .. }) =
                    selected
                else {
                    continue;
                };
                transform.look_at(target_position, Vec3::Y);
                let separation = living
                    .iter()
                    .map(|other| position - other.position)
                    .filter(|offset| offset.length() < SEPARATION);
                let velocity = transform.forward()
                    * if target_position.distance(position) > skill.range { 3.0 } else { 0.0 };
                transform.translation += (velocity
                    + separation.map(Vec3::normalize_or_zero).sum::<Vec3>() * 2.0)
                    * seconds;
                if target_position.distance(position) <= skill.range && state_time > skill.cooldown
                {
                    let cast = fx.cast_by(skill.name, entity).on(target);
                    let scope = cast.relation(TEAM_RELATIONS[team]).start();
                    fighter.state = FighterState::Casting { scope, target, has_executed: false };
                    fighter.state_time = 0.0;
                    figures.start_motion(&mut animation, skill.motion);
                }
            }
            FighterState::Casting { scope, target, has_executed: false }
                if state_time > skill.execute_time =>
            {
                let targets = list_chain_targets(&living, target, skill.target_count);
                let surface = get_surface(
                    positions.get(target).map_or(position, GlobalTransform::translation),
                );
                fx.trigger(scope, "execute").surface(surface).start_chain(&targets);
                damage.write_batch(
                    targets.into_iter().map(|target| Damage { target, amount: skill.damage }),
                );
                fighter.state = FighterState::Casting { scope, target, has_executed: true };
            }
            FighterState::Casting { scope, .. } if state_time > skill.end_time => {
                fx.end_scope(scope);
                fighter.state = FighterState::Walking;
                fighter.state_time = 0.0;
                figures.start_motion(&mut animation, Motion::Walk);
            }
            FighterState::Falling if state_time > 1.4 => {
                let dust = fx.play("builtin:dust").at(position + transform.back() * 0.9);
                dust.set("power", 0.5).start();
                commands.entity(entity).despawn();
            }
            _ => {}
        }
    }
}

fn damage_projectile_targets(
    mut messages: MessageReader<EffectMessage>,
    mut damage: MessageWriter<Damage>,
) {
    for message in messages.read() {
        if let Event::Arrived(_) = message.event
            && let Some(target) = message.target
        {
            damage.write(Damage { target, amount: PROJECTILE_DAMAGE });
        }
    }
}

fn apply_damage(
    mut damage: MessageReader<Damage>,
    mut fighters: Query<(&mut Fighter, &mut AnimationPlayer)>,
    figures: Res<Figures>,
    mut fx: Fx,
) {
    for &Damage { target, amount } in damage.read() {
        let Ok((mut fighter, mut animation)) = fighters.get_mut(target) else { continue };
        if fighter.health <= 0.0 {
            continue;
        }
        fighter.health = (fighter.health - amount).min(5.0);
        if fighter.health <= 0.0 {
            if let FighterState::Casting { scope, .. } = fighter.state {
                fx.cancel_scope(scope);
            }
            fighter.state = FighterState::Falling;
            fighter.state_time = 0.0;
            figures.start_motion(&mut animation, Motion::Fall);
        }
    }
}
