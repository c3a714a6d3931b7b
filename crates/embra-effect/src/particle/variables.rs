//! The variables of expressions.

use std::f32::consts::PI;

use embra_kernel::{Input, Tracer, Uint};

use super::Particle;
use crate::Diagnostic;
use crate::expression::{Environment, ExpressionValue};
use crate::settings::is_same_name;

/// The values that are initialized so far. Each stage includes all earlier stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EvaluationStage {
    Params,
    Clock,
    Position,
    Velocity,
    Lifetime,
    Size,
    Rotation,
    /// Every attribute of a spawned particle.
    Spawn,
    Life,
}

pub(crate) struct Variable {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    first_stage: EvaluationStage,
    read: for<'t> fn(&Particle<'t>) -> ExpressionValue<'t>,
}

const fn variable(
    name: &'static str,
    first_stage: EvaluationStage,
    read: for<'t> fn(&Particle<'t>) -> ExpressionValue<'t>,
    help: &'static str,
) -> Variable {
    Variable { name, help, first_stage, read }
}

pub(crate) const VARIABLES: &[Variable] = &[
    variable("pi", EvaluationStage::Params, |p| p.tracer().constant(PI).into(), "3.14159…"),
    variable(
        "time",
        EvaluationStage::Clock,
        |p| p.clock.time.into(),
        "The seconds since the start of the emitter's current cycle.",
    ),
    variable(
        "progress",
        EvaluationStage::Clock,
        |p| p.clock.progress.into(),
        "The elapsed fraction of the cycle, from 0 to 1.",
    ),
    variable(
        "position",
        EvaluationStage::Position,
        |p| p.absolute_position().into(),
        "The particle's position: in emitter space during the spawn, then in the emitter's `space`.",
    ),
    variable(
        "local_position",
        EvaluationStage::Position,
        |p| p.position_in(crate::Space::Local).into(),
        "The particle's position in emitter space, whatever the emitter's `space`.",
    ),
    variable(
        "velocity",
        EvaluationStage::Velocity,
        |p| p.velocity.into(),
        "The particle's velocity.",
    ),
    variable(
        "speed",
        EvaluationStage::Velocity,
        |p| p.velocity.length().into(),
        "The length of the velocity.",
    ),
    variable(
        "lifetime",
        EvaluationStage::Lifetime,
        |p| p.lifetime.into(),
        "The age at which the particle dies.",
    ),
    variable(
        "size",
        EvaluationStage::Size,
        |p| p.size.into(),
        "The particle's size, after the preceding keys and modules.",
    ),
    variable(
        "rotation",
        EvaluationStage::Rotation,
        |p| p.rotation.into(),
        "The particle's rotation in degrees, after the preceding keys and modules.",
    ),
    variable(
        "size_3d",
        EvaluationStage::Spawn,
        |p| p.size_3d.into(),
        "The particle's `size_3d`, after the preceding keys and modules.",
    ),
    variable(
        "rotation_3d",
        EvaluationStage::Spawn,
        |p| p.rotation_3d.into(),
        "The particle's `rotation_3d`, after the preceding keys and modules.",
    ),
    variable(
        "color",
        EvaluationStage::Spawn,
        |p| p.color.into(),
        "The particle's color, after the preceding keys and modules.",
    ),
    variable(
        "dt",
        EvaluationStage::Life,
        |p| p.step.into(),
        "The duration of this step in seconds, or 0 during drawing.",
    ),
    variable(
        "drift",
        EvaluationStage::Life,
        |p| p.forces.drift.into(),
        "The drift velocity that the preceding modules add in this step, in the emitter's `space`.",
    ),
    variable(
        "age",
        EvaluationStage::Life,
        |p| p.age.into(),
        "The seconds since the particle spawned.",
    ),
    variable(
        "life",
        EvaluationStage::Life,
        |p| p.life().into(),
        "The normalized age: `age` divided by `lifetime`, from 0 to 1.",
    ),
];

impl<'t> Environment<'t> for Particle<'t> {
    fn get_tracer(&self) -> &'t Tracer {
        self.tracer()
    }

    fn get_seed(&self) -> Uint<'t> {
        self.seed
    }

    /// A name that the file defines shadows a built-in variable, so that new variables never break a file.
    fn read_variable(&self, name: &str) -> Result<ExpressionValue<'t>, Diagnostic> {
        let locals = self.inputs.iter().chain(&self.custom).chain(&*self.tracks);
        if let Some((_, value)) = locals.clone().find(|(local, _)| is_same_name(local, name)) {
            if self.stage == EvaluationStage::Params {
                let message = format!("`{name}` is a track, and this key is evaluated once");
                return Err(Diagnostic::new(message).help("use a parameter"));
            }
            return Ok(value.clone());
        }
        let include_depth = self.depth.checked_sub(1);
        let included_params =
            include_depth.map_or(&[][..], |depth| &self.context.includes[depth].params.0);
        let included_param =
            included_params.iter().find(|(declared, _)| is_same_name(declared, name));
        if let Some(((name, param), depth)) = included_param.zip(include_depth) {
            return self.context.trace_include_param(depth, name, param);
        }
        let params = if include_depth.is_some() { &[] } else { self.context.params };
        if let Some(index) = params.iter().position(|slot| is_same_name(&slot.name, name)) {
            self.context.used_params.borrow_mut()[index] = true;
            let slot = &params[index];
            let fields = slot.field..slot.field + slot.param.value.components().len();
            let read = |field| self.tracer().float(Input::Row(field)).assume(slot.param.limits());
            return Ok(ExpressionValue(fields.map(read).collect()));
        }
        let variables = VARIABLES.iter().filter(|variable| variable.first_stage <= self.stage);
        let available_names = params
            .iter()
            .map(|slot| slot.name.as_str())
            .chain(included_params.iter().map(|(name, _)| name.as_str()))
            .chain(locals.map(|(name, _)| name.as_str()))
            .chain(variables.map(|variable| variable.name));
        match VARIABLES.iter().find(|variable| is_same_name(variable.name, name)) {
            Some(variable) if variable.first_stage <= self.stage => Ok((variable.read)(self)),
            Some(variable) => {
                let message =
                    format!("`{}` is not known yet when this key is evaluated", variable.name);
                let names = available_names.collect::<Vec<_>>().join(", ");
                let help =
                    format!("use it in a module such as `size_over_life`; available here: {names}");
                Err(Diagnostic::new(message).help(help))
            }
            None if self
                .declared_attributes
                .iter()
                .any(|(declared, _)| is_same_name(declared, name)) =>
            {
                let message =
                    format!("the attribute `{name}` is not known yet when this key is evaluated");
                let help = "attributes are initialized after the other spawn keys; read it in a module, \
                    such as the `spawn` table of a `script`";
                Err(Diagnostic::new(message).help(help))
            }
            None => {
                let mut diagnostic = Diagnostic::unknown("name", name, available_names);
                if let Some(help) = &mut diagnostic.help {
                    *help += " (a parameter is declared under [params])";
                }
                Err(diagnostic)
            }
        }
    }
}
