//! Converts the values of keys to graph nodes. Constants become uniforms, and the shader evaluates ranges and
//! curves. Only an expression needs the draw program, and so space in each particle's record.

use std::cell::RefCell;

use embra_asset::material::{Function, Input, Operation, RAMP_POINTS};

use super::builder::{Expr, GraphBuilder};
use crate::particle::KeySite;
use crate::values::Ramp;
use crate::{Color, ColorValue, Curve, Value, VectorValue};

/// An expression that the draw program evaluates for the shader.
#[derive(Clone)]
pub(crate) struct ParticleExpression {
    pub(crate) source: String,
    /// The site of the key. Its path is relative to the renderer's table.
    pub(crate) site: KeySite,
    /// 1, 3 or 4.
    pub(crate) component_count: usize,
}

/// Builds the nodes for values.
#[derive(Clone, Copy)]
pub(super) struct ValueBuilder<'g> {
    pub(super) builder: &'g GraphBuilder,
    /// Their components, in order, are the graph's particle values.
    pub(super) expressions: &'g RefCell<Vec<ParticleExpression>>,
}

/// Samples `curve` at evenly spaced times.
pub(super) fn sample_curve(curve: &Curve) -> Vec<f32> {
    curve.values_at((0..RAMP_POINTS).map(|index| index as f32 / (RAMP_POINTS - 1) as f32))
}

/// Returns, at evenly spaced times, the mean of `curve` from 0 to that time.
fn sample_running_mean(curve: &Curve) -> Vec<f32> {
    const SUBSTEP_COUNT: usize = 16;
    let sample_count = SUBSTEP_COUNT * (RAMP_POINTS - 1);
    let times = (0..sample_count).map(|index| (index as f32 + 0.5) / sample_count as f32);
    let mut means = curve.values_at([0.0].into_iter());
    let mut total = 0.0;
    for samples in curve.values_at(times).chunks(SUBSTEP_COUNT) {
        total += samples.iter().sum::<f32>();
        means.push(total / (means.len() * SUBSTEP_COUNT) as f32);
    }
    means
}

impl<'g> ValueBuilder<'g> {
    pub(super) fn build_number(self, value: &Value, site: &KeySite) -> Expr<'g> {
        self.build_scalar(value, site, sample_curve)
    }

    /// Returns the mean of `value` over the particle's life so far. A rate's mean times the age is its integral.
    pub(super) fn build_mean(self, value: &Value, site: &KeySite) -> Expr<'g> {
        self.build_scalar(value, site, sample_running_mean)
    }

    fn build_scalar(
        self,
        value: &Value,
        site: &KeySite,
        sample: fn(&Curve) -> Vec<f32>,
    ) -> Expr<'g> {
        let builder = self.builder;
        match value {
            Value::Constant(number) => builder.add_uniform(&[*number]),
            Value::Range(min, max) => self
                .build_random(site)
                .blend(builder.add_uniform(&[*min]), builder.add_uniform(&[*max])),
            Value::Between(endpoints) => self.build_random(site).blend(
                self.build_scalar(&endpoints[0], &site.get_child("min"), sample),
                self.build_scalar(&endpoints[1], &site.get_child("max"), sample),
            ),
            Value::Curve(curve) => {
                let mut table = sample(curve);
                for value in &mut table {
                    *value = value.clamp(site.limits.min, site.limits.max);
                }
                builder.add_lookup(&table, builder.read_input(Input::Life))
            }
            Value::Expression(source) => self.build_expression(source, site, 1),
        }
    }

    pub(super) fn build_vector(self, value: &VectorValue, site: &KeySite) -> Expr<'g> {
        match value {
            VectorValue::Axes(axes) => self.builder.concatenate(
                &[0, 1, 2].map(|axis| self.build_number(&axes[axis], &site.get_child(axis))),
            ),
            VectorValue::Expression(source) => self.build_expression(source, site, 3),
        }
    }

    pub(super) fn build_color(self, value: &ColorValue, site: &KeySite) -> Expr<'g> {
        let builder = self.builder;
        match value {
            ColorValue::Constant(color) => builder.add_uniform(&color.0),
            ColorValue::Range(min, max) => self
                .build_random(site)
                .blend(builder.add_uniform(&min.0), builder.add_uniform(&max.0)),
            ColorValue::Between(endpoints) => self.build_random(site).blend(
                self.build_color(&endpoints[0], &site.get_child("min")),
                self.build_color(&endpoints[1], &site.get_child("max")),
            ),
            ColorValue::Gradient(gradient) => {
                let table = Ramp(gradient.clone()).to_lookup_table();
                builder.add_lookup(table.as_flattened(), builder.read_input(Input::Life))
            }
            ColorValue::Expression(source) => {
                self.build_expression(source, &KeySite { limits: Color::LIMITS, ..site.clone() }, 4)
            }
        }
    }

    /// Returns the value of the particle expression `source`, converted to `component_count` components.
    pub(super) fn build_expression(
        self,
        source: &str,
        site: &KeySite,
        component_count: usize,
    ) -> Expr<'g> {
        let mut expressions = self.expressions.borrow_mut();
        let first: usize = expressions.iter().map(|expression| expression.component_count).sum();
        expressions.push(ParticleExpression {
            source: source.into(),
            site: site.clone(),
            component_count,
        });
        let components: Vec<_> = (first..first + component_count)
            .map(|index| self.builder.add_node(Operation::ParticleValue(index as u16), 1, &[]))
            .collect();
        self.builder.concatenate(&components)
    }

    /// Returns a value from 0 to 1 that is random for each particle, and independent for each `site`.
    fn build_random(self, site: &KeySite) -> Expr<'g> {
        let salt = self.builder.add_literal((site.salt % (1 << 20)) as f32);
        self.builder.call(Function::Rehash, 1, &[self.builder.read_input(Input::Random), salt])
    }
}
