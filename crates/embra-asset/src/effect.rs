//! The compiled, immutable form of an effect.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::emitter::{CompiledEmitter, ConservativeBounds};
use crate::error::{Diagnostic, Error};
use crate::material::Material;
use crate::names::is_same_name;
use crate::param::ParamSlot;
use crate::preview::Preview;
use crate::scalability::Scalability;
use crate::signal::TimelineSignal;
use crate::string_enum;

string_enum! {
    /// One of the six directions along an effect's axes.
    #[derive(Serialize, Deserialize)]
    pub enum Axis {
        /// The direction in which cameras and glTF lights look.
        NegativeZ as "-z",
        /// Along Z.
        Z as "z",
        /// The direction in which cones and beams emit.
        Y as "y",
        /// Against Y.
        NegativeY as "-y",
        /// Along X.
        X as "x",
        /// Against X.
        NegativeX as "-x",
    }
}

/// A compiled effect. Simulations share an effect through an [`Arc`].
#[derive(Debug)]
pub struct Effect(pub(crate) EffectData);

/// The contents of an [`Effect`], for the compiler to fill.
#[derive(Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the methods of `Effect` with the same names document the fields")]
pub struct EffectData {
    pub emitters: Vec<CompiledEmitter>,
    pub order: Vec<usize>,
    pub params: Vec<ParamSlot>,
    /// See [`Effect::default_row`].
    pub row: Vec<u32>,
    pub tags: Vec<String>,
    pub forward: Axis,
    pub signals: Vec<TimelineSignal>,
    pub scalability: Scalability,
    pub preview: Preview,
    pub description: String,
    /// A pack does not store warnings.
    #[serde(skip)]
    pub warnings: Vec<Error>,
}

impl From<EffectData> for Effect {
    fn from(data: EffectData) -> Self {
        Self(data)
    }
}

/// Gives [`Effect::parse`] its implementation, which is in `embra-effect`.
///
/// `Syntax` is a type of that crate, as the orphan rule requires, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`Effect::parse` needs the compiler",
    note = "enable the `compiler` feature of `embra`, or load a cooked pack"
)]
pub trait Compile<Syntax>: Sized {
    /// Compiles the text of an effect file.
    fn compile_text(text: &str) -> Result<Self, Error>;
}

impl Effect {
    /// Compiles the text of an effect file that uses no other files. The compiler must be linked.
    pub fn parse<Syntax>(text: &str) -> Result<Self, Error>
    where
        Self: Compile<Syntax>,
    {
        Self::compile_text(text)
    }

    /// Returns the enabled emitters in file order. Any [timers](CompiledEmitter::is_timer) follow those of their file.
    pub fn emitters(&self) -> &[CompiledEmitter] {
        &self.0.emitters
    }

    /// Iterates over the materials that the emitters draw with.
    pub fn iter_materials(&self) -> impl Iterator<Item = &Arc<Material>> {
        self.0.emitters.iter().flat_map(CompiledEmitter::iter_materials)
    }

    /// Returns the emitter indices, sorted by ascending [`generation`](CompiledEmitter::generation).
    pub fn order(&self) -> &[usize] {
        &self.0.order
    }

    /// Returns the parameters, in declaration order.
    pub fn params(&self) -> &[ParamSlot] {
        &self.0.params
    }

    /// Finds the parameter called `name`, ignoring case. An exact match takes precedence.
    pub fn find_param(&self, name: &str) -> Option<&ParamSlot> {
        let exact_match = self.0.params.iter().find(|slot| slot.name == name);
        exact_match.or_else(|| self.0.params.iter().find(|slot| is_same_name(&slot.name, name)))
    }

    /// Like [`find_param`](Self::find_param), with an error that suggests a name.
    pub fn param(&self, name: &str) -> Result<&ParamSlot, Diagnostic> {
        let names = self.0.params.iter().map(|slot| slot.name.as_str());
        self.find_param(name).ok_or_else(|| Diagnostic::unknown("parameter", name, names))
    }

    /// Returns whether any emitter loops.
    pub fn is_looping(&self) -> bool {
        self.0.emitters.iter().any(|emitter| emitter.looping)
    }

    /// Returns an upper bound on the seconds until the last particle of the first cycle dies, with the
    /// default parameters.
    pub fn max_duration(&self) -> f32 {
        self.0.emitters.iter().map(|emitter| emitter.max_duration).fold(0.0, f32::max)
    }

    /// Returns an upper bound on the seconds until the last spawn of the first cycle.
    pub fn emission_duration(&self) -> f32 {
        self.0.emitters.iter().map(|emitter| emitter.emission_duration).fold(0.0, f32::max)
    }

    /// Returns bounds on all particles: for any parameter values if `with_any_params`, and otherwise
    /// for the defaults.
    pub fn get_conservative_bounds(&self, with_any_params: bool) -> ConservativeBounds {
        let conservative_bounds = self
            .0
            .emitters
            .iter()
            .map(|emitter| emitter.conservative_bounds[usize::from(with_any_params)]);
        let combined =
            conservative_bounds.fold(ConservativeBounds::default(), ConservativeBounds::union);
        ConservativeBounds {
            radius: self.0.scalability.radius.unwrap_or(combined.radius),
            ..combined
        }
    }

    /// Returns the effect's tags.
    pub fn tags(&self) -> &[String] {
        &self.0.tags
    }

    /// Returns the axis that points at the aim point, or along a projectile's flight.
    pub fn forward(&self) -> Axis {
        self.0.forward
    }

    /// Returns the signals on the effect's timeline, including those of nested effects.
    pub fn signals(&self) -> &[TimelineSignal] {
        &self.0.signals
    }

    /// Returns the culling, LOD and budget settings.
    pub fn scalability(&self) -> &Scalability {
        &self.0.scalability
    }

    /// Returns the author's description of the effect.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// Returns the preview settings for tools.
    pub fn preview(&self) -> &Preview {
        &self.0.preview
    }

    /// Returns the compiler's warnings.
    pub fn warnings(&self) -> &[Error] {
        &self.0.warnings
    }

    /// Returns the [row](crate::layout::row) of a new instance, with the default parameter values.
    pub fn default_row(&self) -> &[u32] {
        &self.0.row
    }
}
