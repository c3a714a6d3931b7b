//! The fighters' bodies and animations. Embra refers to them only by their joint names.

use bevy::animation::{AnimatedBy, AnimationTargetId, animated_field};
use bevy::prelude::*;

use crate::signals::FlashMaterial;

const TEAM_COLORS: [Color; 2] = [Color::srgb(0.75, 0.2, 0.15), Color::srgb(0.2, 0.4, 0.8)];

#[derive(Clone, Copy)]
pub(crate) struct Appearance {
    pub(crate) team: usize,
    pub(crate) has_sword: bool,
    pub(crate) is_champion: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Motion {
    Walk,
    Swing,
    Cast,
    Fall,
}

const JOINTS: [&str; 5] = ["hips", "chest", "arm", "left leg", "right leg"];

/// Keyframes: a time in seconds, and rotations in degrees about X and about Y.
type Track = &'static [(f32, f32, f32)];

const REST_POSE: Track = &[(0.0, 0.0, 0.0), (0.1, 0.0, 0.0)];

/// For each motion, a track for each joint.
const CLIPS: [[Track; 5]; 4] = [
    [
        REST_POSE,
        &[(0.0, -6.0, 8.0), (0.3, -6.0, -8.0), (0.6, -6.0, 8.0)],
        &[(0.0, 30.0, 0.0), (0.3, 15.0, 0.0), (0.6, 30.0, 0.0)],
        &[(0.0, 30.0, 0.0), (0.3, -30.0, 0.0), (0.6, 30.0, 0.0)],
        &[(0.0, -30.0, 0.0), (0.3, 30.0, 0.0), (0.6, -30.0, 0.0)],
    ],
    [
        REST_POSE,
        &[(0.0, 0.0, 0.0), (0.25, 8.0, -50.0), (0.45, -15.0, 55.0), (0.8, 0.0, 0.0)],
        &[(0.0, 20.0, 0.0), (0.25, 55.0, -60.0), (0.45, -15.0, 55.0), (0.8, 20.0, 0.0)],
        &[(0.0, 0.0, 0.0), (0.4, 25.0, 0.0), (0.8, 0.0, 0.0)],
        &[(0.0, 0.0, 0.0), (0.4, -20.0, 0.0), (0.8, 0.0, 0.0)],
    ],
    [
        REST_POSE,
        &[(0.0, 0.0, 0.0), (0.9, 12.0, -20.0), (1.1, -12.0, 15.0), (1.5, 0.0, 0.0)],
        &[(0.0, 20.0, 0.0), (0.4, 75.0, 0.0), (0.9, 90.0, 0.0), (1.1, 15.0, 0.0), (1.5, 20.0, 0.0)],
        REST_POSE,
        REST_POSE,
    ],
    [
        &[(0.0, 0.0, 0.0), (0.3, 25.0, 0.0), (0.6, 88.0, 0.0)],
        REST_POSE,
        REST_POSE,
        REST_POSE,
        REST_POSE,
    ],
];

#[derive(Resource)]
pub(crate) struct Figures {
    graph: Handle<AnimationGraph>,
    clips: Vec<AnimationNodeIndex>,
    limb: Handle<Mesh>,
    ball: Handle<Mesh>,
    gold: Handle<StandardMaterial>,
    steel: Handle<StandardMaterial>,
}

fn create_clip(tracks: [Track; 5]) -> AnimationClip {
    let mut clip = AnimationClip::default();
    for (joint, track) in JOINTS.into_iter().zip(tracks) {
        let keys = track.iter().map(|&(time, x, y)| {
            (time, Quat::from_euler(EulerRot::YXZ, y.to_radians(), x.to_radians(), 0.0))
        });
        let curve = AnimatableKeyframeCurve::new(keys).expect("every track has two keys");
        clip.add_curve_to_target(
            AnimationTargetId::from_name(&joint.into()),
            AnimatableCurve::new(animated_field!(Transform::rotation), curve),
        );
    }
    clip
}

impl FromWorld for Figures {
    fn from_world(world: &mut World) -> Self {
        let (graph, clips) =
            AnimationGraph::from_clips(CLIPS.map(|tracks| world.add_asset(create_clip(tracks))));
        Self {
            graph: world.add_asset(graph),
            clips,
            limb: world.add_asset(Capsule3d::new(0.5, 1.0).mesh().longitudes(10).latitudes(6)),
            ball: world.add_asset(Sphere::new(0.5).mesh().uv(12, 8)),
            gold: world.add_asset(StandardMaterial {
                emissive: LinearRgba::rgb(0.5, 0.28, 0.02),
                ..Color::srgb(1.0, 0.75, 0.15).into()
            }),
            steel: world.add_asset(StandardMaterial {
                perceptual_roughness: 0.35,
                ..Color::srgb(0.75, 0.75, 0.8).into()
            }),
        }
    }
}

impl Figures {
    /// Adds a body that faces -Z to the entity `root`.
    pub(crate) fn spawn_body(
        &self,
        commands: &mut Commands,
        materials: &mut Assets<StandardMaterial>,
        root: Entity,
        Appearance { team, has_sword, is_champion }: Appearance,
    ) {
        let metal = if is_champion { &self.gold } else { &self.steel };
        let joint = |name: &'static str, x, y, z| {
            let target = AnimationTargetId::from_name(&name.into());
            (
                Name::new(name),
                target,
                AnimatedBy(root),
                Transform::from_xyz(x, y, z),
                Visibility::default(),
            )
        };
        let part =
            |mesh: &Handle<Mesh>, material: &Handle<StandardMaterial>, transform: Transform| {
                (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()), transform)
            };
        let limb = |material, from: Vec3, to: Vec3, width: f32| {
            let rotation = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
            let scale = Vec3::new(width, from.distance(to) / 2.0, width);
            part(
                &self.limb,
                material,
                Transform { translation: from.midpoint(to), rotation, scale },
            )
        };
        let ball = |position: Vec3, size| {
            part(
                &self.ball,
                metal,
                Transform::from_translation(position).with_scale(Vec3::splat(size)),
            )
        };
        let cloth = &materials.add(TEAM_COLORS[team]);
        let tip = Vec3::NEG_Z * if has_sword { 1.1 } else { 0.7 };
        let leg = |name, x| {
            (
                joint(name, x, 0.85, 0.0),
                children![limb(cloth, Vec3::ZERO, Vec3::NEG_Y * 0.85, 0.18)],
            )
        };
        let weapon = children![
            limb(metal, Vec3::Z * if has_sword { 0.1 } else { 0.6 }, tip, 0.06),
            ball(if has_sword { Vec3::ZERO } else { tip }, 0.16),
            joint("tip", 0.0, 0.0, tip.z),
        ];
        let arm = children![
            limb(cloth, Vec3::ZERO, Vec3::NEG_Z * 0.55, 0.14),
            (joint("hand", 0.0, 0.0, -0.5), weapon)
        ];
        let chest = children![
            limb(cloth, Vec3::NEG_Y * 0.4, Vec3::Y * 0.4, 0.44),
            limb(cloth, Vec3::new(-0.26, 0.25, 0.0), Vec3::new(-0.36, -0.35, -0.1), 0.14),
            ball(Vec3::Y * 0.53, 0.3),
            (joint("arm", 0.26, 0.18, 0.0), arm),
        ];
        let hips = children![
            leg("left leg", -0.11),
            leg("right leg", 0.11),
            (joint("chest", 0.0, 1.15, 0.0), chest)
        ];
        commands
            .entity(root)
            .insert((
                AnimationGraphHandle(self.graph.clone()),
                AnimationPlayer::default(),
                FlashMaterial(cloth.clone()),
                Visibility::default(),
            ))
            .with_child((joint("hips", 0.0, 0.0, 0.0), hips));
    }

    pub(crate) fn start_motion(&self, player: &mut AnimationPlayer, motion: Motion) {
        let animation = player.stop_all().start(self.clips[motion as usize]);
        if motion == Motion::Walk {
            animation.repeat();
        }
    }
}
