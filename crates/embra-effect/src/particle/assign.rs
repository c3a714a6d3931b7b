//! Assigns attributes by name, for scripts.

use embra_kernel::{Float, Interval, Vec3};

use super::Particle;
use crate::expression::ExpressionValue;
use crate::settings::is_same_name;
use crate::{Color, Diagnostic, Named, limits};

/// The `Module` method in which an assignment runs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ModuleStage {
    Spawn,
    Forces,
    Update,
    Draw,
}

type Setter = for<'t> fn(&mut Particle<'t>, ExpressionValue<'t>) -> Result<(), Diagnostic>;

const STORING_STAGES: &[ModuleStage] = &[ModuleStage::Spawn, ModuleStage::Update];
const APPEARANCE_STAGES: &[ModuleStage] =
    &[ModuleStage::Spawn, ModuleStage::Update, ModuleStage::Draw];
const FORCE_STAGES: &[ModuleStage] = &[ModuleStage::Forces];

fn to_scalar(value: ExpressionValue<'_>) -> Result<Float<'_>, Diagnostic> {
    value.into_scalar().map(|[scalar]| scalar)
}

fn to_non_negative(value: ExpressionValue<'_>) -> Result<Float<'_>, Diagnostic> {
    to_scalar(value).map(|scalar| scalar.limit(Interval::new(0.0, limits::NUMBER)))
}

fn to_vector(value: ExpressionValue<'_>) -> Result<Vec3<'_>, Diagnostic> {
    value.into_vector().map(Vec3::from)
}

/// The name of each assignable attribute, the stages that may assign it, and its setter.
const TARGETS: &[(&str, &[ModuleStage], Setter)] = &[
    ("position", APPEARANCE_STAGES, |p, value| {
        to_vector(value).map(|value| p.position = value - p.origin)
    }),
    ("velocity", STORING_STAGES, |p, value| to_vector(value).map(|value| p.velocity = value)),
    ("lifetime", STORING_STAGES, |p, value| to_non_negative(value).map(|value| p.lifetime = value)),
    ("size", APPEARANCE_STAGES, |p, value| to_non_negative(value).map(|value| p.size = value)),
    ("rotation", APPEARANCE_STAGES, |p, value| to_scalar(value).map(|value| p.rotation = value)),
    ("size_3d", APPEARANCE_STAGES, |p, value| to_vector(value).map(|value| p.size_3d = value)),
    ("rotation_3d", APPEARANCE_STAGES, |p, value| {
        to_vector(value).map(|value| p.rotation_3d = value)
    }),
    ("color", APPEARANCE_STAGES, |p, value| {
        value
            .into_color()
            .map(|channels| p.color = channels.map(|channel| channel.limit(Color::LIMITS)).into())
    }),
    ("kill", STORING_STAGES, |p, value| to_scalar(value).map(|value| p.kill_if(value.gt(0.0)))),
    ("acceleration", FORCE_STAGES, |p, value| to_vector(value).map(|value| p.accelerate(value))),
    ("drift", FORCE_STAGES, |p, value| to_vector(value).map(|value| p.add_drift(value))),
    ("drag", FORCE_STAGES, |p, value| to_non_negative(value).map(|value| p.add_drag(value))),
];

impl<'t> Particle<'t> {
    /// Runs the assignments in `table`. All values are evaluated before any is assigned.
    pub(crate) fn assign(&mut self, table: &Named, stage: ModuleStage) {
        for (name, value) in self.evaluate_table(table) {
            if let Err(diagnostic) = self.assign_one(&name, value, stage) {
                self.report_at_field(table, diagnostic.with_parent_key(name.as_str()));
            }
        }
    }

    fn assign_one(
        &mut self,
        name: &str,
        value: ExpressionValue<'t>,
        stage: ModuleStage,
    ) -> Result<(), Diagnostic> {
        if let Some((_, custom)) =
            self.custom.iter_mut().find(|(other, _)| is_same_name(other, name))
        {
            *custom = value.into_component_count(custom.0.len())?;
            return Ok(());
        }
        let assignable = TARGETS.iter().filter(|(_, stages, _)| stages.contains(&stage));
        if let Some((.., set)) = assignable.clone().find(|(target, ..)| is_same_name(target, name))
        {
            return set(self, value);
        }
        let custom = self.custom.iter().map(|(name, _)| name.as_str());
        let names: Vec<_> = assignable.map(|(target, ..)| *target).chain(custom).collect();
        let diagnostic = match TARGETS.iter().any(|(target, ..)| is_same_name(target, name)) {
            true => Diagnostic::new(format!("`{name}` cannot be set at this stage"))
                .help(format!("this stage can set: {}", names.join(", "))),
            false => Diagnostic::unknown("attribute", name, names),
        };
        Err(diagnostic.with_key_span())
    }
}
