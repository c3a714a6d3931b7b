//! Evaluates the values of keys as traced operations.

use std::any::Any;
use std::ops::Range;
use std::rc::Rc;

use embra_kernel::{Float, Interval, IntoFloat, Vec3, hash};

use super::{EvaluationStage, Particle, Rgba};
use crate::error::PathSegment;
use crate::expression::{self, ExpressionValue};
use crate::files::Files;
use crate::settings::{Key, Settings, fold_name};
use crate::{AnyValue, Color, ColorValue, Diagnostic, Named, Value, VectorValue};

const ENDPOINT_KEYS: [&str; 2] = ["min", "max"];

/// Mixes `name` into the salt `outer`, ignoring case.
pub(crate) fn mix_salt(outer: u32, name: &str) -> u32 {
    fold_name(name)
        .fold(hash(outer ^ 0x9e37_79b9), |salt, character| hash(salt ^ u32::from(character)))
}

/// The table whose keys are being traced.
#[derive(Clone)]
pub(crate) struct KeyScope<'t> {
    pub(crate) settings: &'t dyn Settings,
    /// The key path of the table within the emitter.
    pub(crate) path: Vec<PathSegment>,
    pub(crate) salt: u32,
    /// The index range of the module's values in the particle's state.
    pub(crate) state: Range<usize>,
}

/// The key path, random salt and limits of one key, or of one component of a key.
#[derive(Clone)]
pub(crate) struct KeySite {
    pub(crate) path: Vec<PathSegment>,
    pub(crate) salt: u32,
    pub(crate) limits: Interval,
}

impl KeySite {
    /// The key at the start of the path.
    pub(crate) fn get_first_key(&self) -> &str {
        if let Some(PathSegment::Key(key)) = self.path.first() { key } else { "" }
    }

    /// The site of the component `step` of this value.
    pub(crate) fn get_child(&self, step: impl Into<PathSegment>) -> Self {
        let step = step.into();
        let salt = mix_step_salt(self.salt, &step);
        Self { path: self.path.iter().cloned().chain([step]).collect(), salt, ..*self }
    }
}

/// [`mix_salt`] for one step of a key path.
pub(crate) fn mix_step_salt(outer: u32, step: &PathSegment) -> u32 {
    match step {
        PathSegment::Key(key) => mix_salt(outer, key),
        PathSegment::Index(index) => mix_salt(outer, &index.to_string()),
    }
}

impl<'t> KeyScope<'t> {
    pub(crate) fn new(settings: &'t dyn Settings, path: Vec<PathSegment>, salt: u32) -> Self {
        Self { settings, path, salt, state: 0..0 }
    }

    /// Finds the key of `field` by address, so that modules need not repeat their key names.
    pub(crate) fn find_site<T>(&self, field: &T) -> KeySite {
        let mut keys = self.settings.keys().iter().zip(self.settings.fields());
        let key =
            keys.find(|(_, candidate)| std::ptr::addr_eq(*candidate, field)).map(|(key, _)| key);
        let Key { name, limits, .. } = *key.unwrap_or(&Key::DEFAULT);
        let path = self.path.iter().cloned().chain(key.map(|_| name.into())).collect();
        KeySite { path, salt: mix_salt(self.salt, name), limits }
    }
}

impl<'t> Particle<'t> {
    /// A uniform random value from `low` to `high`, constant over the particle's life. Within a
    /// module, each `name` gives an independent value.
    pub fn random(
        &self,
        name: &str,
        low: impl IntoFloat<'t>,
        high: impl IntoFloat<'t>,
    ) -> Float<'t> {
        self.seed.random(self.salt(name), low, high)
    }

    /// A noise seed that is unique to the current module and `name`.
    pub fn salt(&self, name: &str) -> u32 {
        mix_salt(!self.scope.salt, name)
    }

    /// Returns the particle with curves and gradients sampled at `fraction`.
    pub fn with_curves_at(&self, fraction: Float<'t>) -> Self {
        Self { curve_input: Some(fraction), ..self.clone() }
    }

    /// Evaluates the scalar `value`, a field of the current module, and clamps the result to the
    /// key's limits.
    pub fn number(&self, value: &Value) -> Float<'t> {
        self.evaluate_scalar_at(value, &self.scope.find_site(value))
    }

    /// Like [`number`](Self::number), for an optional key.
    pub fn optional(&self, value: &Option<Value>) -> Option<Float<'t>> {
        Some(self.evaluate_scalar_at(value.as_ref()?, &self.scope.find_site(value)))
    }

    /// Evaluates the vector `value`, a field of the current module.
    pub fn vector(&self, value: &VectorValue) -> Vec3<'t> {
        self.evaluate_vector_at(value, &self.scope.find_site(value))
    }

    /// Like [`vector`](Self::vector), for an optional key.
    pub fn optional_vector(&self, value: &Option<VectorValue>) -> Option<Vec3<'t>> {
        Some(self.evaluate_vector_at(value.as_ref()?, &self.scope.find_site(value)))
    }

    /// Evaluates the color `value`, a field of the current module.
    pub fn rgba(&self, value: &ColorValue) -> Rgba<'t> {
        self.evaluate_color_at(value, &self.scope.find_site(value)).into()
    }

    /// Returns the result of `build`, such as a [`Table`](embra_kernel::Table), for `file`, a field
    /// of the current module. `build` runs once. Returns `None` if `file` is empty, or if `build`
    /// fails, which fails the compilation.
    pub fn asset<T: Any>(
        &self,
        file: &String,
        build: impl FnOnce(Files) -> Result<T, Diagnostic>,
    ) -> Option<Rc<T>> {
        let build = || match build(self.context.files) {
            Ok(asset) => Some(Rc::new(asset) as Rc<dyn Any>),
            Err(diagnostic) => {
                self.report_at_field(file, diagnostic);
                None
            }
        };
        let mut assets = self.context.assets.borrow_mut();
        let cached = assets.entry(file).or_insert_with(|| (!file.is_empty()).then(build).flatten());
        cached.clone()?.downcast().ok()
    }

    /// Evaluates every entry of `table`, a field of the current module.
    pub(crate) fn evaluate_table(&self, table: &Named) -> Vec<(String, ExpressionValue<'t>)> {
        table
            .0
            .iter()
            .map(|(name, value)| (name.clone(), self.evaluate_entry(table, name, value)))
            .collect()
    }

    pub(super) fn evaluate_entry(
        &self,
        table: &Named,
        name: &str,
        value: &AnyValue,
    ) -> ExpressionValue<'t> {
        let site = &self.scope.find_site(table).get_child(name);
        match value {
            AnyValue::Number(number) => self.evaluate_scalar_at(number, site).into(),
            AnyValue::Vector(vector) => self.evaluate_vector_at(vector, site).into(),
            AnyValue::Color(color) => ExpressionValue(self.evaluate_color_at(color, site).into()),
            AnyValue::Expression(source) => {
                let traced =
                    expression::trace(source, self, site.salt).unwrap_or_else(|diagnostic| {
                        self.report(diagnostic, site);
                        self.tracer().constant(0.0).into()
                    });
                ExpressionValue(
                    traced.0.into_iter().map(|component| component.limit(site.limits)).collect(),
                )
            }
        }
    }

    /// Evaluates the expression `source` to `component_count` components. `site` is relative to the current table.
    pub(crate) fn evaluate_in_scope(
        &self,
        source: &str,
        site: &KeySite,
        component_count: usize,
    ) -> ExpressionValue<'t> {
        let site = &KeySite {
            path: [&self.scope.path[..], &site.path].concat(),
            salt: hash(self.scope.salt ^ site.salt),
            limits: site.limits,
        };
        ExpressionValue(match component_count {
            1 => self.evaluate_expression(source, site, ExpressionValue::into_scalar).into(),
            3 => self.evaluate_expression(source, site, ExpressionValue::into_rgb).into(),
            _ => self.evaluate_expression(source, site, ExpressionValue::into_color).into(),
        })
    }

    /// Makes `inputs` visible to expressions.
    pub(crate) fn set_inputs(&mut self, inputs: Vec<(String, ExpressionValue<'t>)>) {
        self.inputs = inputs;
    }

    /// Calls `trace` with `inputs` visible to expressions.
    pub(crate) fn with_inputs(&mut self, inputs: &Named, trace: impl FnOnce(&mut Self)) {
        self.inputs = self.evaluate_table(inputs);
        trace(self);
        self.inputs.clear();
    }

    /// Returns `field`, a field of the current module, with the lifetime of the module.
    pub(crate) fn borrow_field<T: Any>(&self, field: &T) -> &'t T {
        let mut fields = self.scope.settings.fields().into_iter();
        let found = fields.find(|candidate| std::ptr::addr_eq(*candidate, field));
        found
            .and_then(|found| (found as &dyn Any).downcast_ref())
            .expect("`field` is a field of the current module")
    }

    /// Returns the particle with the scope of `settings`, the item at `index` of the module's field
    /// `list`.
    pub(crate) fn with_item_scope<T>(
        &self,
        list: &T,
        index: usize,
        settings: &'t dyn Settings,
    ) -> Self {
        let KeySite { path, salt, .. } = self.scope.find_site(list).get_child(index);
        Self { scope: KeyScope::new(settings, path, salt), ..self.clone() }
    }

    fn evaluate_vector_at(&self, value: &VectorValue, site: &KeySite) -> Vec3<'t> {
        Vec3::from(match value {
            VectorValue::Axes(axes) => {
                [0, 1, 2].map(|axis| self.evaluate_scalar_at(&axes[axis], &site.get_child(axis)))
            }
            VectorValue::Expression(source) => {
                self.evaluate_expression(source, site, ExpressionValue::into_vector)
            }
        })
    }

    fn evaluate_color_at(&self, value: &ColorValue, site: &KeySite) -> [Float<'t>; 4] {
        let site = KeySite { limits: Color::LIMITS, path: site.path.clone(), ..*site };
        let constant = |color: &Color| color.0.map(|channel| self.tracer().constant(channel));
        let blend = |min: [Float<'t>; 4], max: [Float<'t>; 4]| {
            let blend = self.seed.random(site.salt, 0.0, 1.0);
            [0, 1, 2, 3].map(|channel| min[channel].lerp(max[channel], blend))
        };
        match value {
            ColorValue::Constant(color) => constant(color),
            ColorValue::Range(min, max) => blend(constant(min), constant(max)),
            ColorValue::Between(endpoints) => {
                let endpoint = |index: usize| {
                    self.evaluate_color_at(&endpoints[index], &site.get_child(ENDPOINT_KEYS[index]))
                };
                blend(endpoint(0), endpoint(1))
            }
            ColorValue::Gradient(gradient) => {
                gradient.curves().map(|curve| self.get_curve_input(&site).sample(&curve.spline()))
            }
            ColorValue::Expression(source) => {
                self.evaluate_expression(source, &site, ExpressionValue::into_color)
            }
        }
    }

    /// The integral of `value` over the particle's age. Returns `None` for an expression, and for a
    /// curve that the particle can outlive.
    pub fn integrate_over_age(&self, value: &Value) -> Option<Float<'t>> {
        self.integrate_at(value, &self.scope.find_site(value))
    }

    /// Like [`integrate_over_age`](Self::integrate_over_age), for each axis of a vector.
    pub fn integrate_vector_over_age(&self, value: &VectorValue) -> Option<Vec3<'t>> {
        let VectorValue::Axes(axes) = value else { return None };
        let site = self.scope.find_site(value);
        let axis = |axis: usize| self.integrate_at(&axes[axis], &site.get_child(axis));
        Some(Vec3::new(axis(0)?, axis(1)?, axis(2)?))
    }

    fn integrate_at(&self, value: &Value, site: &KeySite) -> Option<Float<'t>> {
        match value {
            Value::Constant(_) | Value::Range(..) => {
                Some(self.evaluate_scalar_at(value, site) * self.age)
            }
            Value::Between(endpoints) => {
                let endpoint = |index: usize| {
                    self.integrate_at(&endpoints[index], &site.get_child(ENDPOINT_KEYS[index]))
                };
                Some(self.seed.random(site.salt, endpoint(0)?, endpoint(1)?))
            }
            Value::Curve(_) if self.context.lifespan.get().is_persistent => None,
            Value::Curve(curve) => {
                Some(self.life().sample(&curve.spline().integral()) * self.lifetime)
            }
            Value::Expression(_) => None,
        }
    }

    fn evaluate_scalar_at(&self, value: &Value, site: &KeySite) -> Float<'t> {
        match value {
            Value::Constant(number) => self.tracer().constant(*number),
            Value::Range(min, max) => self.seed.random(site.salt, *min, *max),
            Value::Between(endpoints) => {
                let endpoint = |index: usize| {
                    self.evaluate_scalar_at(
                        &endpoints[index],
                        &site.get_child(ENDPOINT_KEYS[index]),
                    )
                };
                self.seed.random(site.salt, endpoint(0), endpoint(1)).limit(site.limits)
            }
            Value::Curve(curve) => {
                let spline = curve.spline();
                let limits = site.limits;
                // Rounding in the bounds of a curve that touches a limit does not count as
                // overshoot.
                let tolerance = 1e-6 * spline.bounds().magnitude();
                let overshoots = spline.bounds().min < limits.min - tolerance
                    || spline.bounds().max > limits.max + tolerance;
                let value = self.get_curve_input(site).sample(&spline);
                if overshoots { value.limit(limits) } else { value }
            }
            Value::Expression(source) => {
                self.evaluate_expression(source, site, ExpressionValue::into_scalar)[0]
            }
        }
    }

    /// The value at which curves are sampled: the normalized age, or the cycle progress during a
    /// spawn.
    fn get_curve_input(&self, site: &KeySite) -> Float<'t> {
        if self.stage == EvaluationStage::Params {
            let diagnostic = Diagnostic::new("this key is evaluated once, so it cannot be a curve");
            self.report(diagnostic.help("use a number, a range or an expression"), site);
        }
        let get_default =
            || if self.stage == EvaluationStage::Life { self.life() } else { self.clock.progress };
        self.curve_input.unwrap_or_else(get_default)
    }

    fn evaluate_expression<const N: usize>(
        &self,
        source: &str,
        site: &KeySite,
        convert: fn(ExpressionValue<'t>) -> Result<[Float<'t>; N], Diagnostic>,
    ) -> [Float<'t>; N] {
        let result = expression::trace(source, self, site.salt).and_then(convert);
        let numbers = result.unwrap_or_else(|diagnostic| {
            self.report(diagnostic, site);
            [self.tracer().constant(0.0); N]
        });
        numbers.map(|number| number.limit(site.limits))
    }

    pub(crate) fn report_at_field<T>(&self, field: &T, diagnostic: Diagnostic) {
        self.report(diagnostic, &self.scope.find_site(field));
    }

    fn report(&self, diagnostic: Diagnostic, site: &KeySite) {
        self.context
            .diagnostic
            .borrow_mut()
            .get_or_insert_with(|| diagnostic.with_parent_path(&site.path));
    }
}
